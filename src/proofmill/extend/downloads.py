"""Public inputs that a study offers to `proofmill fetch`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from proofmill.errors import UserError
from proofmill.files import file_digest
from proofmill.reading.sources import SourceFile

Verify = Callable[[SourceFile], None]
"""Raises a UserError that names the file, unless it is the one that was meant."""


@dataclass(frozen=True)
class Download:
    url: str
    name: str
    """Its path below the data folder."""
    check: Verify
    found_on: str = ""
    """Where a person finds it, if its publisher is known to move or replace files."""


@dataclass(frozen=True)
class Release:
    files: Sequence[Download]
    credit: str
    """Who published it, and under what licence."""
    keys: Mapping[str, str]
    """The config keys that put it to use, each with a path below the data folder."""


def has_sha256(expected: str) -> Verify:
    def check(file: SourceFile) -> None:
        if file_digest(file.path) != expected:
            raise UserError(f"{file.name}: is not the published file, whose SHA-256 is {expected}.")

    return check
