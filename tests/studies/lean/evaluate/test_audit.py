"""Scripted judges of known skill, which see nothing but their prompts."""

import json
import re
from collections import Counter

import pytest

from proofmill.files import digest
from tests.support.intervals import estimate
from tests.support.model_server import failure, prompt_of
from tests.support.project import Project, endpoint

pytestmark = pytest.mark.slow

KINDS = {
    "dropped_clause": "insufficient",
    "lean_syntax": "untranslated",
    "other_step": "irrelevant",
    "padding": "unnecessary",
    "reversed_inequality": "misinformation",
    "swapped_case": "misinformation",
}
WORDING = {
    "en": "Since {0} < {1}, we are done with the case where {0} is even.",
    "ja": "{0} < {1} なので、{0} が偶数の場合が示された。",
}
TACTIC = re.compile(r"(?:exact|apply) ([p-z])_(\d+)")


def theorem(letter):
    steps = [
        {
            "tactic": f"{'exact' if n % 2 else 'apply'} {letter}_{n}",
            "state_before": f"{letter} : ℕ\nh : {letter} < {n}\n⊢ Even {letter}",
            "state_after": "no goals",
        }
        for n in range(10, 14)
    ]
    return {
        "full_name": f"about_{letter}",
        "file_path": f"{letter < 'u'}.lean",
        "traced_tactics": steps,
    }


class Audited(Project):
    """Forty steps, each with a text that every kind of fault applies to."""

    def __init__(self, root, server, judge, language="en", **keys):
        experiment = {"source": "trace.json", "models": ["a"], "methods": ["flat"], "judge": "j"}
        models = {"models.a": endpoint(server), "models.j": endpoint(server, "judging")}
        super().__init__(root, {**models, "lean.mine": experiment | keys})
        self.write("trace.json", json.dumps([theorem(letter) for letter in "pqrstuvwxy"]))
        self.judge, self.wording, self.asked = judge, WORDING[language], Counter()
        server.script = self.reply

    def reply(self, body):
        prompt = prompt_of(body)
        if not (steps := TACTIC.findall(prompt)):
            return "Prose."
        right = self.wording.format(*steps[-1])
        if body["model"] != "judging":
            return right
        self.asked[prompt] += 1
        text = re.search(r"The explanation:\n```\n(.*)\n```", prompt)[1]
        verdict = self.judge(kind_of(text, right), int(steps[-1][1]), prompt, self.asked[prompt])
        return f"Verdict: {verdict}" if isinstance(verdict, str) else verdict

    def figures(self, columns="hits, n"):
        rows = self.rows(f"select kind, figure, {columns} from judge_audit")
        return {row[:2]: row[2:] for row in rows}


def kind_of(text, right):
    if text.startswith(right):
        return "untouched" if text == right else "lean_syntax" if "`" in text else "padding"
    signs = {"<": None, ">": "reversed_inequality"}
    if kind := next((kind for sign, kind in signs.items() if sign in text), "dropped_clause"):
        return kind
    return "swapped_case" if "odd" in text or "奇数" in text else "other_step"


def perfect(kind, *_):
    return KINDS.get(kind, "correct")


def expected(planted, flagged, changed):
    """`planted` gives a kind's hits and n for flagged and named, and then both if passed."""
    figures = ("flagged", "named", "flagged_if_passed", "named_if_passed")
    return {("untouched", "flagged"): flagged, ("untouched", "changed"): changed} | {
        (kind, figure): counts
        for kind in KINDS
        for figure, counts in zip(figures, planted(kind), strict=True)
    }


@pytest.mark.parametrize("language", WORDING)
def test_a_perfect_judge_catches_everything(tmp_path, server, language):
    project = Audited(tmp_path, server, perfect, language, audit=12)
    printed = project.run().out
    assert project.figures() == expected(lambda _: [(12, 12)] * 4, (0, 12), (0, 12))
    assert re.search(r"swapped_case +12 +1\.0+ +1\.0+ +12 +1\.0+", printed)
    assert "verdicts changed when asked again" in printed
    # Only the explanation tells a planted text's request from the real one's.
    judged = [json.dumps(body) for body in server.requests if body["model"] == "judging"]
    assert len(judged) == 40 + 12 * 7
    assert len({re.sub(r"The explanation:.*Give your", "", each) for each in judged}) == 40


def test_a_judge_that_is_blind_to_some_kinds_or_misnames_them(tmp_path, server):
    def judge(kind, *_):
        mistakes = {"swapped_case": "correct", "padding": "correct", "lean_syntax": "irrelevant"}
        return mistakes.get(kind) or perfect(kind)

    def planted(kind):
        flagged = 0 if kind in ("swapped_case", "padding") else 12
        return [(flagged, 12), (0 if kind == "lean_syntax" else flagged, 12)] * 2

    project = Audited(tmp_path, server, judge, audit=12)
    project.run()
    assert project.figures() == expected(planted, (0, 12), (0, 12))
    page = project.call("report", "--output", "-").out
    assert "Planted faults that the judge finds" in page and "Verdict changed" in page


