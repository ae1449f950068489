"""What a study declares for the report. Every string is plain text, never markup."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple
from urllib.parse import urlencode

import altair as alt

from proofmill.report.medium import Medium
from proofmill.warehouse.query import Answer

Chart = alt.Chart | alt.LayerChart | alt.FacetChart
Tone = Literal["", "good", "bad", "warning"]
_Labelled = Literal["text", "code", "prose"]
_WithinText = Literal["mark", "good", "bad", "tag", "literal", "element", "mathml", "attribute"]
_Layout = Literal["group", "given", "columns", "step", "facts", "fact", "table", "row"]
_Fold = Literal["fold", "unfolded"]
Kind = _Labelled | _WithinText | _Layout | _Fold

_MAX_CHARACTERS = 30_000
_FEW_CHARACTERS = 80


class Entry(NamedTuple):
    """A value in a table."""

    text: str
    aside: str = ""
    link: str = ""
    tone: Tone = ""


@dataclass(frozen=True)
class Listing:
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Entry]]
    caption: str = ""
    labels: int = 1
    """How many columns, from the left, hold words. The rest hold numbers."""


@dataclass(frozen=True)
class Topic:
    """One card of the report's opening. Only its tables may quote a provider or a model."""

    title: str
    headline: str
    summary: str
    listings: Sequence[Listing] = ()
    tone: Tone = ""
    lines: Sequence[Entry] = ()
    """Its main points, each of which may link to its items."""


@dataclass(frozen=True)
class Figure:
    name: str
    caption: str
    chart: Callable[[Medium], Chart]
    numbers: Listing
    """The same as a table, whose title is the figure's."""
    partial: bool = False


class Block(NamedTuple):
    """A piece of an opened item. Equal blocks are stored once."""

    kind: Kind
    label: str
    content: tuple["str | Block", ...]


AnswerKey = tuple[str, str, int, str]
"""Model, method, repeat and item id."""
Exchanges = Callable[[AnswerKey], Iterable[Block]]
"""Gives the replies and prompts that llm_calls has under a key."""
Chosen = Collection[AnswerKey] | None
"""The answers to list. None stands for all."""


class ListedItem(NamedTuple):
    key: tuple[str, str, int, *tuple[str, ...]]
    """Its model, method and repeat, then whatever tells it from the others of that cell."""
    title: str
    facets: Mapping[str, str | tuple[str, ...] | None]
    """What it can be filtered by beside its cell, among them outcome."""
    opened: Callable[[Exchanges], Block]
    """Its body, which is made only if the report has room for it."""
    scored_as: Sequence[str] = ()
    """Its item ids in the study's measures, by which a change of score is found."""
    asked_as: Sequence[str] = ()
    """The ids beside its own whose exchanges its body shows."""
    opened_with_tags: Callable[[Mapping[str, Sequence[Block]], Exchanges], Block] | None = None
    """Its body with tags on its parts. They are given by the ids of `scored_as`."""

    @property
    def item_id(self) -> str:
        """The id that llm_calls has for it, which is what follows the repeat in its key."""
        return "::".join(map(str, list(self.key)[3:]))

    @property
    def answer(self) -> AnswerKey:
        return self.key[0], self.key[1], self.key[2], self.item_id


@dataclass(frozen=True)
class Section:
    """One experiment. `parts` may be a generator, since a reader may want only the items."""

    experiment: str
    summary: str
    parts: Iterable[Figure | Listing]
    items: Callable[[Chosen], Iterable[ListedItem]] = lambda _: ()
    noun: str = "answer"
    answers: str = ""
    """A query from `Results.answers`, by which a large report chooses. Without it, none is chosen
    and all items are read."""


def block(kind: Kind, label: str, *content: str | Block | None) -> Block:
    """Empty content is dropped, and so in turn is a block that has none."""
    kept = [each for each in content if each and (isinstance(each, str) or each.content)]
    return Block(kind, label, tuple(kept))


def given(part: Block | None) -> Block:
    """Mark a block as the same for every answer to an item, so that `show` prints it once."""
    return block("given", "", part)


def few_words(text: str) -> str:
    """Return the text's start and end on one line. Related items often begin alike."""
    line, half = " ".join(text.split()), _FEW_CHARACTERS // 2
    return min(line, f"{line[:half]} … {line[-half:]}", key=len)


def clipped(text: str) -> str:
    """One runaway reply must not crowd out all the others."""
    if (over := len(text) - _MAX_CHARACTERS) <= 0:
        return text
    half = _MAX_CHARACTERS // 2
    return f"{text[:half]}\n[… {over:,} characters left out; llm_calls has them …]\n{text[-half:]}"


def facts(**values: object) -> Block:
    known = ((name, str(value)) for name, value in values.items() if value is not None)
    return Block("facts", "", tuple(Block("fact", name, (value,)) for name, value in known))


def outcome(correct: bool | None) -> str:
    """Items whose outcome is `right` are the first to be left out of a large report."""
    return "failed" if correct is None else "right" if correct else "wrong"


def verdict_kind(correct: bool | None) -> Kind:
    return "tag" if correct is None else "good" if correct else "bad"


def link(experiment: str, **filters: object) -> str:
    """To the experiment's items that have these facets."""
    known = {name: value for name, value in filters.items() if value is not None}
    return "#" + urlencode({"items": experiment, **known})


def listing(title: str, answer: Answer, caption: str = "") -> Listing:
    """A query's rows as they are."""
    numeric = (
        index
        for index in range(len(answer.columns))
        if any(isinstance(row[index], int | float) for row in answer.rows)
    )
    columns = [name.replace("_", " ") for name in answer.columns]
    rows = [[Entry(_written(value)) for value in row] for row in answer.rows]
    return Listing(title, columns, rows, caption, labels=next(numeric, len(columns)))


def dollars(amount: float | None) -> str:
    if amount is None:
        return "no price"
    digits = 4 if 0 < abs(amount) < 0.1 else 2
    return f"{'-' if amount < 0 else ''}${abs(amount):,.{digits}f}"


def _written(value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.3f}"
    if type(value) is int:
        return f"{value:,}"
    return "–" if value is None else str(value)
