from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from proofmill.studies.lean.book.document import Book, Chapter, Entry, ProofPart
from proofmill.studies.lean.book.html import as_html
from tests.support.browser import (
    DEAD_LINKS,
    IN_A_BROWSER,
    PHONE,
    chromium,
    opened,
    width_when_unfolded,
)
from tests.support.made_up_book import entry, made_up_book, step

pytestmark = IN_A_BROWSER


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def read(browser, tmp_path):
    with ExitStack() as stack:

        def read(book, **options):
            file = tmp_path / "index.html"
            file.write_text(as_html(book), encoding="utf-8")
            return stack.enter_context(opened(browser, file, **options))

        yield read


def test_a_proof_unfolds_one_level_at_a_time_without_a_script(read):
    theorem = read(made_up_book(), java_script_enabled=False).locator("#sum-converges")
    expect(theorem.get_by_text("thresholds")).to_be_visible()
    for fold, shown in (
        ("Step by step", "Since"),
        ("Summarized from 3 steps", "It is enough that"),
        ("In Lean, line 13", "⊢ goal 13"),
    ):
        assert not theorem.get_by_text(shown).is_visible()
        theorem.get_by_text(fold).click()
        expect(theorem.get_by_text(shown)).to_be_visible()
    expect(theorem.get_by_text("apply a_close")).to_be_visible()
    expect(theorem.get_by_text("grind")).to_be_visible()


def test_aligned_equations_meet_at_their_relations(read):
    rows = read(made_up_book()).locator("math[display=block] mtr")
    first, second = (rows.nth(n).locator("mtd").nth(1).locator("mo").first for n in (0, 1))
    above, below = first.bounding_box(), second.bounding_box()
    assert (first.text_content(), second.text_content()) == ("≤", "<")
    assert above["x"] == pytest.approx(below["x"], abs=1) and above["y"] < below["y"]


def test_contents_uses_and_the_graph_lead_to_their_places(read):
    page = read(made_up_book())
    assert page.evaluate(DEAD_LINKS) == []
    titles = ["Limits", "Definitions", "Sums", "Bounds.lean", "Dependency graph"]
    expect(page.locator("nav > a")).to_have_text(titles)
    expect(page.locator("#triangle .links")).to_have_text("Used by Seq.sum_converges Seq.monotone")
    page.locator("#_graph_bounds").get_by_text("product", exact=True).click()
    expect(page.locator("#product")).to_be_in_viewport()
    page.locator("#product").get_by_role("link", name="Seq.converges").click()
    expect(page.locator("#converges")).to_be_in_viewport()


def test_what_is_not_proved_outright_is_marked(read):
    page = read(made_up_book())
    expect(page.locator(".notice")).to_have_text(made_up_book().notice)
    marks = {x.get_attribute("id"): x.locator(".tag") for x in page.locator("article").all()}
    assert {anchor: each.inner_text() for anchor, each in marks.items() if each.count()} == {
        "bounded": "Contains sorry",
        "product": "Rests on sorry",
        "monotone": "Rests on an axiom: Seq.complete",
    }
    expect(page.get_by_text("theorem bounded :=")).to_be_visible()


def test_it_is_read_in_japanese_in_the_dark_on_a_phone(read):
    page = read(made_up_book("ja"), viewport=PHONE, color_scheme="dark")
    expect(page.locator("html")).to_have_attribute("lang", "ja")
    expect(page.locator("#product header")).to_have_text("定理 Seq.product sorry に依存")
    expect(page.locator("body")).to_have_css("background-color", "rgb(19, 22, 27)")
    assert width_when_unfolded(page) == PHONE["width"]


def test_markup_stays_text_wherever_it_stands_and_nothing_widens_the_page(read):
    tag = '"></title></svg></style><img src=x onerror=alert(1)><script>alert(1)</script>'
    text = rf"{tag} ![a](b.png) [c](d.html) $\text{{<i>}} \hspace{{900em}} x$ {'w' * 300}"
    part = ProofPart(text, text, text, text, text, 1, (step(text, text, 2),))
    texts = dict.fromkeys(("name", "source", "doc", "statement", "proof", "shortfall"), text)
    theorem = Entry("a", kind="theorem", line=1, parts=(part,), axioms=(text,), **texts)
    user = Entry("b", text, "axiom", None, text, statement_uses=("a", "not-in-the-book"))
    chapters = Chapter("c", text, (f"# {text}\n## {text}", theorem)), Chapter("d", text, (user,))
    page = read(Book(text, text, chapters), viewport=PHONE)
    assert width_when_unfolded(page) == PHONE["width"]
    assert page.locator("img, script, i").count() == 0
    assert page.evaluate(DEAD_LINKS) == []
    assert page.title() == text
    expect(page.locator("#a .statement")).to_contain_text(f"{tag} ![a](b.png) [c](d.html)")


def test_a_long_chain_of_cases_keeps_every_step_and_room_for_it(read):
    part = step("The last case.", "rfl", 100)
    for line in reversed(range(1, 100)):
        part = step("A case.", "cases h", line, part, summary="Cases.")
    chapter = Chapter("c", "C.lean", (entry("deep", parts=(part,)),))
    page = read(Book("Deep", "", (chapter,)), viewport=PHONE)
    assert page.get_by_text("In Lean, line").count() == 100
    assert width_when_unfolded(page) == PHONE["width"]
    assert page.get_by_text("The last case.").bounding_box()["width"] > 150
