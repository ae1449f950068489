import tomllib
from pathlib import Path

from tests.manual.material import TAUTOLOGY, rows
from tests.support.manual import DOCS
from tests.support.model_server import prompt_of


def set_up(page):
    def pip(verb, folder):
        """tests/test_wheel.py really installs it."""
        project = tomllib.loads(Path(folder, "pyproject.toml").read_text("utf-8"))["project"]
        assert (verb, [*project["scripts"]]) == ("install", ["proofmill"])

    def expect_sent(count):
        assert len(page.server.requests) == count

    Path("proofmill").symlink_to(DOCS.parent)
    page.programs["pip"] = pip
    page.server.script = lambda body: TAUTOLOGY if '"premises"' in prompt_of(body) else "True"
    page.before["proofmill run"] = lambda: expect_sent(0)
    page.before["proofmill report"] = lambda: expect_sent(120)


def check(page):
    assert "120 requests" in page.printed["proofmill plan"]
    assert "Up to date: nothing was sent" in page.said["proofmill run"]
    assert len(page.server.requests) == 180
    assert rows(page, "select distinct n, success_rate from logic_accuracy") == [(60, 1)]
    assert "tied_with" in page.printed["proofmill compare naive cot jsonfol"]
    assert Path("report.html").exists()
