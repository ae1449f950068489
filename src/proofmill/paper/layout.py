"""Sets a table with booktabs alone, so that it fits a two-column page.

It takes one column if it can, and both if not. If that is still too narrow, each model's name gets
a line of its own, and names wrap. A table that is too long for a page goes on in further floats.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby
from math import ceil
from typing import NamedTuple

from proofmill.paper.tables import Line, PaperTable, Value
from proofmill.paper.text import breakable, escaped, width

# In ems of \small, for 11-point text on A4 with margins of 2.5 cm.
_COLUMN, _PAGE, _GAP, _NARROWEST_NAME = 21.8, 45.0, 0.8, 4.0
_BOLD, _SMALL_PRINT, _CAPTION_PRINT = 1.15, 0.87, 1.1
_LINES_A_FLOAT = 45
_DAGGER = r"$^\dagger$"


class _Row(NamedTuple):
    """LaTeX, and how many lines high it is."""

    code: str
    height: float = 1


def floats(table: PaperTable, label: str, note: str = "") -> list[str]:
    """Return the table as one float, or as several if it is long. `note` ends the caption."""
    layout = _Layout(table)
    caption = escaped(table.caption)
    if layout.best:
        within = " within a panel" if len({line.panel for line in table.lines}) > 1 else ""
        caption += f" The best of each column{within} is bold."
    if any(line.partial for line in table.lines):
        caption += f" {_DAGGER}Partial, since some requests failed"
        caption += ", and never counted as the best." if layout.best else "."
    caption += f" {escaped(note)}" if note else ""
    room = _LINES_A_FLOAT - ceil(width(caption) * _CAPTION_PRINT / layout.width)
    continued = rf"Table~\ref{{{label}}}, continued."
    return [
        layout.float_of(body, *((continued, f"{label}:{at}") if at > 1 else (caption, label)))
        for at, body in enumerate(layout.bodies(room), 1)
    ]


class _Layout:
    def __init__(self, table: PaperTable) -> None:
        self.table = table
        self.best = dict(self._best_entries())
        self._count = len(table.name_headings) + len(table.columns)
        names = zip(table.name_headings, *(line.names for line in table.lines), strict=True)
        entries = zip(*(line.values for line in table.lines), strict=True)
        values = sum(
            _GAP + max(width(column.heading), *map(_width_of, own))
            for column, own in zip(table.columns, entries, strict=True)
        )
        natural = values + sum(max(map(width, each)) + _GAP for each in names) - _GAP
        self.width = _COLUMN if natural <= _COLUMN else _PAGE
        self._stacked = natural > _PAGE
        self._name_width = max(_PAGE - values - 2, _NARROWEST_NAME) if self._stacked else _PAGE
        self._count -= (len(table.name_headings) - 1) * self._stacked

    def _best_entries(self) -> Iterator[tuple[tuple[str, int], object]]:
        """Yield the best number of each panel's column, where there is more than one."""
        for panel, members in groupby(self.table.lines, key=lambda line: line.panel):
            lines = list(members)
            for at, column in enumerate(self.table.columns):
                found = [(x, line) for line in lines if (x := line.values[at].rounded) is not None]
                whole = [rounded for rounded, line in found if not line.partial]
                if column.best and whole and len(found) > 1:
                    yield (panel, at), column.best(whole)

    def bodies(self, room: int) -> Iterator[list[_Row]]:
        """Yield the rows of each float. A model's lines stay together unless they fill one."""
        groups = groupby(self.table.lines, key=lambda line: (line.panel, *line.names[:-1]))
        taken: list[Line] = []
        for _, members in groups:
            group = list(members)
            is_whole = self._height(group) <= room
            for lines in [group] if is_whole else ([line] for line in group):
                if taken and self._height([*taken, *lines]) > room:
                    yield list(self._rows(taken))
                    taken = []
                taken += lines
        yield list(self._rows(taken))

    def _height(self, lines: Sequence[Line]) -> float:
        return sum(row.height for row in self._rows(lines))

    def _rows(self, lines: Sequence[Line]) -> Iterator[_Row]:
        for panel, in_panel in groupby(lines, key=lambda line: line.panel):
            yield _Row(r"\midrule", 0.5)
            if panel:
                yield self._across(panel, r"\itshape ")
            for at, (shared, members) in enumerate(groupby(in_panel, lambda x: x.names[:-1])):
                if at:
                    yield _Row(r"\addlinespace[2pt]", 0.2)
                if shared and self._stacked:
                    yield self._across(", ".join(shared))
                for place, line in enumerate(members):
                    before = [escaped(name) * (not place) for name in shared]
                    yield self._row(line, [] if self._stacked else before)

    def _across(self, text: str, style: str = "") -> _Row:
        box = _wrapped(text, self.width - 1)
        return _Row(
            rf"\multicolumn{{{self._count}}}{{@{{}}l@{{}}}}{{{style}{box.code}}} \\", box.height
        )

    def _row(self, line: Line, before: Sequence[str]) -> _Row:
        name = _wrapped(line.names[-1], self._name_width, _DAGGER * line.partial)
        indent = r"\quad " * (self._stacked and len(line.names) > 1)
        entries = (
            _entry(value, not line.partial and self._is_best(line.panel, at, value))
            for at, value in enumerate(line.values)
        )
        return _Row(_joined([*before, indent + name.code, *entries]), name.height)

    def _is_best(self, panel: str, at: int, value: Value) -> bool:
        return value.rounded is not None and self.best.get((panel, at)) == value.rounded

    def _headings(self, name_columns: int) -> Iterator[str]:
        columns = self.table.columns
        if any(column.over for column in columns):
            spans, rules, start = [""] * name_columns, "", name_columns + 1
            for over, members in groupby(columns, key=lambda column: column.over):
                size = len(list(members))
                spans.append(rf"\multicolumn{{{size}}}{{c}}{{{escaped(over)}}}")
                rules += rf"\cmidrule(lr){{{start}-{start + size - 1}}}" * bool(over)
                start += size
            yield from (_joined(spans), rules)
        names = self.table.name_headings[-name_columns:]
        yield _joined([*map(escaped, [*names, *(column.heading for column in columns)])])

    def float_of(self, body: Sequence[_Row], caption: str, label: str) -> str:
        kind = "table" if self.width == _COLUMN else "table*"
        name_columns = self._count - len(self.table.columns)
        columns = "l" * name_columns + "r" * len(self.table.columns)
        tabular, options = "tabular", f"{{@{{}}{columns}@{{}}}}"
        if self._stacked:
            tabular, options = (
                "tabular*",
                rf"{{\linewidth}}{{@{{\extracolsep{{\fill}}}}{columns}@{{}}}}",
            )
        lines = [
            rf"\begin{{{kind}}}[tp]",
            r"\centering",
            rf"\caption{{{caption}}}",
            rf"\label{{{label}}}",
            r"\smallskip\small\setlength{\tabcolsep}{4pt}",
            rf"\begin{{{tabular}}}{options}",
            r"\toprule",
            *self._headings(name_columns),
            *(row.code for row in body),
            r"\bottomrule",
            rf"\end{{{tabular}}}",
            rf"\end{{{kind}}}",
        ]
        return "\n".join(lines) + "\n"


def _wrapped(text: str, room: float, mark: str = "") -> _Row:
    if width(text) <= room:
        return _Row(escaped(text) + mark)
    code = rf"\parbox[t]{{{room:.1f}em}}{{\raggedright {breakable(text)}{mark}\strut}}"
    return _Row(code, ceil(width(text) / room + 0.5))


def _entry(value: Value, bold: bool) -> str:
    text = rf"\textbf{{{escaped(value.text)}}}" if bold else escaped(value.text)
    return rf"{text} {{\scriptsize {value.aside.replace('–', '--')}}}" if value.aside else text


def _width_of(value: Value) -> float:
    aside = width(f" {value.aside}") * _SMALL_PRINT if value.aside else 0
    return width(value.text) * _BOLD + aside


def _joined(entries: Sequence[str]) -> str:
    return " & ".join(entries) + r" \\"
