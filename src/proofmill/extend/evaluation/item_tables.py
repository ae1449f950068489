"""Makes tables from items a column at a time, which is far quicker than a dict for each row."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, TypeVar

from proofmill.warehouse.schema import Table

if TYPE_CHECKING:
    import polars as pl

    from proofmill.warehouse.frames import Rows

T = TypeVar("T")


class LazyTables(Mapping[Table, "Rows"]):
    """Tables that are each made when asked for, so that only one is in memory at a time."""

    def __init__(self, makers: Mapping[Table, Callable[[], "Rows"]]) -> None:
        self._makers = makers

    def __getitem__(self, table: Table) -> "Rows":
        return self._makers[table]()

    def __contains__(self, table: object) -> bool:
        return table in self._makers

    def __iter__(self) -> Iterator[Table]:
        return iter(self._makers)

    def __len__(self) -> int:
        return len(self._makers)


def frame_of(
    table: Table, items: Sequence[T], columns: Mapping[str, Callable[[T], object]]
) -> "pl.DataFrame":
    """A row for each item. `columns` gives each column's value, and any other column is null."""
    names = [each.name for each in table.columns if each.name in columns]
    return frame_of_columns(table, {name: list(map(columns[name], items)) for name in names})


def frame_of_columns(table: Table, columns: Mapping[str, Sequence[object]]) -> "pl.DataFrame":
    import polars as pl

    from proofmill.warehouse.frames import read_frame

    empty = read_frame(table, [])
    given = (pl.Series(name, columns[name], empty.schema[name], strict=False) for name in columns)
    nulls = {name: pl.lit(None, kind) for name, kind in empty.schema.items() if name not in columns}
    return pl.DataFrame(list(given)).with_columns(**nulls)
