"""What a study says about a table for a paper. All text here is plain, and is escaped later."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal
from typing import NamedTuple

from proofmill.config.display_names import DisplayNames
from proofmill.report.results import Results, Row

CELL_HEADINGS = ("Model", "Method")


class Value(NamedTuple):
    """One entry of a table."""

    text: str = "–"
    rounded: Decimal | None = None
    """The number that `text` shows, by which the best is judged."""
    aside: str = ""
    """Numbers that follow in small print, such as an interval. These alone are not escaped."""


class Column(NamedTuple):
    heading: str
    best: Callable[[Iterable[Decimal]], Decimal] | None = None
    """`max` or `min`, if the best entry is to be bold."""
    over: str = ""
    """A heading above this column and its like neighbours."""


class Line(NamedTuple):
    names: Sequence[str]
    values: Sequence[Value]
    panel: str = ""
    """The heading of its part of the table. Only lines of one panel compete for the best."""
    partial: bool = False


class PaperTable(NamedTuple):
    caption: str
    name_headings: Sequence[str]
    columns: Sequence[Column]
    lines: Sequence[Line]
    part: str = ""
    """Ends its label, if an experiment has several such tables."""


@dataclass(frozen=True)
class Experiment:
    """One experiment's results, and how its names are printed."""

    results: Results
    shown: DisplayNames
    partial_cells: set[tuple[str | None, str | None]]

    @property
    def name(self) -> str:
        return self.shown(self.results.experiment)

    def line(self, row: Row, values: Sequence[Value], panel: str = "") -> Line:
        """Return the line of the row's model and method."""
        cell = row["model"], row["method"]
        partial = bool(row.get("errors")) or cell in self.partial_cells
        return Line([self.shown(each) for each in cell], values, panel, partial)


class NamedTable(NamedTuple):
    """A table that `export` knows by name, from the entry point group `proofmill.exports`."""

    study: str
    build: Callable[[Experiment], Iterable[PaperTable]]
    reads: Sequence[str]
    """The warehouse's tables whose staleness is its own."""
    advice: str
    """A sentence that says how to get its rows."""


def number(value: float | None, places: int = 0, aside: str = "") -> Value:
    """Round halves up, as SQL's `round` does."""
    if value is None:
        return Value()
    rounded = Decimal(f"{value:.12f}").quantize(Decimal(10) ** -places, ROUND_HALF_UP)
    return Value(f"{rounded:,}", rounded, aside)


def with_interval(mean: float | None, low: float | None, high: float | None) -> Value:
    interval = f"[{number(low, 3).text}, {number(high, 3).text}]"
    return number(mean, 3, "" if low is None else interval)
