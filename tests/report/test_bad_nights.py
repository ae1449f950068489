"""What the report says of nights on which requests fail, from real runs on a scripted server."""

import json
import re
from collections import Counter
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from proofmill.llm.responses.causes import cause_of
from proofmill.progress import Reporter
from proofmill.report.opening.failures import Failure
from proofmill.report.opening.overview import what_changed, what_failed
from proofmill.report.results import experiments
from proofmill.studies.logic.report.modifiers import modifier_parts
from proofmill.workspace import Workspace
from tests.support.browser import IN_A_BROWSER, chromium, opened
from tests.support.model_server import ModelServer, failure, prompt_of
from tests.support.project import Project, endpoint

pytestmark = IN_A_BROWSER

QUOTED = {"error": {"message": "Words of the provider"}}
KEY = "PROOFMILL_TEST_KEY"


def first_night(body):
    prompt = prompt_of(body)
    if "Question <" in prompt:
        return "2" if body["model"].startswith("judge") and "<civil" in prompt else "1"
    if body["model"].startswith("judge"):
        return "Verdict: met" if "It is clear." in prompt else "Verdict: correct"
    return "True" if "Argument <" in prompt else "The goal is closed by simplification."


def second_night(body, *, failing):
    """Model a gets 7 arguments wrong. The judge faults two steps of t1, and the point of t2."""
    prompt, name = prompt_of(body), body["model"]
    if failing and (
        (name == "flaky" and re.search(r"Argument <[01]>|Question <\w+ 0>", prompt))
        or (name == "judge 2" and "lemma_t0" in prompt)
    ):
        return failure(400, QUOTED)
    if name == "worse" and re.search("Argument <[0-6]>", prompt):
        return "False"
    if name == "judge 2" and re.search("lemma_t1_[01]", prompt):
        return "Verdict: misinformation"
    if name == "judge 2" and "It is clear. (t2)" in prompt:
        return "Verdict: missed"
    return first_night(body)


def theorem(name):
    goals = {"state_before": f"⊢ {name} = {name}", "state_after": "no goals"}
    steps = [goals | {"tactic": f"simp [lemma_{name}_{n}]"} for n in range(3)]
    return {"full_name": name, "file_path": "A.lean", "traced_tactics": steps}


def write_sources(project):
    arguments = [{"text": f"Argument <{n}>.", "label": True} for n in range(12)]
    names = ["t0", "t1", "t2", "t3"]
    points = [{"theorem": name, "points": [f"It is clear. ({name})"]} for name in names]
    questions = [
        {"question": f"Question <{name} {n}>.", "answer": 1, "point": 2, "type": name, "year": 2024}
        for name in ("constitution", "civil", "criminal")
        for n in range(2)
    ]
    project.write("exam.jsonl", "\n".join(map(json.dumps, questions)))
    project.write("own.jsonl", "\n".join(map(json.dumps, arguments)))
    project.write("trace.json", json.dumps([theorem(name) for name in names]))
    project.write("points.jsonl", "\n".join(map(json.dumps, points)))


@pytest.fixture(scope="module")
def nights(tmp_path_factory):
    """A good night; a night with a drop, an unset key and failed requests; and its retry."""
    with ModelServer(first_night) as server, pytest.MonkeyPatch.context() as patch:
        logic = {"source": "own.jsonl", "methods": ["naive"]}
        lean = {"source": "trace.json", "key_points": "points.jsonl", "methods": ["stepwise"]}
        exam = {"source": "exam.jsonl", "methods": ["zero_shot"], "pass_marks": {"2024": 7}}
        config = {
            "models.a": endpoint(server, "good"),
            "models.b": endpoint(server, "steady"),
            "models.c": endpoint(server, "keyed", api_key_env=KEY),
            "models.j": endpoint(server, "judge"),
            "logic.own": {**logic, "models": ["a"], "repeats": 2},
            "logic.shared": {**logic, "models": ["b", "c"], "methods": ["naive", "naive+verify"]},
            "lean.book": {**lean, "models": ["a"], "judge": "j"},
            "exam.bar": {**exam, "models": ["a", "b", "j"], "scoring": "paper"},
        }
        project = Project(tmp_path_factory.mktemp("nights"), config)
        write_sources(project)
        patch.setenv(KEY, "anything")
        project.run()

        for model, name in {"a": "worse", "b": "flaky", "c": "keyed 2", "j": "judge 2"}.items():
            config[f"models.{model}"]["model"] = name
        patch.delenv(KEY)
        server.script = lambda body: second_night(body, failing=True)
        second = project.run("--gate", status=1)
        bad = Workspace(project.root, Reporter()).snapshot()
        assert project.call("report").status == 0

        patch.setenv(KEY, "anything")
        server.script = lambda body: second_night(body, failing=False)
        retry = project.run("--gate", status=1)
    return SimpleNamespace(project=project, bad=bad, second=second, retry=retry)


@pytest.fixture(scope="module")
def page(nights):
    with chromium() as browser, opened(browser, nights.project.root / "report.html") as page:
        yield page


def card(page, title):
    return page.locator(".card", has_text=title)


def items(page, experiment):
    return page.locator(f".list[data-experiment={experiment}] .item")


def open_moved(page, experiment, measure):
    row = page.locator("#overview tr", has_text=f"{experiment} · a").filter(has_text=measure)
    row.get_by_role("link").click()
    return row.get_by_role("link").inner_text()


def test_scores_that_an_unset_key_cost_are_missing_with_the_reason(page):
    expect(card(page, "What changed").locator("strong")).to_have_text("1 worse, 2 scores missing")
    reason = f"requests to c failed: the environment variable {KEY} is not set"
    expect(card(page, "What changed")).to_contain_text(f"Scores of c are missing, since {reason}.")


