"""Writes and reads the sheets on which people label.

In a sheet, mark a step with `x`, `1` or `○`. For a key point, `○`, `△` and `×` may stand for `met`,
`partly` and `missed`. An exported sheet shows the labels that you have imported before, and never
overwrites a file. A larger `--sample` with the same `--seed` contains the smaller one.

Only `id` and the marks are read back, since a spreadsheet program may have changed the rest. The
file may be saved with semicolons or in Shift-JIS. Unmarked rows are skipped. A bad row is reported,
the others are stored, and the exit status is 2. Your later label replaces your earlier one, and a
label follows a theorem that is moved.
"""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from proofmill.errors import Problem
from proofmill.files import digest
from proofmill.reading.bad_records import BadRecord, skip_if_bad
from proofmill.reading.records import read_records
from proofmill.reading.sources import SourceFile
from proofmill.reading.values import folded
from proofmill.studies.lean.evaluate.label_ids import STEP_PREFIX
from proofmill.studies.lean.evaluate.labels import Labels
from proofmill.studies.lean.evaluate.tables import CATEGORIES, CORRECT, POINT_ITEMS, STEP_ITEMS
from proofmill.warehouse.frames import read_frame
from proofmill.warehouse.schema import Table
from proofmill.warehouse.store import Store
from proofmill.warehouse.views import files_of

_CIRCLES = ("○", "〇", "◯", "⭕")
_TICKED = frozenset(("x", "1", "1.0", "1.00", "1,0", "1,00", "true", "yes", "✓", "✔", *_CIRCLES))
_BLANK = frozenset(("", "0", "0.0", "0.00", "0,0", "0,00", "false", "no", "-"))
_MARKS = {
    **dict.fromkeys(("met", *_CIRCLES), "met"),
    **dict.fromkeys(("partly", "partly met", "△"), "partly"),
    **dict.fromkeys(("missed", "×", "✕", "✗"), "missed"),
}
_COLUMNS: dict[str, Sequence[str]] = {
    "id": ("label_id",),
    **dict.fromkeys((*CATEGORIES, "mark"), ()),
}
_REQUIRED = [("id", *CATEGORIES), ("id", "mark")]


@dataclass(frozen=True)
class Sheet:
    """The layout of one kind of sheet. `filled` turns a stored label into the cells `to_fill`."""

    table: Table
    sampled_by: tuple[str, ...]
    """The columns of what a sample takes or leaves as a whole."""
    order: tuple[str, ...]
    shown: tuple[str, ...]
    to_fill: tuple[str, ...]
    filled: Callable[[list[str]], list[str]]

    def rows(
        self,
        store: Store,
        only: Collection[str],
        labels: Labels,
        sample: int | None = None,
        seed: int = 0,
    ) -> Iterator[list[object]]:
        """The header, then each text once. No row names its model, so that labelling is blind."""
        items = _current(store, self.table)
        if only:
            items = items.filter(pl.col("experiment").is_in(list(only)))
        items = items.sort(*self.order, "label_id").unique(
            "label_id", keep="first", maintain_order=True
        )
        if sample is not None:
            units = items.select(self.sampled_by).rows()
            chosen = set(sorted(set(units), key=lambda unit: digest([seed, *unit]))[:sample])
            items = items.filter(pl.Series([unit in chosen for unit in units], dtype=pl.Boolean))
        yield ["id", *self.shown, *self.to_fill]
        for label_id, *shown in items.select("label_id", *self.shown).iter_rows():
            yield [label_id, *shown, *self.filled(labels.get(label_id, []))]


SHEETS = {
    "steps": Sheet(
        STEP_ITEMS,
        sampled_by=("label_id",),
        order=("file", "theorem", "step"),
        shown=(
            *("file", "theorem", "step"),
            *("tactic", "premises", "goals_before", "goals_after", "explanation"),
        ),
        to_fill=CATEGORIES,
        filled=lambda label: ["x" if each in label else "" for each in CATEGORIES],
    ),
    "points": Sheet(
        POINT_ITEMS,
        # A proof has a score only once all its points are marked.
        sampled_by=("theorem", "statement", "proof"),
        order=("file", "theorem", "proof", "statement", "position"),
        shown=("file", "theorem", "statement", "proof", "point"),
        to_fill=("mark",),
        filled=lambda label: label or [""],
    ),
}


def current_ids(store: Store) -> set[str]:
    return {each for sheet in SHEETS.values() for each in _current(store, sheet.table)["label_id"]}


def known_ids(store: Store) -> set[str]:
    """The label ids of every run, since a text may change while its sheet is being filled in."""
    folders = (store.table_folder(sheet.table.name) for sheet in SHEETS.values())
    paths = (path for folder in folders for path in folder.glob("*.parquet"))
    return {each for path in paths for each in _ids_in(path)}


def _ids_in(path: Path) -> pl.Series:
    return pl.read_parquet(path, columns=["label_id"], glob=False, hive_partitioning=False)[:, 0]


def _current(store: Store, table: Table) -> pl.DataFrame:
    return read_frame(table, files_of(store, store.newest_published(), table.name))


def read_sheet(file: SourceFile, known: Collection[str]) -> tuple[Labels, int, list[Problem]]:
    """The labels, the number of unmarked rows, and a problem for each bad row."""
    records, problems = read_records(file, _COLUMNS, _REQUIRED)
    labels: Labels = {}
    places: dict[str, str] = {}
    disputed, unmarked = set(), 0
    for record in records:
        cells = {name: _cell(record.fields.get(name)) for name in _COLUMNS}
        label_id = cells["id"]
        with skip_if_bad(file, record, problems):
            is_step = "mark" not in record.fields or (
                CORRECT in record.fields and label_id.startswith(STEP_PREFIX)
            )
            label = _categories(cells) if is_step else _mark(cells["mark"])
            if not label:
                unmarked += 1
                continue
            if label_id not in known or is_step != label_id.startswith(STEP_PREFIX):
                raise BadRecord(
                    f"no {'step' if is_step else 'key point'} in this workspace has the id "
                    f"'{label_id[:40]}'. Copy the row's id from `proofmill label export`."
                )
            first = places.setdefault(label_id, record.place)
            if labels.setdefault(label_id, label) != label:
                disputed.add(label_id)
                raise BadRecord(
                    f"has the id of {first} but different marks, so neither is stored. Keep one."
                )
    return {key: labels[key] for key in labels if key not in disputed}, unmarked, problems


def _cell(value: object) -> str:
    # Phones add a variation selector to symbols.
    return "" if value is None else folded(str(value)).strip("\ufe0e\ufe0f\u200b")


def _categories(cells: Mapping[str, str]) -> list[str]:
    for name in CATEGORIES:
        if cells[name] not in _TICKED and cells[name] not in _BLANK:
            raise BadRecord(
                f"has '{cells[name][:40]}' under {name}. Write x, 1 or ○ for yes, and nothing "
                f"for no.{_lost_symbol(cells[name])}"
            )
    ticked = [name for name in CATEGORIES if cells[name] in _TICKED]
    if CORRECT in ticked and len(ticked) > 1:
        raise BadRecord(f"is marked both correct and {ticked[1]}. A correct step has no fault.")
    return ticked


def _mark(cell: str) -> list[str]:
    if cell and cell not in _MARKS:
        raise BadRecord(
            f"has the mark '{cell[:40]}'. Write met, partly or missed, or else ○, △ or ×."
            + _lost_symbol(cell)
        )
    return [_MARKS[cell]] if cell else []


def _lost_symbol(cell: str) -> str:
    return " A symbol may have been lost: save the sheet as CSV UTF-8." if cell == "?" else ""
