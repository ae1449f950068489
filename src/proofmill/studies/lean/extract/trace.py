"""Turns the output of `Extractor.lean` into declarations, with their text and trees of steps.

A proof inside a definition or an instance is named after its field, as in `shift.rises`. Any other
`by` that proves something there is `NAME.proof`. An example is named `example_` and a hash of its
text, and a name's second use in a file gets `#2`. A generated declaration, such as an `alias` or
the twin from `@[to_additive]`, has no row.

A statement is given as written, unless it leaves out an assumption such as a section's `variable`.
Then Lean prints it, with `⋯` for any proof in it. Lean's printing may drop a type, so that
`(1 : G)` appears as `1`.

The steps that prove a `have`, or make up a branch, are its children. A proof term is one step, and
so is each line of a `calc`. The steps of any `by` inside them are their children. A `conv` block is
one step.

Only tactics that were written and took effect count, so neither the inside of a macro nor an
attempt that `first` or `try` rolled back is a step. Combinators such as `<;>` and `repeat` are not
steps either. A tactic that they run several times is one step, with the goals of all its runs.

A step's premises are the ones that it names, apart from theorems of its own `mutual` block or
`where` clause. Its part of the proof term also shows which hypotheses it used, and which lemmas
`simp`, `grind` or `omega` found. A lemma that holds by `rfl` may leave no mark there.
"""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Literal

from pydantic import BaseModel

from proofmill.errors import Problem
from proofmill.studies.lean.extract.outline import Outline, Use
from proofmill.studies.lean.extract.source_text import ELLIPSIS, Source, Span
from proofmill.studies.lean.proofs import NO_GOALS, Premise, Step, Theorem
from proofmill.studies.lean.translate.goals import gist

_MAX_BODY = 400
_MAX_DEFINITIONS = 12
# Lean numbers its unknowns with counters that run through the whole file.
_COUNTED = re.compile(r"(\?[mu]\.|\?_uniq\.|\b_uniq\.|\b_[fm]var\.)\d+")
_KINDS: dict[str, Literal["theorem", "axiom"]] = {"theorem": "theorem", "axiom": "axiom"}
_LEMMA = re.compile(r"lemma\s+([^\s:({\[]+)")


class _TracedGoal(BaseModel):
    id: str
    text: str
    numbers: list[str]
    constants: list[str]


class _TracedStep(BaseModel):
    span: Span
    holes: list[Span]
    kind: str
    depth: int
    focuses: bool
    before: list[_TracedGoal]
    after: list[_TracedGoal]
    premises: list[str]
    found: list[str]
    hypotheses: list[str]


class _Declaration(BaseModel):
    name: str | None
    keyword: str = "theorem"
    inner: bool = False
    span: Span
    head: Span
    doc: Span | None = None
    signature: str | None = None
    definitions: list[str] = []
    has_sorry: bool = False
    stated: list[str] = []
    proved: list[str] = []
    rests_on_sorry: bool | None = None
    axioms: list[str] = []
    steps: list[_TracedStep] = []


class _Message(BaseModel):
    position: int
    is_error: bool
    text: str


_Assigned = list[tuple[_Declaration, list[_Message]]]


class _Command(BaseModel):
    start: int
    doc: Span | None
    declarations: list[_Declaration]
    messages: list[_Message]


class _Constant(BaseModel):
    name: str
    is_fact: bool
    signature: str
    body: str | None
    doc: str | None
    module: str
    own: bool
    parts: list[str]

    def premise(self) -> Premise:
        statement = f"{self.name} {self.signature.strip()}"
        if self.body and len(self.body) <= _MAX_BODY:
            statement += f" {self.body}"
        doc = self.doc.strip() if self.doc else None
        return Premise(
            name=self.name, statement=statement, doc=doc, module=self.module, own=self.own
        )


class _Trace(BaseModel):
    """All that the extractor saw in one file. Positions in it are byte offsets."""

    module: str
    commands: list[_Command]
    constants: dict[str, _Constant]
    origins: dict[str, tuple[str, str]]
    """For each constant that is used, the module and name of the declaration that made it."""
    others: dict[str, list[str]]

    def premises(self, names: Iterable[str], *, facts: bool) -> tuple[Premise, ...]:
        known = (self.constants[name] for name in dict.fromkeys(names) if name in self.constants)
        return tuple(constant.premise() for constant in known if facts or not constant.is_fact)

    def definitions_under(self, names: Iterable[str]) -> Iterator[Premise]:
        """The definitions among `names`, then those that they are made of, and so on."""
        pending = list(dict.fromkeys(names))
        for name in pending:
            if (constant := self.constants.get(name)) and not constant.is_fact:
                yield constant.premise()
                pending += [part for part in constant.parts if part not in pending]

    def uses(self, stated: Iterable[str], proved: Iterable[str] = ()) -> tuple[Use, ...]:
        in_statement = {self.origins[name]: True for name in stated}
        for name in proved:
            in_statement.setdefault(self.origins[name], False)
        return tuple(Use(*origin, flag) for origin, flag in in_statement.items())


