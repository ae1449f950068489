"""Turns the output of `Extractor.lean` into theorems, with their text and trees of steps."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from pydantic import BaseModel

from proofmill.errors import Problem
from proofmill.studies.lean.extract.source_text import ELLIPSIS, Source, Span
from proofmill.studies.lean.proofs import NO_GOALS, Premise, Step, Theorem
from proofmill.studies.lean.translate.goals import gist

_MAX_BODY = 400
# Lean numbers its unknowns with counters that run through the whole file.
_COUNTED = re.compile(r"(\?[mu]\.|\?_uniq\.|\b_uniq\.|\b_[fm]var\.)\d+")
_LEMMA = re.compile(r"lemma\s+([^\s:({\[]+)")


class _TracedGoal(BaseModel):
    id: str
    text: str


class _TracedStep(BaseModel):
    span: Span
    holes: list[Span]
    kind: str
    depth: int
    focuses: bool
    before: list[_TracedGoal]
    after: list[_TracedGoal]
    premises: list[str]


class _Declaration(BaseModel):
    name: str | None
    span: Span
    head: Span
    doc: Span | None = None
    signature: str | None = None
    definitions: list[str] = []
    has_sorry: bool = False
    steps: list[_TracedStep] = []


class _Message(BaseModel):
    position: int
    is_error: bool
    text: str


_Assigned = list[tuple[_Declaration, list[_Message]]]


class _Command(BaseModel):
    start: int
    theorems: list[_Declaration]
    messages: list[_Message]


class _Constant(BaseModel):
    name: str
    is_fact: bool
    signature: str
    body: str | None
    doc: str | None
    module: str

    def premise(self) -> Premise:
        statement = f"{self.name} {self.signature.strip()}"
        if self.body and len(self.body) <= _MAX_BODY:
            statement += f" {self.body}"
        doc = self.doc.strip() if self.doc else None
        return Premise(name=self.name, statement=statement, doc=doc, module=self.module)


class _Trace(BaseModel):
    """All that the extractor saw in one file. Positions in it are byte offsets."""

    commands: list[_Command]
    constants: dict[str, _Constant]

    def premises(self, names: Iterable[str], *, facts: bool) -> tuple[Premise, ...]:
        known = (self.constants[name] for name in dict.fromkeys(names) if name in self.constants)
        return tuple(constant.premise() for constant in known if facts or not constant.is_fact)


class _Renumbering:
    """Numbers one theorem's unknowns from 1, so that the rest of the file cannot change them."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}

    def __call__(self, text: str) -> str:
        return _COUNTED.sub(self._replace, text)

    def _replace(self, match: re.Match[str]) -> str:
        return f"{match[1]}{self._numbers.setdefault(match[0], len(self._numbers) + 1)}"


def read_trace(output: str, file: str, source: str) -> tuple[list[Theorem], list[Problem]]:
    """The theorems of `file`, and a warning for each error that belongs to none of them."""
    trace = _Trace.model_validate_json(output)
    text = Source(source)
    theorems = []
    seen: Counter[str] = Counter()
    assigned, unassigned = _assign_messages(trace.commands, text)
    for declaration, messages in assigned:
        theorem = _theorem(declaration, messages, trace, text, file)
        seen[theorem.name] += 1
        if (count := seen[theorem.name]) > 1:
            theorem = theorem.model_copy(update={"name": f"{theorem.name}#{count}"})
        theorems.append(theorem)
    lead = "Lean cannot read or check this, so any theorem in it is left out"
    return theorems, [
        Problem(file, f"line {text.line(each.position)}", f"{lead}: {gist(each.text)}", True)
        for each in sorted(unassigned, key=lambda message: message.position)
        if each.is_error
    ]


