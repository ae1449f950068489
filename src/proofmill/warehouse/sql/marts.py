"""Marts: one `select` per file, under a comment that documents the table and states its rules.

A mart is a file with one `select`. The opening comment is optional. It describes the table, then
its columns, and states rules that the rows must keep. A column that it leaves out takes its
description from a macro or an input that has it.

    -- One row per cell: what the table holds.
    -- some_column: What it means.
    -- unique (experiment, model, method)
    -- check (some_column between 0 and 1)
    select ...

- The table's name is the file's, in lower case. It has up to 63 letters, digits or underscores, and
  starts with a letter.
- A mart is built again only when its file or a table that it reads changes. `plan --all-stages`
  shows which will be built.
- So a mart cannot use anything that changes by itself: `history`, `runs`, `stage_runs`,
  `stale_tables`, outside files, the clock or `random()`. Run such a query with `proofmill sql`.
- A faulty file makes the run exit with 2. Its table, and those built from it, keep their last
  version. Models are still asked, and other tables are published.
- Removing the file removes the table, and leaves `history.NAME`.
- `history.NAME` has the newest version's columns and types. An older value that does not fit is
  null.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import duckdb

from proofmill.errors import UserError
from proofmill.warehouse.order import CELLS, order_by_cell
from proofmill.warehouse.schema import TYPE_MARK, Column, Table, identifier, literal
from proofmill.warehouse.sql.checks import Failure, offenders
from proofmill.warehouse.sql.selects import Select
from proofmill.warehouse.store import Store

_RULE = re.compile(r"(?:(?P<unique>unique)|check)\s*(?P<terms>\(.*)", re.IGNORECASE)
_COLUMN = re.compile(r"([a-z_][a-z0-9_]*): (.*)")


@dataclass(frozen=True)
class Mart(Select):
    """A `select` whose rows are stored and published as a table."""

    by_cell: bool = False
    """Whether its rows are stored with models and methods in the config's order."""

    def in_config_order(self) -> "Mart":
        return replace(self, by_cell=True, reads=tuple(sorted({*self.reads, CELLS.name})))

    def describe(self, store: Store, content: str, inputs: Sequence[Table]) -> Table:
        """Return the table's declaration, from its stored file and the comments that apply."""
        header = _header(self.sql)
        read = (each for table in inputs if table != CELLS for each in table.columns)
        comments = {each.name.lower(): each.comment for each in read}
        for macro in self.macros:
            comments |= _header(macro).columns
        comments |= header.columns
        columns = []
        for stored, stored_type in store.shape_of(store.path(self.name, content)):
            name, kind = stored.rsplit(TYPE_MARK, 1) if self.own else (stored, stored_type)
            columns.append(Column(name, kind, comments.get(name.lower()) or f"See {self.file}."))
        comment = header.comment or f"Defined by {self.file}."
        return Table(self.name, comment, tuple(columns), own=self.own)

    def _save_rows(self, database: duckdb.DuckDBPyConnection, store: Store) -> dict[str, str]:
        if broken := "\n".join(self._broken_rules(database)):
            return Failure(broken).save(store)
        shape = {row[0]: row[1] for row in database.execute("describe _rows").fetchall()}
        columns = ", ".join(
            f"{identifier(name)} as {identifier(name + TYPE_MARK + kind if self.own else name)}"
            for name, kind in shape.items()
        )
        order = order_by_cell("_rows", shape) if self.by_cell else ""
        copy = f"copy (select {columns} from _rows {order}) to"
        options = "(format parquet, compression zstd)"
        content = store.add(
            self.name, lambda path: database.execute(f"{copy} {literal(path)} {options}")
        )
        return {self.name: content}

    def _broken_rules(self, database: duckdb.DuckDBPyConnection) -> Iterator[str]:
        for match in filter(None, map(_RULE.match, _header(self.sql).rules)):
            rule, terms = match.string, match["terms"]
            if match["unique"]:
                select = f"from _rows qualify count(*) over (partition by {terms}) > 1"
            else:
                # `columns(…)` repeats the whole condition for each column, so it cannot be negated.
                select = f"from _rows except all from _rows where coalesce({terms}, true)"
            try:
                # Most rules hold, and a sort takes longer to plan than the rest.
                is_broken = database.execute(f"from ({select}) limit 1").fetchall()
                found = is_broken and offenders(database.sql(f"{select} order by all"))
            except duckdb.Error as error:
                cause = str(error).partition("\n\nLINE")[0]
                raise UserError(f"{self.file}: `{rule}` cannot be tested: {cause}") from None
            if found:
                yield f"{self.file}: `{rule}` fails on {found}"


class _OpeningComment(NamedTuple):
    comment: str
    columns: dict[str, str]
    rules: list[str]


def _header(sql: str) -> _OpeningComment:
    """Read the opening comment. A line that begins no column or rule continues the last text."""
    rules: list[str] = []
    texts, current = {"": ""}, ""
    for line in filter(None, map(str.strip, sql.split("\n"))):
        if not line.startswith("--"):
            break
        text = line.removeprefix("--").strip()
        if _RULE.match(text):
            rules.append(text)
        elif rules and rules[-1].count("(") > rules[-1].count(")"):
            rules[-1] += f" {text}"
        else:
            if column := _COLUMN.match(text):
                current, text = column[1], column[2]
            texts[current] = f"{texts.get(current, '')} {text}".strip()
    return _OpeningComment(texts.pop(""), texts, rules)
