"""How a publisher's table maps to a study's own columns and labels."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from proofmill.reading.values import spelling


@dataclass(frozen=True)
class ColumnMap:
    """The config's `columns`, `labels` and `records`."""

    columns: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """For each of our columns, the file's columns that make it."""
    labels: Mapping[str, str] = field(default_factory=dict)
    """For each of the file's labels, ours."""
    records: str | None = None
    """The key under which a JSON object keeps its list, or a workbook's sheet."""

    def label(self, value: object) -> object:
        """Our label for the file's, or None if there is none. Each of a list is translated."""
        if isinstance(value, list):
            labels = [self.label(each) for each in value]
            return None if None in labels else labels
        ours = ((label, label) for label in self.labels.values())
        wanted = spelling(value)
        pairs = (*self.labels.items(), *ours)
        return next((label for theirs, label in pairs if spelling(theirs) == wanted), None)


def joined(values: Sequence[object]) -> object:
    """One column's value as it is, or several as one list of texts."""
    if len(values) == 1:
        return values[0]
    parts = (part for value in values for part in (value if isinstance(value, list) else [value]))
    return [part if isinstance(part, str) else as_id(part) for part in parts]


def as_id(value: object) -> str:
    """An id as text, however a spreadsheet saved it. The parts of a list are joined by `/`."""
    if isinstance(value, list):
        return "/".join(map(as_id, value))
    is_whole = isinstance(value, float) and value.is_integer()
    return "" if value is None else f"{value:.0f}" if is_whole else str(value).strip()