def test_a_judge_that_flags_everything_is_exposed(tmp_path, server):
    project = Audited(tmp_path, server, lambda *_: ", ".join(KINDS.values()), audit=12)
    project.run()
    assert project.figures() == expected(lambda _: [(12, 12)] * 2 + [(0, 0)] * 2, (12, 12), (0, 12))
    assert project.figures("share, ci_low")["padding", "flagged_if_passed"] == (None, None)
    assert project.call("report", "--output", "-").status == 0


def test_a_noisy_judge_gets_the_rates_of_its_own_record(tmp_path, server):
    record = {}

    def judge(kind, number, prompt, draw):
        slips = int(digest([prompt, draw]), 16) % 4 == 0
        wrong = "insufficient" if kind == "untouched" else "correct"
        verdict = wrong if slips else perfect(kind)
        record[kind, draw, TACTIC.findall(prompt)[-1]] = verdict != "correct"
        return verdict

    project = Audited(tmp_path, server, judge, audit=99)
    project.run()
    first = {step: hit for (*which, step), hit in record.items() if which == ["untouched", 1]}
    scores = {
        ("untouched", "flagged"): first,
        ("untouched", "changed"): {s: hit != record["untouched", 2, s] for s, hit in first.items()},
    }
    for kind in KINDS:
        scores[kind, "flagged"] = {s: record[kind, 1, s] for s in first}
        scores[kind, "named_if_passed"] = {s: record[kind, 1, s] for s in first if not first[s]}
    figures = project.figures("share, ci_low, ci_high")
    for key, hits in scores.items():
        known = estimate([(letter, hit) for (letter, _), hit in hits.items()])
        assert 0 < known[0] < 1
        assert figures[key] == pytest.approx(known, abs=0.01)


def test_unreadable_verdicts_and_failed_requests_are_in_no_share(tmp_path, server):
    def judge(kind, number, _, draw):
        odd = {
            ("padding", 10, 1): "who knows",
            ("padding", 11, 1): failure(400),
            ("untouched", 12, 1): "who knows",
            ("untouched", 13, 2): "who knows",
        }
        return odd.get((kind, number, draw)) or perfect(kind)

    project = Audited(tmp_path, server, judge, audit=40)
    project.run(status=1)
    figures = project.figures("hits, n, unreadable, errors")
    assert figures["padding", "flagged"] == (20, 20, 10, 10)
    assert figures["padding", "flagged_if_passed"] == (10, 10, 10, 10)
    assert figures["untouched", "flagged"] == (0, 30, 10, 0)
    assert figures["untouched", "changed"] == (0, 20, 20, 0)
    project.judge = perfect
    project.run()
    assert project.figures("hits, n, unreadable, errors")["padding", "flagged"] == (30, 30, 10, 0)


def test_the_audit_changes_no_real_figure_and_a_larger_one_keeps_the_smaller(tmp_path, server):
    def real(sheet):
        project.call("label", "export", sheet)
        marts = ("step_labels", "step_error_categories", "tactic_faults", "labeller_agreement")
        return [*(project.rows(f"from {x}") for x in marts), (tmp_path / sheet).read_bytes()]

    def audited():
        return set(project.rows("select theorem, step, kind, explanation from judge_audit_texts"))

    project = Audited(tmp_path, server, perfect)
    assert "judge_audit" not in project.run().out
    before = real("before.csv")
    project.config["lean.mine"]["audit"] = 5
    assert "35" in project.call("plan").out
    project.run()
    few = audited()

    server.requests.clear()
    project.config["lean.mine"]["audit"] = 30
    project.judge = lambda *_: "irrelevant"
    project.run("--gate")
    assert few < audited()
    assert len(server.requests) == 25 * 7
    assert real("after.csv") == before
    compared = json.loads(project.call("compare", "--format", "json").out)
    assert {(row["n"], row["difference"]) for row in compared} == {(40, 0)}

    project.config["lean.mine"] |= {"audit": 5, "seed": 1}
    project.run()
    assert {row[:2] for row in audited()} != {row[:2] for row in few}


def test_repeats_of_one_text_are_audited_once_and_direct_has_none(tmp_path, server):
    project = Audited(
        tmp_path, server, perfect, audit=99, repeats=2, limit=2, methods=["flat", "direct"]
    )
    project.run()
    assert project.figures() == expected(lambda _: [(8, 8)] * 4, (0, 8), (0, 8))


def test_an_audit_needs_a_judge(tmp_path, server):
    project = Audited(tmp_path, server, perfect, audit=5)
    del project.config["lean.mine"]["judge"]
    finished = project.call("run")
    assert finished.status == 2
    assert "Set `judge` too" in finished.err
