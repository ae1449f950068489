"""One bad record of a user's table is reported, and the others are still read."""

from collections.abc import Iterator
from contextlib import contextmanager

from proofmill.errors import Problem
from proofmill.reading.records import Record
from proofmill.reading.sources import SourceFile


class BadRecord(Exception):
    """Its message names the fault and the mend, but not the file or the place."""


@contextmanager
def skip_if_bad(file: SourceFile, record: Record, problems: list[Problem]) -> Iterator[None]:
    """A `BadRecord` ends the block, and is added to `problems`."""
    try:
        yield
    except BadRecord as fault:
        problems.append(Problem(file.name, record.place, str(fault)))
