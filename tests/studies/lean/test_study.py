import json
import subprocess
import sys

import pytest

from proofmill.files import digest
from tests.support.model_server import prompt_of
from tests.support.project import Project, endpoint

pytestmark = pytest.mark.slow

SWAP = """\
theorem swap (left right : Prop) (both : left ∧ right) : right ∧ left := by
  obtain ⟨a, b⟩ := both
  exact ⟨b, a⟩
"""
GROW = """\
theorem grow (edited : Nat) : edited < edited + 2 := by
  have near : edited < edited + 1 := by
    exact Nat.lt_succ_self edited
  omega
"""


@pytest.fixture
def project(tmp_path, server, prefect_api):
    def script(body):
        # A summary's prompt holds only replies, so they must show which proof they are of.
        subject = "edited" if "edited" in prompt_of(body) else "this"
        return f"For {subject}, it holds for reason {digest(body['messages'])[:8]}."

    server.script = script
    config = {"models.a": endpoint(server), "lean.mine": {"source": "proofs", "models": ["a"]}}
    return Project(tmp_path / "it's [a] 証明", config)


def trace(*names):
    step = {"tactic": "rfl", "state_before": "⊢ 1 = 1", "state_after": "no goals"}
    return json.dumps(
        [{"file_path": "A.lean", "full_name": n, "traced_tactics": [step]} for n in names]
    )


def translated(project):
    return {name for (name,) in project.rows("select theorem from informal_proofs")}


def test_declaring_the_study_imports_nothing_heavy():
    script = "import sys, proofmill.studies.lean.study; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
    assert not {b"polars", b"openai", b"jinja2", b"prefect", b"rattler"} & {*loaded.stdout.split()}


@pytest.mark.usefixtures("lean")
def test_an_edit_sends_only_that_proof_and_a_move_sends_nothing(project, server):
    project.write("proofs/Two.lean", SWAP + GROW)
    project.write("proofs/Other.lean", "theorem other : 1 = 1 := rfl\n")
    project.run()
    assert translated(project) == {"swap", "grow", "other"}
    tree = "select parent_step, kind, line from lean_steps where theorem = 'grow' order by step"
    assert project.rows(tree) == [(None, "have", 5), (1, "exact", 6), (None, "omega", 7)]

    server.requests.clear()
    edited = GROW.replace("omega", "exact Nat.lt_succ_of_lt near")
    project.write("proofs/Two.lean", SWAP + edited)
    project.run()
    assert server.requests
    assert all("edited" in prompt_of(body) for body in server.requests)
    assert not any("both : left" in prompt_of(body) for body in server.requests)
    assert "lean.extract proofs/Other.lean" not in project.ran()

    server.requests.clear()
    project.write("proofs/Two.lean", f"-- Now in another order.\n\n{edited}\n\n{SWAP}")
    project.run()
    assert server.requests == []
    assert not any(stage.startswith("lean.generate") for stage in project.ran())
    assert project.value("select line from lean_theorems where theorem = 'swap'") == 9

    project.run()
    assert project.ran() == {}


@pytest.mark.usefixtures("lean")
def test_bad_theorems_and_files_are_reported_and_the_rest_goes_on(project):
    broken = "theorem wrong : 1 = 2 := by rfl\ntheorem later : 2 = 2 := by sorry\n"
    project.write("proofs/Mixed.lean", broken + SWAP + "theorm lost : 1 = 1 := rfl\n")
    project.write("proofs/Crash.lean", "#eval (IO.Process.exit 7 : IO Unit)\n")
    project.write("proofs/Import.lean", "import Absent\n")
    project.write("proofs/.lake/Hidden.lean", GROW)
    assert "The left-hand side 1 is not" in project.run(status=2).err
    assert project.rows("select theorem, status from lean_theorems order by line") == [
        ("wrong", "error"),
        ("later", "sorry"),
        ("swap", "ok"),
    ]
    assert project.rows("select distinct theorem from lean_steps") == [("swap",)]
    assert translated(project) == {"swap"}
    assert project.rows("select file, warning from input_problems order by all") == [
        ("proofs/Crash.lean", False),
        ("proofs/Import.lean", False),
        *[("proofs/Mixed.lean", True)] * 3,
    ]
    project.run(status=2)
    assert [stage for stage in project.ran() if "extract" in stage] == [
        "lean.extract proofs/Crash.lean"
    ]


@pytest.mark.usefixtures("lean")
def test_with_no_source_the_samples_are_translated_and_judged(project, server):
    def script(body):
        if body["model"] != "judging":
            return "This is clear."
        return "Verdict: insufficient" if "Goals before" in prompt_of(body) else "Verdict: partly"

    server.script = script
    project.config["models.j"] = endpoint(server, "judging")
    project.config["lean.mine"] = {"models": ["a"], "judge": "j", "limit": 2}
    project.run()
    rows = project.rows("select file, status from informal_proofs")
    assert [(file.partition("/")[0], status) for file, status in rows] == [("samples", "ok")] * 2
    steps = project.value("select count(*) from step_explanations")
    assert project.rows("""
        select labeller, category, steps from step_error_categories where steps > 0 order by all
    """) == [("judge", "insufficient", steps)]
    for table in ("step_error_categories", "tactic_faults"):
        assert project.rows(f"""
            select distinct steps, share, coverage from {table}
            where labeller = 'mechanical' and category = 'correct'
        """) == [(None, None, "none")]
    found = project.rows("select categories from step_labels where labeller = 'mechanical'")
    assert found == [([],)] * steps
    page = project.call("report", "--output", "-").out
    assert "mechanical%3A+untranslated" in page and "judge%3A+correct" in page
    assert "mechanical%3A+correct" not in page and "mechanical: correct" not in page
    assert project.rows("select labeller, score from key_point_scores") == [("judge", 0.5)] * 2
    assert project.rows("select distinct written_by from key_points") == [("model",)]

    before = translated(project)
    server.script = lambda body: "Verdict: correct"
    project.config["lean.mine"] |= {"limit": 1, "seed": 3}
    err = project.run().err
    assert translated(project) == {"Arithmetic.no_largest_number"} != before
    assert "3 of 3 verdicts on key points cannot be read" in err
    assert "One of them: Verdict: correct" in err
    assert "verdicts on steps" not in err


def test_traces_need_no_lean_and_a_larger_limit_keeps_the_smaller(project, tmp_path, monkeypatch):
    monkeypatch.setenv("PROOFMILL_HOME", str(tmp_path / "home"))
    project.write("proofs/train.json", trace(*"abcde"))
    project.write("proofs/misnamed.lean", trace(*"ef"))
    project.write("proofs/lakefile.lean", "import Lake\n")
    project.config["lean.mine"]["limit"] = 2
    assert "is given twice" in project.run().err
    few = translated(project)
    project.config["lean.mine"]["limit"] = 4
    project.run()
    assert len(few) == 2
    assert few < translated(project)
    assert not any("extract" in stage for stage in project.ran())
    assert not (tmp_path / "home" / "tools").exists()
