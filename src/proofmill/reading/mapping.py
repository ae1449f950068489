"""How a publisher's table maps to a study's own columns and labels.

In `columns`, map only the columns whose names differ from the study's. The exception is `id`, which
the logic study uses only if it is mapped. Rows with different ids are all kept, even if their texts
are equal. Without `id`, an argument's id is a hash of its text. If several files number their rows
alike, add a column to the id, as in `id = ["rule", "id"]`.

A logic source has three labels if `labels` maps one of them to `Uncertain`. Other columns are kept
in `item_fields`, and are sent to a model only if a prompt names them.
"""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from proofmill.reading.lists import printed_items
from proofmill.reading.values import spelling

_WHOLE_FLOAT = re.compile(r"(-?[0-9]+)\.0")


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
        if not isinstance(value, list):
            if (label := self._one_label(value)) is not None or not isinstance(value, str):
                return label
            value = printed_items(value) or []
        labels = [self._one_label(each) for each in value if _as_text(each).strip()]
        return labels if labels and None not in labels else None

    def _one_label(self, value: object) -> str | None:
        """The exact spelling wins over one that differs in case or width."""
        text = _as_text(value).strip()
        if text in self.labels:
            return self.labels[text]
        ours = ((label, label) for label in self.labels.values())
        wanted, pairs = spelling(text), (*self.labels.items(), *ours)
        return next((label for theirs, label in pairs if spelling(theirs) == wanted), None)


def joined(values: Sequence[object]) -> object:
    """One column's value as it is, or several as one list of texts."""
    if len(values) == 1:
        return values[0]
    parts = (part for value in values for part in (value if isinstance(value, list) else [value]))
    return [_as_text(part) for part in parts]


def as_id(value: object) -> str:
    """An id as text, however a spreadsheet saved it. The parts of a list are joined by `/`."""
    if isinstance(value, list):
        parts = [as_id(part) for part in value]
        return "/".join(parts) if any(parts) else ""
    text = _as_text(value).strip()
    return whole[1] if (whole := _WHOLE_FLOAT.fullmatch(text)) else text


def _as_text(value: object) -> str:
    """A value as text. pandas makes NaN of a gap, and floats of the whole numbers around it."""
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    return f"{value:.0f}" if isinstance(value, float) and value.is_integer() else str(value)