def test_a_drop_still_shows_after_a_retry_in_the_report_compare_and_the_gate(nights):
    snapshot = Workspace(nights.project.root, Reporter()).snapshot()
    assert what_changed(snapshot, snapshot.manifest)[0].headline == "1 worse"
    compared = nights.project.call("compare", "--gate")
    assert compared.status == 1
    for each in (nights.second, nights.retry, compared):
        assert "regression: own/a/naive: correct is 0.417, against 1.000" in each.err


def test_against_chooses_the_baseline(nights, monkeypatch):
    monkeypatch.setattr("proofmill.report.page.sections", lambda _: ())  # Drawing is slow.
    run_id = nights.bad.manifest.run_id
    html = nights.project.call("report", "--against", run_id[:-1], "--output", "-").out
    assert re.search("<strong[^>]*>(.*?)<", html)[1] == "2 new scores"
    refused = nights.project.call("report", "--against", "1999")
    assert (refused.status, "No published run has an id" in refused.err) == (2, True)


def test_the_card_names_the_model_and_the_cause_and_links_to_the_answers(page):
    card(page, "What failed").get_by_role("link", name="b: HTTP 400 (Bad Request)").last.click()
    expect(items(page, "shared").locator("summary > .tag")).to_have_text(["failed"] * 4)
    expect(items(page, "shared").first).to_be_in_viewport()
    expect(page.locator("#overview td", has_text="Words of the provider").first).to_be_visible()


def test_one_cause_in_many_experiments_hides_no_other(nights, monkeypatch):
    groups = [*((name, "c", "no key") for name in "vwxy"), ("z", "b", "HTTP 500")]
    failures = [Failure(*group, Counter(["error"])) for group in groups]
    monkeypatch.setattr("proofmill.report.opening.overview.failures_in", lambda _: failures)
    lines = [each.text for each in what_failed(nights.bad, nights.bad.manifest).lines]
    assert lines == [*["c: no key"] * 3, "b: HTTP 500", "More failed for c"]


def test_a_model_without_replies_is_not_said_to_lack_a_price(nights):
    [shared] = (each for each in experiments(nights.bad, "logic") if each.experiment == "shared")
    _, costs = modifier_parts(shared)
    assert costs.rows[-1][0].text == "c · naive+verify (partial)"
    assert costs.rows[-1][-1].text == "–"


def test_a_request_that_two_methods_share_counts_once(nights, page):
    expect(card(page, "What failed")).to_contain_text("(Bad Request), 2 requests in shared")
    expect(card(page, "What failed").locator("strong")).to_have_text("20 requests")
    assert "tries again for the 20 without a reply" in nights.second.err


def test_a_cause_holds_none_of_the_providers_text(nights):
    topic = what_failed(nights.bad, nights.bad.manifest)
    assert topic.lines and "provider" not in repr((topic.headline, topic.summary, topic.lines))
    posing = "HTTP 401: x' was stopped: The environment variable SECRET is not set."
    assert cause_of(f"Model 'a' was stopped: {posing}") == "HTTP 401 (Unauthorized)"


def test_proofs_whose_judge_failed_are_unjudged_under_its_name(page):
    card(page, "What failed").get_by_role("link", name="j: HTTP 400").click()
    proofs = items(page, "book")
    expect(proofs.locator("summary > .tag")).to_have_text(["unjudged"])
    proofs.locator("> summary").click()
    expect(proofs.locator(".step .tag", has_text="judge: unjudged")).to_have_count(3)
    expect(proofs).to_contain_text("j: HTTP 400")


def test_a_count_opens_just_the_items_that_moved_and_marks_them(page):
    assert open_moved(page, "own", "correct") == "7"
    expect(items(page, "own").locator(".title .tag")).to_have_text(["worse"] * 7)

    proofs = items(page, "book")
    assert open_moved(page, "book", "key points") == "1"
    expect(proofs.locator(".title")).to_have_text([re.compile("worse t2")])
    assert open_moved(page, "book", "step correct") == "2"
    expect(proofs.locator(".title")).to_have_text([re.compile("worse t1")])
    proofs.locator("> summary").click()
    marked = proofs.locator(".step .tag:visible", has_text="worse, from 100% to 0%")
    expect(marked).to_have_count(2)


def exam_results(page):
    rows = page.locator(".part", has_text="Results in 2024").locator("tbody tr").all()
    return [[each.strip() for each in row.locator("td").all_inner_texts()] for row in rows]


def test_a_model_with_a_failed_request_in_each_subject_keeps_its_row(page):
    covered = "The answered questions are worth 6 of 12 points."
    assert exam_results(page)[1] == ["b · zero_shot", "incomplete", covered, "6"]
    figure = page.locator(".part", has_text="Points in 2024")
    expect(figure.locator("figure")).to_contain_text("incomplete")
    expect(figure.locator(".caption")).to_contain_text("only the questions that were answered")


def test_exam_points_say_passed_or_failed_and_why(page):
    passed, _, failed = exam_results(page)
    assert passed == ["a · zero_shot", "passed", "", "12"]
    assert failed == ["j · zero_shot", "failed", "The points are under 40% in civil.", "8"]
    expect(page.locator("figure", has_text="Total, of 12")).to_contain_text("passed")


def test_the_papers_scoring_is_named(nights, page):
    section = page.locator("section", has_text="Points in 2024")
    expect(section.locator(".caption").first).to_contain_text('scoring = "paper"')
    expect(section).not_to_contain_text("by its official scoring")
    assert re.search(r"scoring\n(.*\n)?.*zero_shot.*paper", nights.second.out)
