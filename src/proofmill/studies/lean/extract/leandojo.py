"""Reads the theorems of a LeanDojo trace. It needs no Lean.

A trace is a JSON array, or JSON Lines, of records with `full_name` and `traced_tactics`. It holds
less than Lean gives:

- Premises have a name and a module, but no statement or docstring.
- Without `theorem_statement`, the statement is rebuilt from the first goal. For a proof term with a
  `by` inside, that is the inner goal, and not the theorem.
- The tree of steps is recovered from the text: a tactic is a child of the earlier one in which it
  is written.
- There are no definitions, dependencies or module docs, and `rests_on_sorry` is null.
- Nothing records what a step used, so its prompt prefers the hypotheses that the tactic names.
- A record without tactics gets the status `error`, since there is nothing to translate.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from proofmill.errors import Problem
from proofmill.reading.json_items import ItemProblem, json_items, looks_like_json
from proofmill.reading.sources import SourceFile
from proofmill.reading.text import read_source
from proofmill.reading.validation import first_invalid_key
from proofmill.reading.wrapping import unwrapped
from proofmill.studies.lean.proofs import NO_GOALS, Premise, Step, Theorem

_NO_TACTICS = "The trace holds no tactics for it, as happens when the proof is a term."
_BLOCK_START = re.compile(r"(?:\bby\b|=>|·|^\.|\n|(?<!<);)\s*")
_TACTIC_END = re.compile(r"[ \t]*(?:[\n;,)⟩\]}|]|--|\Z)")
_ELIDED_RUN = re.compile(r"…(?:[\s;]++…)+")
_KEYWORD = re.compile(r"[\w'!?]+|\S")
_UNFINISHED = re.compile(r"\b(?:sorry|admit)\b")


class _UsedPremise(BaseModel):
    full_name: str
    def_path: str = ""


class _Tactic(BaseModel):
    tactic: str = Field(pattern=r"\S")
    annotated_tactic: tuple[str, list[_UsedPremise]] | None = None
    state_before: str
    state_after: str


class _Record(BaseModel):
    full_name: str = Field(min_length=1)
    file_path: str | None = None
    theorem_statement: str | None = None
    start: tuple[int, int] | None = None
    traced_tactics: list[_Tactic] | None


@dataclass
class _NestedTactic:
    """A tactic with its parent, and the spans of its text that other tactics take up.

    A trace lists a tactic with its whole text, and then each tactic that is written inside it.
    """

    number: int
    traced: _Tactic
    parent: int | None = None
    inner: list[tuple[int, int]] = field(default_factory=list)

    def adopt(self, tactic: str) -> bool:
        """Claim the next place in this node's text where `tactic` is written as a whole."""
        text = self.traced.tactic
        for opening in _BLOCK_START.finditer(text, self.inner[-1][1] if self.inner else 0):
            start, end = opening.end(), opening.end() + len(tactic)
            if text.startswith(tactic, start) and _TACTIC_END.match(text, end):
                self.inner.append((start, end))
                return True
        return False

    def own_spans(self) -> Iterator[tuple[int, int]]:
        """The spans of the text that belong to no inner tactic."""
        edges = [0, *(edge for span in self.inner for edge in span), len(self.traced.tactic)]
        return zip(edges[::2], edges[1::2], strict=True)


def read_leandojo(file: SourceFile) -> tuple[list[Theorem], list[Problem]]:
    """The theorems of a trace file, and a problem for each record that gave none."""
    text, problems = read_source(file)
    text = unwrapped(text)
    if not looks_like_json(text) or '"traced_tactics"' not in text:
        message = "is skipped, being neither a .lean file nor JSON with `traced_tactics`."
        return [], [*problems, Problem(file.name, "", message, warning=True)]
    theorems = []
    for place, item in json_items(text):
        if isinstance(item, ItemProblem):
            problems.append(Problem(file.name, place, item.message))
            continue
        try:
            theorems.append(_theorem(_Record.model_validate(item), file.name))
        except ValidationError as error:
            invalid = first_invalid_key(error, _Record, "JSON")
            message = f"`{invalid.path}`: {invalid.message} The record is left out."
            problems.append(Problem(file.name, place, message))
    return theorems, problems


