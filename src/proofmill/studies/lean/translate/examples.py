"""The library of worked examples and sentence templates, by kind of tactic.

A `[[tactic]]` entry has `kinds`, and a `template` or at least one example. The kind `"*"` stands
for all kinds without an entry, and a kind such as `simp?` falls back on `simp`. An optional
`closing_template` is used where the step proves its goal. An example may list `premises`, each as
`"name : statement"`.

For each kind, the first entry that has examples supplies them, and likewise for templates. Your
files come first, in the order of their names, and are used as they are in either language. Examples
that end as the step does, with or without a goal left, are preferred.
"""

import re
import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any, NamedTuple, Self, TypeVar

from pydantic import StringConstraints, ValidationError, model_validator

from proofmill.config.settings import OneOrMore, Settings
from proofmill.errors import Problem, UserError
from proofmill.reading.sources import SourceFile
from proofmill.reading.text import read_source
from proofmill.reading.validation import InvalidKey, first_invalid_key
from proofmill.studies.lean.translate.goals import StepView, view

BUILT_IN = Path(__file__).with_name("library")
JAPANESE = Path(__file__).with_name("japanese.toml")
FALLBACK = "*"
SHOTS = 2
_SIZE_LIMIT = 4_000_000

T = TypeVar("T")
_Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class _Example(Settings):
    """A `[[tactic.example]]` table."""

    tactic: _Text
    before: _Text
    after: str
    premises: tuple[_Text, ...] = ()
    explanation: _Text


class _Entry(Settings):
    """A `[[tactic]]` table."""

    kinds: OneOrMore[_Text]
    template: _Text | None = None
    closing_template: _Text | None = None
    example: tuple[_Example, ...] = ()

    @model_validator(mode="after")
    def _gives_something(self) -> Self:
        if not (self.template or self.closing_template or self.example):
            raise ValueError("give a template, or a [[tactic.example]]")
        return self


class Shot(NamedTuple):
    """A worked example: a step, and its explanation."""

    step: StepView
    explanation: str


class Library:
    """Worked examples and templates from several files.

    For each kind of tactic, the first file that has examples gives them, and likewise templates.
    If `JAPANESE` is among the files, its words replace those of the built-in entries.
    """

    def __init__(self, files: Iterable[SourceFile]) -> None:
        self._shots: dict[str, list[Shot]] = {}
        self._templates: dict[str, str] = {}
        self._closing_templates: dict[str, str] = {}
        self.warnings: list[Problem] = []
        entries: list[tuple[Path, _Entry]] = []
        words = None
        for file in files:
            text, warnings = read_source(file, _SIZE_LIMIT)
            self.warnings += warnings
            if file.path == JAPANESE:
                words = tomllib.loads(text)
            else:
                entries += ((file.path.parent, entry) for entry in _entries(file, text))
        for folder, entry in entries:
            self._add(_reworded(entry, words) if words and folder == BUILT_IN else entry)

    def shots(self, kind: str, *, closes: bool) -> list[Shot]:
        """The examples for a step. Those that close their goal or not, as it does, come last."""
        shots = _for_kind(self._shots, kind) or []
        return sorted(shots, key=lambda shot: shot.step.closes != closes)[:SHOTS][::-1]

    def template(self, kind: str, *, closes: bool) -> str:
        return _for_kind(self._closing_templates if closes else self._templates, kind) or ""

    def _add(self, entry: _Entry) -> None:
        shots = [
            Shot(view(each.tactic, each.before, each.after, each.premises), each.explanation)
            for each in entry.example
        ]
        for kind in entry.kinds:
            if shots:
                self._shots.setdefault(kind, shots)
            if entry.template:
                self._templates.setdefault(kind, entry.template)
            if closing := entry.closing_template or entry.template:
                self._closing_templates.setdefault(kind, closing)


def _reworded(entry: _Entry, words: Mapping[str, Any]) -> _Entry:
    own = words[entry.kinds[0]]
    pairs = zip(entry.example, own["explanations"], strict=True)
    return _Entry(
        kinds=entry.kinds,
        template=own["template"],
        closing_template=own.get("closing_template"),
        example=tuple(each.model_copy(update={"explanation": text}) for each, text in pairs),
    )


def _for_kind(table: Mapping[str, T], kind: str) -> T | None:
    """A variant, such as `simp?` or `cases'`, may borrow from its plain form."""
    return table.get(kind) or table.get(kind.rstrip("?!'")) or table.get(FALLBACK)


def _entries(file: SourceFile, text: str) -> list[_Entry]:
    try:
        document = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise UserError(
            f"{file.name}: {error}. Put Lean text between ''' and ''', and give each key once."
        ) from None
    except RecursionError:
        raise UserError(f"{file.name}: nested too deeply; flatten it.") from None
    if stray := next((key for key in document if key != "tactic"), None):
        raise UserError(f"{file.name}: unknown key '{stray}'. Begin each entry with [[tactic]].")
    tables = document.get("tactic")
    if not isinstance(tables, list):
        raise UserError(f"{file.name}: it has no entry. Begin each one with [[tactic]].")

    entries = []
    for index, table in enumerate(tables):
        try:
            entries.append(_Entry.model_validate(table))
        except ValidationError as error:
            invalid = first_invalid_key(error, _Entry, "TOML")
            raise UserError(f"{file.name}, {_place(text, index)}{_explain(invalid)}") from None
    return entries


def _place(text: str, index: int) -> str:
    header = re.compile(r"\s*\[\[\s*tactic\s*\]\]")
    lines = [number for number, line in enumerate(text.split("\n"), 1) if header.match(line)]
    return f"the entry at line {lines[index]}" if index < len(lines) else f"entry {index + 1}"


def _explain(invalid: InvalidKey) -> str:
    match invalid.location:
        case ("example",):
            return ": example: begin each one with [[tactic.example]], in double brackets."
        case ("example", int(index), *keys):
            steps = [f", example {index + 1}", *keys[:1]]
        case _:
            steps = ["", *invalid.location[:1]]
    return ": ".join(map(str, [*steps, invalid.message]))
