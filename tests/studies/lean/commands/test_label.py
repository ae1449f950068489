import csv
import json
import re

import pytest

from tests.support.model_server import completion, failure, prompt_of
from tests.support.project import endpoint

pytestmark = pytest.mark.slow

# Hattori, Matsuzaki and Fujiwara's Table 1, and the met, partly and missed points of Table 2.
TABLE_1 = {
    "correct": (881, 69.6),
    "misinformation": (119, 9.4),
    "insufficient": (48, 3.8),
    "unnecessary": (195, 15.4),
    "irrelevant": (9, 0.7),
    "untranslated": (36, 2.8),
}
TABLE_2 = [
    *[(2, 5, 1), (6, 1, 2), (5, 1, 0), (2, 3, 0), (2, 0, 1), (6, 1, 1), (1, 0, 1), (5, 1, 1)],
    *[(4, 1, 1), (3, 0, 0), (6, 0, 0), (3, 2, 0), (3, 3, 2), (4, 1, 5), (8, 1, 0), (7, 0, 2)],
    (3, 1, 1),
]
SCORES = [56, 72, 92, 70, 67, 81, 50, 79, 75, 100, 100, 80, 56, 45, 94, 78, 70]


def traced(name, tactics, file="A.lean"):
    steps = [
        {"tactic": tactic, "state_before": "n : ℕ\n⊢ n ≤ n", "state_after": "n : ℕ\n⊢ n ≤ n"}
        for tactic in tactics
    ]
    return {"full_name": name, "file_path": file, "traced_tactics": steps}


def set_up(project, theorems, points, **keys):
    project.write("trace.json", json.dumps(theorems))
    project.write("points.jsonl", "\n".join(map(json.dumps, points)))
    del project.config["logic.aac"]
    sources = {"source": "trace.json", "key_points": "points.jsonl"}
    project.config["lean.book"] = {**sources, "models": ["a"], **keys}


def exported(project, name, *options):
    finished = project.call("label", "export", name, *options)
    assert finished.status == 0, finished.err
    with (project.root / name).open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


def imported(project, rows, *options, encoding="utf-8", delimiter=","):
    """Saved with its columns and rows in reverse."""
    path = project.root / "filled.csv"
    with path.open("w", encoding=encoding, errors="replace", newline="") as stream:
        writer = csv.DictWriter(stream, list(rows[0])[::-1], delimiter=delimiter)
        writer.writeheader()
        writer.writerows(rows[::-1])
    return project.call("label", "import", "filled.csv", *options)


def test_the_papers_labels_give_its_tables(project, server):
    server.script = lambda body: "So n ≤ n."
    theorems = [
        traced(f"t{n:02}", ["simp"] * (44 if n == 0 else 33), "1.lean" if n < 8 else "2.lean")
        for n in range(38)
    ]
    points = [
        {"theorem": f"t{n:02}", "points": [f"Point {k}." for k in range(sum(counts))]}
        for n, counts in enumerate(TABLE_2)
    ]
    set_up(project, theorems, points)
    project.run()
    asked = len(server.requests)

    steps = exported(project, "steps.csv")
    assert len(steps) == 1265
    for row in steps[:881]:
        row["correct"] = "○"
    faults = [name for name, (count, _) in list(TABLE_1.items())[1:] for _ in range(count)]
    for index, fault in enumerate(faults):  # 407 faults on 384 steps
        steps[881 + index % 384][fault] = "1"
    assert imported(project, steps, encoding="cp932", delimiter=";").status == 0
    assert project.rows("""
        select category, steps, round(100 * share, 1), labelled
        from step_error_categories where labeller = 'human'
    """) == [(name, *figures, 1265) for name, figures in TABLE_1.items()]

    rows = exported(project, "points.csv", "--kind", "points")
    marks = "".join("○" * met + "△" * partly + "×" * missed for met, partly, missed in TABLE_2)
    rows = [{**row, "mark": mark} for row, mark in zip(rows, marks, strict=True)]
    assert imported(project, rows, encoding="cp932").status == 0
    assert project.rows("select round(100 * score) from key_point_scores order by theorem") == [
        (score,) for score in SCORES
    ]
    assert project.rows("""
        select scored, round(score_mean, 3), score_median, score_min, score_max
        from key_point_summary
    """) == [(17, 0.744, 0.75, 0.45, 1)]
    assert project.rows("""
        select file, round(score_mean, 2), round(score_median, 2) from key_point_file_summary
    """) == [("1.lean", 0.71, 0.71), ("2.lean", 0.78, 0.78)]
    assert len(server.requests) == asked