def _theorem(record: _Record, trace_name: str) -> Theorem:
    nodes = _nest(record.traced_tactics or [])
    statement = (record.theorem_statement or "").strip().removesuffix(" by").removesuffix(":=")
    if not statement and nodes:
        statement = _statement(record.full_name, nodes[0].traced.state_before)
    statement = statement.rstrip()
    proof = "".join(f"\n  {node.traced.tactic}" for node in nodes if node.parent is None)
    outcome: dict[str, Any] = {"steps": tuple(map(_step, nodes))}
    if not nodes:
        outcome = {"status": "error", "message": _NO_TACTICS}
    elif not statement:
        outcome = {"status": "error", "message": "The trace holds no statement and no first goal."}
    elif _UNFINISHED.search(re.sub("--.*", "", proof)):
        outcome = {"status": "sorry", "message": "The proof uses `sorry`."}
    return Theorem(
        file=record.file_path or trace_name,
        name=record.full_name,
        statement=statement,
        source=f"{statement} := by{proof}" if nodes else statement,
        line=record.start[0] if record.start and 0 < record.start[0] < 2**31 else None,
        **outcome,
    )


def _nest(tactics: list[_Tactic]) -> list[_NestedTactic]:
    nodes: list[_NestedTactic] = []
    around: list[_NestedTactic] = []
    for number, traced in enumerate(tactics, 1):
        # A tactic that starts where another ended follows it, even if its text occurs inside.
        while around and (
            traced.state_before == around[-1].traced.state_after
            or not around[-1].adopt(traced.tactic)
        ):
            around.pop()
        nodes.append(_NestedTactic(number, traced, around[-1].number if around else None))
        around.append(nodes[-1])
    return nodes


def _step(node: _NestedTactic) -> Step:
    traced = node.traced
    text = "…".join(traced.tactic[start:end] for start, end in node.own_spans())
    return Step(
        step=node.number,
        parent_step=node.parent,
        tactic=_ELIDED_RUN.sub("…", text).strip(),
        kind="·" if text.startswith(".") else _KEYWORD.findall(text)[0],
        goals_before=traced.state_before,
        goals_after=traced.state_after.strip() or NO_GOALS,
        premises=tuple(dict.fromkeys(_premises(node))),
    )


def _premises(node: _NestedTactic) -> Iterator[Premise]:
    """The premises that the step's own text names. `<a>` marks each, in the order of the list."""
    marked, used = node.traced.annotated_tactic or ("", [])
    pieces = marked.replace("</a>", "").split("<a>")
    is_aligned = len(pieces) == len(used) + 1 and "".join(pieces) == node.traced.tactic
    offset = 0
    for index, each in enumerate(used):
        offset += len(pieces[index]) if is_aligned else 0
        if not is_aligned or any(start <= offset < end for start, end in node.own_spans()):
            yield Premise(name=each.full_name, module=_module(each.def_path))


def _module(path: str) -> str | None:
    within = re.sub(r"^(?:\.lake/packages|lake-packages)/[^/]+/(?:src/lean/)?", "", path)
    return within.removesuffix(".lean").replace("/", ".") or None


def _statement(name: str, state: str) -> str:
    """The first goal as a declaration, its hypotheses turned back into binders."""
    binders: list[str] = []
    for entry in re.split(r"\n(?!\s)", state.strip().partition("\n\n")[0]):
        line = " ".join(entry.split())
        if line.startswith("⊢"):
            return " ".join(["theorem", name, *binders, ":" + line.removeprefix("⊢")])
        if line.startswith("inst✝"):
            binders.append(f"[{line.partition(' : ')[2]}]")
        elif not line.startswith("case "):
            binders.append(f"({line})")
    return ""
