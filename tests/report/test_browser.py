import json
from itertools import pairwise

import pytest
from playwright.sync_api import expect

from proofmill.report.markup import markup
from proofmill.report.page import build_page
from proofmill.report.parts import link
from proofmill.studies.lean.book.proof_view import ProofView
from proofmill.warehouse.query import Snapshot
from tests.support.browser import IN_A_BROWSER, chromium, opened, width_when_unfolded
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


def test_an_answer_shows_its_cell_its_earlier_self_and_the_other_cells(page, sample):
    snapshot, answers = Snapshot(sample.store), items_of(page, "aac")
    page.goto(sample.file.as_uri() + link("aac", model="a", method="cot", change="worse"))
    answers.locator(".item > summary").first.click()
    facts = answers.locator(".item[open] .facts").first.locator("dd")
    model, method, item_id, earlier = facts.all_inner_texts()
    query = """
        select coalesce(predicted, status), gold from logic_answers
        join (select sample_id, label as gold from logic_samples) using (sample_id)
        where sample_id = ? order by model, method
    """
    rows = snapshot.query(query, [item_id]).rows
    assert (model, method) == ("a", "cot") and earlier.startswith(f"{rows[0][1]} right, on ")
    assert answers.locator(".answers .tag").all_inner_texts() == [each for each, _ in rows]

    expect(answers.locator(".answers a")).to_have_count(len(rows) - 1)
    answers.locator(".answers a").nth(2).click()
    expect(facts).to_have_text([sample.model, "cot", item_id])
    expect(answers.locator(".item[open] > summary")).to_be_in_viewport()


def test_back_gives_the_view_before(page):
    logic, exam = items_of(page, "aac"), items_of(page, "bar")
    controls = page.locator(".list input, .list select")

    def view():
        values = controls.evaluate_all("(all) => all.map((each) => each.value)")
        return page.get_by_role("status").all_inner_texts(), values

    second_mark = page.locator('svg a[href^="#items=bar"] path').first
    steps = [
        page.locator(f'svg a[href="{link("aac", model="a", method="cot")}"] path').first.click,
        second_mark.click,
        lambda: logic.locator("select[name=outcome]").select_option("wrong"),
        logic.get_by_role("button", name="Next").click,
        lambda: exam.get_by_role("searchbox").press_sequentially("zzz"),
    ]
    views = [view()]
    for step in steps:
        step()
        views.append(view())
    assert all(one != other for one, other in pairwise(views))
    for before in views[-2::-1]:
        page.go_back()
        assert view() == before
    page.go_forward()
    assert view() == views[1]
    expect(second_mark).to_be_in_viewport()


def test_search_ignores_width_and_takes_an_id_exactly(page):
    exam = items_of(page, "bar")
    for words, count in {
        "60万円": 462,
        "2024-civil-3": 6,
        "２０２４-Civil-3 zero_shot": 2,
        "2024-civil-": 222,
    }.items():
        exam.get_by_role("searchbox").fill(words)
        expect(exam.get_by_role("status")).to_have_text(f"1–{min(count, 15)} of {count}")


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
        answers.locator(".item > summary").first.click()
        expect(answers.locator(".answers .tag")).to_have_count(6)
        answers.get_by_role("searchbox").fill("nowhere-to-be-found")
        expect(answers.get_by_role("status")).to_have_text("No answer matches in this sample")


def test_each_study_opens_its_items_within_a_narrow_window(page):
    page.set_viewport_size({"width": 360, "height": 700})
    items_of(page, "aac").locator("select[name=fault]").select_option("negation")
    for experiment, part in {"aac": "mark", "analysis": ".prose math", "bar": "td"}.items():
        items_of(page, experiment).locator(".item > summary").first.click()
        expect(items_of(page, experiment).locator(part).first).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == 360


@pytest.mark.parametrize(("width", "scheme"), [(1280, "dark"), (360, "light")])
def test_a_dozen_long_names_stay_whole_and_within_the_window(browser, dozen, width, scheme):
    window = {"width": width, "height": 800}
    with opened(browser, dozen.file, viewport=window, color_scheme=scheme) as page:
        page.locator("select[name=model]").select_option(dozen.models[-1])
        page.locator(".item > summary").first.click()
        expect(page.locator(".answers td:first-child")).to_have_text(dozen.models)
        expect(page.locator(".item .cell").first).to_have_text(f"{dozen.models[-1]} · naive")
        assert width_when_unfolded(page) == width
        cut = """(all) => all.filter((each) => each.scrollWidth > each.clientWidth + 1
            || each.getBoundingClientRect().right > innerWidth).map((each) => each.textContent)"""
        names = page.locator(".item .cell, .card, dd, select, td:first-child")
        assert names.evaluate_all(cut) == []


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
