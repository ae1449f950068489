"""Fills the examples of the core library with the states that Lean gives for them.

To add an example, write its explanation in `core.toml` and its proof at the same rank in
`library_states.lean`. Then run `python -m tests.support.library_states`.
"""

import asyncio
import json
import tomllib
from pathlib import Path

from proofmill.progress import Reporter
from proofmill.reading.sources import SourceFile
from proofmill.studies.lean.extract import toolchain
from proofmill.studies.lean.extract.extraction import extract_file
from proofmill.studies.lean.translate.goals import described

ROOT = Path(__file__).parents[2]
CORE = ROOT / "src/proofmill/studies/lean/translate/library/core.toml"
STATES = ROOT / "tests/studies/lean/translate/library_states.lean"
MARK = "-- example"
HEADER = """\
# Examples and templates for Lean's own tactics. Explanations and templates are model-written.
# `tactic`, `before`, `after` and `premises` are what Lean gives for the tests' library_states.lean,
# and `python -m tests.support.library_states` fills them in.
"""


def marked_steps():
    """The outermost step on each line that follows a mark."""
    theorems = extract_file(SourceFile(STATES, STATES.name))
    assert {each.name: each.message for each in theorems if each.status != "ok"} == {}
    outermost = {step.line: step for theorem in theorems for step in reversed(theorem.steps)}
    lines = STATES.read_text("utf-8").splitlines()
    return [outermost[number + 1] for number, line in enumerate(lines, 1) if line.strip() == MARK]


def filled(entries, steps):
    examples = [(entry["kinds"], example) for entry in entries for example in entry["example"]]
    for (kinds, example), step in zip(examples, steps, strict=True):
        assert step.kind in kinds or kinds == ["*"], f"line {step.line}: {step.kind} for {kinds}"
        example.update(
            tactic=step.tactic,
            before=step.goals_before,
            after=step.goals_after,
            premises=[described(premise) for premise in step.premises],
        )
    return "\n".join([HEADER, *(table for entry in entries for table in _tables(entry))])


def refreshed():
    """The text that `core.toml` should have."""
    return filled(tomllib.loads(CORE.read_text("utf-8"))["tactic"], marked_steps())


def _tables(entry):
    yield _table("tactic", entry, ["kinds", "template", "closing_template"])
    for example in entry["example"]:
        keys = ["tactic", "before", "after", "premises", "explanation"]
        yield _table("tactic.example", example, keys)


def _table(name, values, keys):
    lines = (f"{key} = {_toml(values[key])}\n" for key in keys if values.get(key))
    return f"[[{name}]]\n{''.join(lines)}"


def _toml(value):
    if isinstance(value, str) and "\n" in value:
        return f"'''\n{value}'''"
    return json.dumps(value, ensure_ascii=False)


if __name__ == "__main__":
    asyncio.run(toolchain.prepare([SourceFile(STATES, STATES.name)], Reporter()))
    CORE.write_text(refreshed(), "utf-8")
