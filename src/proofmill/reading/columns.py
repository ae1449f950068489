"""Matches the columns of a user's table with those that a study knows and needs."""

import json
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import lru_cache

from proofmill.errors import likely_meant
from proofmill.reading.mapping import ColumnMap
from proofmill.reading.values import folded

Required = Collection[str] | Sequence[Collection[str]]

_WORD_GAPS = re.compile(r"[\s_\-\u200b\ufeff]+")
_MAX_NAMES_SHOWN = 40
# These only name or group records, so a column that gives one still serves under its own name.
_KEYS = ("id", "cluster")


class ColumnMatcher:
    """The columns that a caller knows and needs, and how a header is matched against them."""

    def __init__(
        self, columns: Mapping[str, Sequence[str]], required: Required, mapping: ColumnMap | None
    ) -> None:
        self._known = {loosely(alias): name for name in columns for alias in columns[name]}
        self._known |= {loosely(name): name for name in columns}
        self.mapping = mapping
        declared = mapping.columns if mapping else {}
        self._mapped = {self._known[loosely(ours)]: declared[ours] for ours in declared}
        self._theirs = list(dict.fromkeys(each for names in declared.values() for each in names))
        alternatives = [list(names) for names in required if not isinstance(names, str)]
        self._alternatives = alternatives or [[str(name) for name in required]]
        self.origins = lru_cache(self._origins)
        self.complaint = lru_cache(self._complaint)

    def _origins(self, header: Sequence[str]) -> dict[str, list[str]]:
        """For each of our names, its columns in the header. A mapped one has no other source."""
        mapped = {
            name: [_spellings(each, header)[0] for each in theirs]
            for name, theirs in self._mapped.items()
            if all(_spellings(each, header) for each in theirs)
        }
        taken = {column for name in mapped if name not in _KEYS for column in mapped[name]}
        found: dict[str, list[str]] = {}
        for written in header:
            name = self._known.get(loosely(written), folded(written))
            if name not in self._mapped and written not in taken:
                found.setdefault(name, []).append(written)
        return found | mapped

    def used(self, header: tuple[str, ...]) -> set[str]:
        """Those of the header's columns that the caller reads."""
        origins = self.origins(header)
        return {column for name in self._known.values() for column in origins.get(name, ())}

    def _missing(self, names: Collection[str]) -> list[str]:
        gaps = ([name for name in needed if name not in names] for needed in self._alternatives)
        return min(gaps, key=len)

    def score(self, header: Sequence[str]) -> tuple[int, int]:
        """How much a row looks like the header."""
        names = set(self._origins(header))
        theirs = [each for each in self._theirs if _spellings(each, header)]
        return not self._missing(names), len(names.intersection(self._known.values())) + len(theirs)

    def _complaint(self, header: tuple[str, ...]) -> str | None:
        """Why records with these columns cannot be used, or None if they can."""
        origins = self._origins(header)
        found = f"Found {quoted(header[:_MAX_NAMES_SHOWN]) or 'nothing'}."
        if absent := [each for each in self._theirs if not _spellings(each, header)]:
            meant = likely_meant(absent[0], header)
            advice = f"Did you mean '{meant}'?" if meant else "Name one of those."
            return f"has no column {quoted(absent)}, which `columns` names. {found} {advice}"
        if missing := self._missing(origins):
            needed = "; or else ".join(quoted(sorted(names)) for names in self._alternatives)
            advice = f" {self._line_to_write(missing)}" if self.mapping else ""
            return f"has no column {quoted(sorted(missing))}. {found} Give {needed}.{advice}"
        rivals = {name: each for name, each in origins.items() if name not in self._mapped}
        theirs = ((each, _spellings(each, header)) for each in self._theirs)
        for name, spellings in (*rivals.items(), *theirs):
            if len(spellings) > 1:
                return f"has the column '{name}' twice, as {quoted(spellings[:2])}. Rename one."
        return None

    def _line_to_write(self, missing: Sequence[str]) -> str:
        mapped = {
            name: each[0] if len(each) == 1 else [*each] for name, each in self._mapped.items()
        }
        entries = {**mapped, **dict.fromkeys(missing, "…")}.items()
        line = ", ".join(
            f"{name} = {json.dumps(each, ensure_ascii=False)}" for name, each in entries
        )
        return (
            f"If the file has other names for them, map those in the config: columns = {{ {line} }}"
        )


def _spellings(name: str, header: Sequence[str]) -> list[str]:
    """The header's columns that have exactly this name, or else those that have it loosely."""
    key = loosely(name)
    exact = [written for written in header if written == name]
    return exact or [written for written in header if loosely(written) == key]


def loosely(name: str) -> str:
    """A column's name without differences of case, width, or the marks between its words."""
    return _WORD_GAPS.sub("", folded(name))


def quoted(names: Iterable[str]) -> str:
    """Names from a user's file, as a message lists them."""
    return ", ".join(repr(name[:40]) for name in names)