def test_a_judge_and_two_people_are_kept_apart(project, server):
    explanations = {
        "t1": "=1+1 holds.",
        "t2": "The tactic shows ⊢ q = 1.",
        "t3": "Long. " * 6000,
        "t4": "It follows.",
        "t5": completion("Cut sho", "length"),
    }
    verdicts = {
        "t1": completion("**Verdict:** Correct.", reasoning="Verdict: irrelevant"),
        "t2": "Verdict: unnecessary, untranslated",
        "t3": "I cannot tell.",
        "t4": failure(400),
    }

    def script(body):
        prompt = prompt_of(body)
        tactics = re.findall(r"exact (t\d)\b", prompt)
        if body["model"] != "judging":
            return explanations[tactics[-1]] if body["temperature"] < 1 and tactics else "Prose."
        assert body["temperature"] == 0
        if "A reference." in prompt:
            return "Here they are:\n1. First.\n2. Second."
        if tactics:
            return verdicts[tactics[-1]]
        return "Verdict: met" if "First." in prompt else "Verdict: partially met"

    server.script = script
    project.config["models.j"] = endpoint(server, "judging")
    theorem = traced("Book.one", [f"exact t{n}" for n in range(1, 6)])
    points = [{"theorem": "Book.one", "reference": "A reference."}]
    set_up(project, [theorem], points, judge="j", methods=["stepwise", "flat"])
    printed = project.run(status=1).out
    assert "verdicts that are in no share" in printed
    assert re.search(r"flat +truncated +1\n", printed)

    def categories(labeller):
        return project.rows(f"""
            select steps, share, labelled, unreadable, errors from step_error_categories
            where labeller = '{labeller}' and method = 'flat'
        """)

    none, one = (0, 0, 2, 1, 1), (1, 0.5, 2, 1, 1)
    assert categories("judge") == [one, none, none, one, none, one]
    assert [row[1] for row in categories("mechanical")] == [None, 0.25, None, 0.25, None, 0.25]
    assert project.rows("select distinct met, partly, score from key_point_scores") == [
        (1, 1, 0.75)
    ]
    assert project.value("select count(*) from llm_calls where purpose = 'draw_points'") == 1
    assert project.rows("""
        select kind, steps, labelled from tactic_faults
        where labeller = 'judge' and method = 'flat' and category = 'untranslated'
    """) == [("exact", 1, 2)]

    rows = exported(project, "steps.csv", "--only", "book")
    assert (project.root / "steps.csv").read_bytes().startswith(b"\xef\xbb\xbfid,")
    assert [row["step"] for row in rows] == ["1", "2", "3", "4"]
    assert "premises" in rows[0]  # People are shown all that the judge is.
    assert rows[0]["explanation"] == "'=1+1 holds."
    assert len(rows[2]["explanation"]) < 32_767
    assert "exists already" in project.call("label", "export").err
    assert "Did you mean 'book'" in project.call("label", "export", "b.csv", "--only", "bok").err

    rows[0]["correct"] = rows[1]["untranslated"] = "x"
    rows[2].update(correct="x", irrelevant="x")
    finished = imported(project, rows, "--labeller", "Ann")
    assert finished.status == 2
    assert "is marked both correct and irrelevant" in finished.err
    assert [row[0] for row in categories("ann")] == [1, 0, 0, 0, 0, 1]
    assert categories("human") == []
    assert project.rows("""
        select category, n, kappa from labeller_agreement
        where labeller_a = 'ann' and labeller_b = 'judge' and method = 'flat' and kappa is not null
    """) == [("correct", 2, 1), ("unnecessary", 2, 0), ("untranslated", 2, 1)]
    again = exported(project, "again.csv", "--labeller", "ann")
    assert [row["correct"] for row in again] == ["x", "", "", ""]

    # One step changes and the other moves, while a sheet is still out.
    edited = traced("Book.one", ["exact t4", "exact t2", "exact t1 _"], "Moved.lean")
    project.write("trace.json", json.dumps([edited]))
    verdicts["t4"] = "Verdict: correct"
    project.run()
    again[0].update(correct="", insufficient="x")
    finished = imported(project, again, "--labeller", "ann")
    assert (finished.status, "1 label will not count" in finished.err) == (0, True)
    assert [row[0] for row in categories("ann")] == [0, 0, 0, 0, 0, 1]
    assert project.rows("select labels from human_labels order by all") == [
        (["insufficient"],),
        (["untranslated"],),
    ]


def test_a_sample_is_seeded_grows_and_keeps_a_proofs_points_together(project, server):
    server.script = lambda body: "So n ≤ n."
    names = [f"t{n}" for n in range(8)]
    points = [{"theorem": name, "points": ["One.", "Two.", "Three."]} for name in names]
    set_up(project, [traced(name, ["simp"] * 5) for name in names], points)
    project.run()

    whole = exported(project, "whole.csv")
    few = exported(project, "few.csv", "--sample", 6)
    more = exported(project, "more.csv", "--sample", 15)
    assert (len(few), len(more)) == (6, 15)
    assert few == [row for row in more if row in few] != whole[:6]
    assert more == [row for row in whole if row in more]
    assert exported(project, "ann.csv", "--sample", 6, "--labeller", "ann") == few
    assert exported(project, "other.csv", "--sample", 6, "--seed", 1) != few
    assert exported(project, "all.csv", "--sample", 99) == whole
    rows = exported(project, "points.csv", "--kind", "points", "--sample", 2)
    assert (len(rows), len({row["theorem"] for row in rows})) == (6, 2)
    assert project.call("label", "export", "none.csv", "--sample", 0).status == 2
