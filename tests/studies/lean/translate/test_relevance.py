"""From a Lean file to the prompts that reach a model."""

import re

import pytest

from tests.support.model_server import prompt_of
from tests.support.project import Project, endpoint

IDLE = " ".join(f"(idle{n} : y ≠ {' + '.join(['1000000'] * 20)} + {n})" for n in range(30))
SUM = " + ".join(f"w * {n}" for n in range(100, 150))
SOURCE = f"""\
def Within (r x : Nat) := x ≤ r
def Near (x : Nat) := Within 5 x
theorem crowded (x y : Nat) (first : x < 2) {IDLE} : x < y + 3 := by omega
theorem wide (w : Nat) : {SUM} + (w - w) = {SUM} := by rw [Nat.sub_self, Nat.add_zero]
theorem unfolds (x : Nat) (near : Near x) : x ≤ 5 := by exact near
theorem searched (l : List Nat) : l.reverse.length = l.length := by simp
theorem ground (l : List Nat) : (l ++ l).length = l.length + l.length := by grind
theorem signed : (2 : Int) - 7 < 0 := by decide
"""


@pytest.mark.slow
def test_each_step_is_shown_what_it_needs(tmp_path, server, prefect_api, lean):
    server.script = lambda body: "So it is."
    config = {"models.a": endpoint(server), "lean.mine": {"source": "A.lean", "models": ["a"]}}
    project = Project(tmp_path, config)
    project.write("A.lean", SOURCE)
    project.run()

    prompts = map(prompt_of, server.requests)
    shown = {step[1]: each for each in prompts if (step := re.search(r"^Step: (\w+)", each, re.M))}
    assert re.search(r"more\]\nx y : Nat\nfirst : x < 2\n", shown["omega"])
    assert "Uses:" not in shown["omega"]
    assert "w * 149 + (w - w)" in shown["rw"]
    assert re.findall(r"^Definition: (\w+)", shown["exact"], re.M) == ["Near", "Within"]
    assert re.findall(r"^Uses: (\S+)", shown["simp"], re.M) == ["List.length_reverse"]
    assert "Uses: List.length_append" in shown["grind"]
    assert "Number type: 2 - 7 : Int" in shown["decide"]