def _assign_messages(
    commands: Sequence[_Command], text: Source
) -> tuple[_Assigned, list[_Message]]:
    """Each declaration with the messages that are about it, and the messages that are left."""
    assigned: _Assigned = []
    previous: _Assigned = []
    unassigned = []
    for command in commands:
        current: _Assigned = [(declaration, []) for declaration in command.theorems]
        for message in command.messages:
            at, about = message.position, []
            if at >= command.start:
                about = [pair for pair in current if _holds(pair[0].span, at)] or current
            elif previous and text.column(at) > text.indent(previous[-1][0].span[0]):
                # Indented text that Lean skipped is the unreadable end of the proof above it.
                about = previous[-1:]
            elif lemma := _unknown_lemma(text, (at, command.start)):
                about = [(lemma, [])]
                assigned += about
            for _, messages in about:
                messages.append(message)
            if not about:
                unassigned.append(message)
        assigned += current
        previous = current
    return assigned, unassigned


def _holds(span: Span, position: int) -> bool:
    return span[0] <= position <= span[1]


def _unknown_lemma(text: Source, skipped: Span) -> _Declaration | None:
    """A `lemma` in text that Lean skipped. Core Lean lacks the keyword, but it is reported."""
    written = text.text(*skipped).rstrip()
    if not (match := _LEMMA.match(written)):
        return None
    start = skipped[0]
    span, head = ((start, start + len(part.encode())) for part in (written, written.split(":=")[0]))
    return _Declaration(name=match[1], span=span, head=head)


def _theorem(
    declaration: _Declaration, messages: list[_Message], trace: _Trace, text: Source, file: str
) -> Theorem:
    start, stop = declaration.span
    doc = None
    if declaration.doc:
        doc = text.text(*declaration.doc).removeprefix("/--").removesuffix("-/").strip()
        start = stop - len(text.data[declaration.doc[1] : stop].lstrip())
    source = text.excerpt((start, stop))
    statement = text.excerpt(declaration.head).rstrip()
    if declaration.signature:
        opening = f"theorem {declaration.name}" if declaration.name else "example"
        statement = f"{opening} {declaration.signature.strip()}"
    renumber = _Renumbering()
    errors = [message for message in messages if message.is_error]
    complaint = "\n\n".join(dict.fromkeys(message.text.strip() for message in errors or messages))
    complaint = complaint or ("declaration uses `sorry`" if declaration.has_sorry else "")
    return Theorem(
        file=file,
        name=declaration.name or f"example_{hashlib.sha256(source.encode()).hexdigest()[:8]}",
        status="error" if errors else "sorry" if complaint else "ok",
        message=renumber(complaint) or None,
        statement=statement,
        source=source,
        doc=doc,
        definitions=trace.premises(declaration.definitions, facts=False),
        steps=tuple(
            Step(
                step=number,
                parent_step=parent,
                tactic=text.excerpt(step.span, _holes(step, declaration.steps, text)),
                kind=step.kind,
                goals_before=renumber(_goals(step.before)),
                goals_after=renumber(_goals(step.after)),
                premises=trace.premises(step.premises, facts=True),
                line=text.line(step.span[0]),
                column=text.column(step.span[0]),
            )
            for number, (step, parent) in enumerate(_with_parents(declaration.steps), start=1)
        ),
        line=text.line(start),
    )


def _holes(step: _TracedStep, steps: Sequence[_TracedStep], text: Source) -> list[Span]:
    """The spans to elide from a step. A proof by equations keeps the patterns of its cases."""
    if text.excerpt(step.span, step.holes) != ELLIPSIS:
        return step.holes
    cases = (s for s in steps if s.depth == step.depth + 1 and _holds(step.span, s.span[0]))
    return [hole for case in cases for hole in case.holes]


def _goals(goals: Sequence[_TracedGoal]) -> str:
    return "\n\n".join(goal.text for goal in goals) or NO_GOALS


def _with_parents(steps: Sequence[_TracedStep]) -> Iterator[tuple[_TracedStep, int | None]]:
    """Each step with the number of its parent.

    That is the step that it is written in or, for a `·`, the step that made its goal.
    """
    path: list[int] = []
    makers: dict[tuple[int | None, str], int] = {}
    for number, step in enumerate(steps, start=1):
        del path[step.depth :]
        around = path[-1] if path else None
        path.append(number)
        if step.focuses:
            goal = step.before[0].id if step.before else ""
            yield step, makers.get((around, goal), around)
        else:
            for made in {goal.id for goal in step.after} - {goal.id for goal in step.before}:
                makers[around, made] = number
            yield step, around
