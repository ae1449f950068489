"""Runs the tutorial and each how-to page.

The page `your-data.md` may have a file `pages/your_data.py`. Its `set_up(page)` provides what the
page takes as given, and its `check(page)` looks at the results. Both get the `Walkthrough`.
"""

import contextlib
import runpy
from pathlib import Path

import pytest

from tests.manual.walkthrough import Walkthrough
from tests.support.manual import DOCS

pytestmark = pytest.mark.slow

PAGES = [DOCS / "tutorial.md", *sorted(DOCS.glob("how-to/*.md"))]


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.stem)
def test_every_command_on_the_page_works(path, tmp_path, server, monkeypatch, request):
    given = Path(__file__).with_name("pages") / f"{path.stem.replace('-', '_')}.py"
    steps = runpy.run_path(str(given)) if given.exists() else {}
    (tmp_path / "workspace").mkdir()
    monkeypatch.chdir(tmp_path / "workspace")
    with contextlib.ExitStack() as stack:
        page = Walkthrough(server, monkeypatch, stack, request.getfixturevalue)
        if "set_up" in steps:
            steps["set_up"](page)
        page.follow(path)
        assert page.printed or page.names or page.left, "the page has nothing to run"
        if "check" in steps:
            steps["check"](page)
