"""Reports one bad record of a user's table, so that the others are still read."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from proofmill.errors import Problem
from proofmill.reading.sources import SourceFile

if TYPE_CHECKING:
    from proofmill.reading.records import Record


class BadRecord(Exception):
    """A record cannot be used. The message says why and how to mend it, but not where it is."""


@contextmanager
def skip_if_bad(file: SourceFile, record: "Record", problems: list[Problem]) -> Iterator[None]:
    """Leave the block at a `BadRecord`, and add it to `problems` with its file and place."""
    try:
        yield
    except BadRecord as fault:
        problems.append(Problem(file.name, record.place, str(fault)))
