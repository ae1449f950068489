import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
IN_A_BROWSER = [
    pytest.mark.slow,
    pytest.mark.skipif(not CHROMIUM, reason="there is no chromium on PATH to open the page in"),
]
PHONE = {"width": 360, "height": 700}
UNFOLD = "document.querySelectorAll('details').forEach((each) => { each.open = true; })"
DEAD_LINKS = """[...document.querySelectorAll("a")].map((a) => a.getAttribute("href"))
    .filter((href) => href[0] !== "#" || !document.getElementById(href.slice(1)))"""
expect.set_options(timeout=60_000)


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@contextmanager
def opened(browser, file, **options):
    """The file's page. No test may cause a request, a console message or an error."""
    page, requests, complaints = browser.new_page(offline=True, **options), [], []
    page.set_default_timeout(120_000)
    page.on("request", lambda request: requests.append(request.url.partition("#")[0]))
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", lambda error: complaints.append(str(error)))
    page.goto(file.as_uri())
    yield page
    page.close()
    assert set(requests) == {file.as_uri()}
    assert not complaints


def width_when_unfolded(page):
    page.evaluate(UNFOLD)
    return page.evaluate("document.documentElement.scrollWidth")