class _Renumbering:
    """Numbers one theorem's unknowns from 1, so that the rest of the file cannot change them."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}

    def __call__(self, text: str) -> str:
        return _COUNTED.sub(self._replace, text)

    def _replace(self, match: re.Match[str]) -> str:
        return f"{match[1]}{self._numbers.setdefault(match[0], len(self._numbers) + 1)}"


def read_trace(output: str, file: str, source: str) -> tuple[list[Theorem], Outline, list[Problem]]:
    """The theorems of `file`, its outline, and a warning for each error that is in no theorem."""
    trace = _Trace.model_validate_json(output)
    text = Source(source)
    assigned, unassigned = _assign_messages(trace.commands, text)
    names = _unique_names([declaration for declaration, _ in assigned], text)
    declared, uses = [], {}
    for name, (declaration, messages) in zip(names, assigned, strict=True):
        found = trace.uses(declaration.stated, declaration.proved)
        uses[name] = tuple(use for use in found if (use.module, use.name) != (trace.module, name))
        used = tuple(dict.fromkeys(use.name for use in uses[name]))
        theorem = _theorem(declaration, messages, trace, text, file)
        declared.append(theorem.model_copy(update={"name": name, "uses": used}))
    docs = (command.doc for command in trace.commands if command.doc)
    outline = Outline(
        module=trace.module,
        definitions=tuple(each for each in declared if each.kind != "theorem"),
        docs=tuple((text.line(span[0]), _comment(text, span)) for span in docs),
        uses=uses,
        others={name: trace.uses(parts) for name, parts in trace.others.items()},
    )
    lead = "Lean cannot read or check this, so any theorem in it is left out"
    problems = [
        Problem(file, f"line {text.line(each.position)}", f"{lead}: {gist(each.text)}", True)
        for each in sorted(unassigned, key=lambda message: message.position)
        if each.is_error
    ]
    return [each for each in declared if each.kind == "theorem"], outline, problems


def _unique_names(declarations: Sequence[_Declaration], text: Source) -> list[str]:
    """A name's second use gets `#2`. A made-up name gives way to one that Lean knows."""
    names: dict[int, str] = {}
    seen: Counter[str] = Counter()
    for place, declaration in sorted(enumerate(declarations), key=lambda pair: pair[1].inner):
        source = text.excerpt(_without_doc(declaration, text))
        stem = "example" if declaration.keyword == "theorem" else declaration.keyword
        name = declaration.name or f"{stem}_{hashlib.sha256(source.encode()).hexdigest()[:8]}"
        seen[name] += 1
        names[place] = name if seen[name] == 1 else f"{name}#{seen[name]}"
    return [names[place] for place in sorted(names)]


def _comment(text: Source, span: Span) -> str:
    return text.text(span[0] + len("/--"), span[1]).removesuffix("-/").strip()


def _without_doc(declaration: _Declaration, text: Source) -> Span:
    start, stop = declaration.span
    if declaration.doc:
        start = stop - len(text.data[declaration.doc[1] : stop].lstrip())
    return start, stop


def _assign_messages(
    commands: Sequence[_Command], text: Source
) -> tuple[_Assigned, list[_Message]]:
    """Each declaration with the messages that are about it, and those about no theorem."""
    assigned: _Assigned = []
    previous: _Assigned = []
    unassigned = []
    for command in commands:
        current: _Assigned = [(declaration, []) for declaration in command.declarations]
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
            if all(declaration.keyword != "theorem" for declaration, _ in about):
                unassigned.append(message)
        assigned += current
        previous = [pair for pair in current if not pair[0].inner]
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
    span = _without_doc(declaration, text)
    statement = text.excerpt(declaration.head).rstrip()
    if declaration.signature:
        opening = f"{declaration.keyword} {declaration.name}" if declaration.name else "example"
        statement = f"{opening} {declaration.signature.strip()}"
    renumber = _Renumbering()
    errors = [message for message in messages if message.is_error]
    complaint = "\n\n".join(dict.fromkeys(message.text.strip() for message in errors or messages))
    complaint = complaint or ("declaration uses `sorry`" if declaration.has_sorry else "")
    return Theorem(
        file=file,
        name=declaration.name or "",
        kind=_KINDS.get(declaration.keyword, "definition"),
        status="error" if errors else "sorry" if complaint else "ok",
        message=renumber(complaint) or None,
        statement=statement,
        source=text.excerpt(span),
        doc=_comment(text, declaration.doc) if declaration.doc else None,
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
                found=_found(step, trace),
                hypotheses=tuple(dict.fromkeys(step.hypotheses)),
                definitions=_definitions(step, trace),
                number_types=tuple(
                    dict.fromkeys(
                        each for goal in step.before + step.after for each in goal.numbers
                    )
                ),
                line=text.line(step.span[0]),
                column=text.column(step.span[0]),
            )
            for number, (step, parent) in enumerate(_with_parents(declaration.steps), start=1)
        ),
        rests_on_sorry=True if complaint else declaration.rests_on_sorry,
        axioms=tuple(sorted(declaration.axioms)),
        line=text.line(span[0]),
    )


def _found(step: _TracedStep, trace: _Trace) -> tuple[Premise, ...]:
    found = trace.premises((name for name in step.found if name not in step.premises), facts=True)
    return tuple(sorted(found, key=lambda premise: not premise.own))


def _definitions(step: _TracedStep, trace: _Trace) -> tuple[Premise, ...]:
    """The nearest few only, since in a large project a goal can rest on hundreds."""
    names = (name for goal in step.before + step.after for name in goal.constants)
    return tuple(islice(trace.definitions_under(names), _MAX_DEFINITIONS))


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
