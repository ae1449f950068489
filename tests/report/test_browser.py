import json

import pytest
from playwright.sync_api import expect

from proofmill.report.markup import markup
from proofmill.report.page import build_page
from proofmill.report.parts import link
from proofmill.studies.lean.book.proof_view import ProofView
from proofmill.warehouse.query import Snapshot
from tests.support.browser import IN_A_BROWSER, chromium, opened
from tests.support.made_up_book import made_up_book

pytestmark = IN_A_BROWSER


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser, sample):
    with opened(browser, sample.file) as page:
        yield page


def items_of(page, experiment):
    return page.locator(f".list[data-experiment={experiment}]")


def test_a_mark_leads_to_its_answers_and_a_filter_to_one_reply(page, sample):
    snapshot, answers = Snapshot(sample.store), items_of(page, "aac")
    page.locator(f'svg a[href="{link("aac", model="a", method="cot")}"] path').first.click()
    expect(answers.get_by_role("status")).to_have_text("1–15 of 142")
    expect(answers).to_be_in_viewport()

    wrong = snapshot.query("""
        select reply from logic_answers join llm_calls using (model, method)
        where item_id = sample_id and model = 'a' and method = 'cot' and not correct
        order by sample_id
    """).rows
    answers.locator("select[name=outcome]").select_option("wrong")
    answers.get_by_role("button", name="Next").click()
    expect(answers.get_by_role("status")).to_have_text(f"16–30 of {len(wrong)}")
    answers.locator(".item > summary").first.click()
    expect(answers.locator(".item[open]")).to_contain_text(wrong[15][0])

    page.reload()
    expect(answers.locator(".item[open]")).to_contain_text(wrong[15][0])


def test_every_link_of_the_opening_and_the_numbers_finds_its_items(page):
    unmatched = page.evaluate("""() => [...document.querySelectorAll("td a")]
        .filter((a) => parseFloat(a.textContent) > 0)
        .map((a) => new URLSearchParams(a.hash.slice(1)))
        .filter((state) => !shown.get(state.get("items")).matching(state).length)
        .map(String)""")
    assert page.locator("td a").count() > 200
    assert unmatched == []


def test_markup_stays_text(page, sample):
    answers, proofs = items_of(page, "aac"), items_of(page, "analysis")
    answers.get_by_label("Search").fill("NEEDLE")
    expect(answers.get_by_role("status")).to_have_text("1–1 of 1")
    answers.locator(".item > summary").click()
    expect(answers.locator(".item pre", has_text="needle")).to_contain_text(sample.markup)
    expect(answers.locator(".cell")).to_have_text(f"{sample.model} · naive")
    expect(page.locator("svg title", has_text=sample.model).first).to_be_attached()
    expect(page.locator("#overview td", has_text=f"{sample.markup}.jsonl")).to_be_visible()
    expect(proofs.locator(".title").first).to_contain_text(f"{sample.markup}.lean")
    expect(page.locator("h1")).to_have_text("<i>論理")
    assert page.locator("img, i").count() == 0
    assert page.evaluate("window.broken") is None


def test_a_samples_counts_say_that_they_are_of_a_sample(browser, sample, tmp_path):
    file = tmp_path / "report.html"
    file.write_text(build_page(Snapshot(sample.store), "", most_answers=300).html, encoding="utf-8")
    with browser.new_page(offline=True) as page:
        page.goto(file.as_uri())
        answers = items_of(page, "aac")
        expect(answers.locator(".notice").first).to_contain_text("The figures count all 852.")
        expect(answers.get_by_role("status")).to_contain_text("in this sample")
        answers.get_by_role("searchbox").fill("nowhere-to-be-found")
        expect(answers.get_by_role("status")).to_have_text("No answer matches in this sample")


def test_each_study_opens_its_items_within_a_narrow_window(page):
    page.set_viewport_size({"width": 360, "height": 700})
    items_of(page, "aac").locator("select[name=fault]").select_option("negation")
    for experiment, part in {"aac": "mark", "analysis": ".prose math", "bar": "td"}.items():
        items_of(page, experiment).locator(".item > summary").first.click()
        expect(items_of(page, experiment).locator(part).first).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_a_proof_is_unfolded_as_far_as_its_faults(page):
    proofs = items_of(page, "analysis")
    proofs.locator("select[name=outcome]").select_option("flawed")
    proofs.locator(".item > summary").first.click()
    faults = proofs.locator(".step .tag.bad").all()
    assert faults and all(each.is_visible() for each in faults)
    assert not proofs.locator(".step pre").first.is_visible()
    proofs.locator(".step summary", has_text="In Lean").first.click()
    expect(proofs.locator(".step pre").first).to_have_text("have h1 : a 1 ≤ 1 := by")


def test_the_script_draws_a_proof_as_the_book_writes_it(page):
    theorem = next(each for each in made_up_book().entries if each.parts)
    view = ProofView().of(theorem.proof, theorem.parts)
    drawn = page.evaluate(
        """(view) => {
            const drawn = (part) =>
                typeof part === "string" ? part : BLOCKS[part[0]](part[1], part[2].map(drawn));
            return drawn(view).outerHTML;
        }""",
        json.loads(json.dumps(view)),
    )
    assert drawn.replace("&nbsp;", "\xa0") == markup(view)
