import pytest

from tests.support.firefox import FIREFOX, firefox

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not FIREFOX, reason="Firefox is not on PATH")]

LIST = ".list[data-experiment=aac]"
STATUS = f"{LIST} [role=status]"


def test_the_report_opens_and_its_lists_work(sample, tmp_path):
    with firefox(tmp_path) as browser:
        browser.send("SetWindowRect", width=1400, height=900)
        browser.send("Navigate", url=sample.file.as_uri())
        assert browser.text(STATUS) == "1–15 of 852"
        browser.click('svg.wide a[href="#items=aac&model=a&method=cot"] path')
        assert browser.text(STATUS) == "1–15 of 142"
        browser.click(f"{LIST} .clear")
        browser.type(f"{LIST} input", "NEEDLE")
        browser.click(f"{LIST} .item > summary")
        assert f"needle {sample.markup}" in browser.text(f"{LIST} .item[open]")
        browser.click(f"{LIST} .answers a")
        assert browser.text(STATUS) == "1–6 of 6"
        for status in ("1–1 of 1", "1–15 of 852", "1–15 of 142"):
            browser.send("Back")
            assert browser.text(STATUS) == status
