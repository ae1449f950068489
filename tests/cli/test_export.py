import json

import pytest

from tests.support.model_server import prompt_of
from tests.support.project import Project, endpoint

SWAP = """\
theorem swap (p q : Prop) (h : p ∧ q) : q ∧ p := by
  constructor
  exact h.2
  exact h.1"""
REPLY = "Clear\u2028and\x9b ≤."


@pytest.mark.slow
def test_pairs_hold_what_was_translated_well_at_both_levels(tmp_path, server, prefect_api):
    def script(body):
        prompt = prompt_of(body)
        return "" if "Step: exact h.1" in prompt or "theorem lost" in prompt else REPLY

    server.script = script
    experiment = {"source": "A.lean", "models": ["a"], "methods": ["stepwise", "direct"]}
    project = Project(tmp_path, {"models.a": endpoint(server), "lean.own": experiment})
    project.write("A.lean", f"{SWAP}\n\ntheorem lost : True := trivial\n")
    project.run()

    printed = project.call("export", "pairs").out
    pairs = [json.loads(line) for line in printed.splitlines()]

    assert [(pair["level"], pair["method"], pair["formal"]) for pair in pairs] == [
        ("theorem", "direct", SWAP),
        ("step", "stepwise", "trivial"),
        ("theorem", "stepwise", SWAP),
        ("step", "stepwise", "constructor"),
        ("step", "stepwise", "exact h.2"),
    ]
    assert {(pair["experiment"], pair["model"], pair["repeat"]) for pair in pairs} == {
        ("own", "a", 1)
    }
    assert pairs[2]["informal"] == pairs[2]["informal_statement"] == REPLY
    assert pairs[3]["goals_before"].endswith("⊢ q ∧ p")
    assert "\x9b" not in printed and "≤" in printed
    assert project.value("select count(*) from step_explanations where method = 'direct'") == 0

    saved = project.call("export", "pairs", "--output", "out/pairs.jsonl")
    assert (saved.out, saved.err) == ("", "Wrote 5 pairs to out/pairs.jsonl.\n")
    assert (tmp_path / "out/pairs.jsonl").read_text(encoding="utf-8") == printed
    assert project.call("export", "pairs", "--output", "out").status == 2

    server.requests.clear()
    assert project.call("informalize", "A.lean").status == 0
    assert server.requests == []


@pytest.mark.parametrize(
    ("what", "message"), [("pair", "Did you mean 'pairs'?"), ("pairs", "There are no pairs yet")]
)
def test_with_nothing_to_export_the_old_file_is_kept(tmp_path, what, message):
    project = Project(tmp_path)
    old = project.write("pairs.jsonl", "kept")
    finished = project.call("export", what, "--output", "pairs.jsonl")

    assert (finished.status, old.read_text()) == (2, "kept")
    assert message in finished.err
