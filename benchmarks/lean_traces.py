"""A Lean workspace of made-up LeanDojo traces, which need no Lean."""

from collections.abc import Sequence
from pathlib import Path

from benchmarks.arena import Arena
from benchmarks.measuring import InvalidRunError, Usage
from benchmarks.script import MODEL
from benchmarks.workload import CONCURRENCY, write_lines
from tests.support.project import Project

_STEPS = 3
_REQUESTS = 2 * _STEPS + 2  # Each step is explained and judged; then the statement and the proof.
_JUDGED_CORRECT = """
    select count(*) as steps from step_labels where labeller = 'judge' and categories = ['correct']
"""


def run_traces(
    arena: Arena, folder: Path, *, files: Sequence[int], theorems: int, held: int = 0
) -> Usage:
    """A checked run that adds the numbered files to a folder, which already has `held` others."""
    model = {"base_url": arena.endpoint.url, "model": MODEL, "concurrency": CONCURRENCY}
    study = {"source": "*.jsonl", "models": [MODEL], "methods": ["stepwise"], "judge": MODEL}
    project = Project(folder, {f"models.{MODEL}": model, "lean.bench": study})
    for file in files:
        numbers = range(file * theorems, (file + 1) * theorems)
        write_lines(folder / f"trace{file}.jsonl", (_theorem(file, n) for n in numbers))
    usage, tally = arena.run_project(project)
    if tally.requests != (due := len(files) * theorems * _REQUESTS):
        raise InvalidRunError(f"Proofmill sent {tally.requests} requests, not {due}.")
    [judged] = arena.proofmill.sql(folder, _JUDGED_CORRECT)
    if judged["steps"] != (steps := (held + len(files)) * theorems * _STEPS):
        raise InvalidRunError(f"Proofmill counted {judged['steps']} correct steps, not {steps}.")
    return usage


def _theorem(file: int, n: int) -> dict[str, object]:
    """Its number is in every goal, so that no two theorems share a request."""
    claim = f"a ≤ b → a + {n} ≤ {n} + b"
    states = [
        f"a b : ℕ\n⊢ {claim}",
        f"a b : ℕ\nh : a ≤ b\n⊢ a + {n} ≤ {n} + b",
        f"a b : ℕ\nh : a ≤ b\n⊢ a + {n} ≤ b + {n}",
        "no goals",
    ]
    tactics = ["intro h", f"rw [Nat.add_comm {n} b]", f"exact Nat.add_le_add_right h {n}"]
    return {
        "full_name": f"shift_{n}",
        "file_path": f"Shifts{file}.lean",
        "theorem_statement": f"theorem shift_{n} (a b : ℕ) : {claim}",
        "traced_tactics": [
            {"tactic": tactic, "state_before": states[step], "state_after": states[step + 1]}
            for step, tactic in enumerate(tactics)
        ],
    }
