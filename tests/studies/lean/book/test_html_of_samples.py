import re

import pytest
from playwright.sync_api import expect

from tests.support.browser import (
    DEAD_LINKS,
    IN_A_BROWSER,
    PHONE,
    chromium,
    opened,
    width_when_unfolded,
)
from tests.support.project import Project, endpoint

pytestmark = IN_A_BROWSER


@pytest.mark.usefixtures("lean", "prefect_api")
def test_the_command_writes_the_samples_as_a_book(server, tmp_path):
    server.script = lambda _: r"A *scripted* reply: \begin{align*} a &= b \\ &< c \end{align*}"
    config = {"models.scripted": endpoint(server), "lean.samples": {"models": ["scripted"]}}
    project = Project(tmp_path, config)
    project.run()
    assert project.call("book", "--output", tmp_path / "book").status == 0

    # Playwright keeps an event loop running, so it starts only after the run.
    file = tmp_path / "book" / "index.html"
    with chromium() as browser, opened(browser, file, viewport=PHONE) as page:
        expect(page.locator(".notice")).to_contain_text("The model scripted wrote the prose")
        expect(page.get_by_text("Sample proofs about rational sequences.")).to_be_visible()
        theorems = project.value("select count(*) from lean_theorems")
        expect(page.locator("article.theorem .statement mtable")).to_have_count(theorems)
        expect(page.locator("article .tag")).to_have_count(0)
        assert page.evaluate(DEAD_LINKS) == []

        page.locator("svg").get_by_text("sum_converges", exact=True).click()
        theorem = page.locator("article:target")
        expect(theorem.locator(".links")).to_have_text(
            ["Uses Sequences.ConvergesTo", re.compile("The proof uses .*Sequences.triangle")]
        )
        theorem.get_by_text("Step by step").click()
        theorem.get_by_text("In Lean, line").first.click()
        expect(theorem.get_by_text("intro ε ε_pos", exact=True)).to_be_visible()
        theorem.get_by_role("link", name="Sequences.ConvergesTo").click()
        expect(page.locator("article:target .docstring")).to_contain_text("converges to L if")

        steps = project.value("select count(*) from lean_steps")
        expect(page.get_by_text("In Lean, line")).to_have_count(steps)
        assert width_when_unfolded(page) == PHONE["width"]
