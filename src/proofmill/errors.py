"""The errors that a user can mend, and helpers for wording them."""

from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches

_MAX_CHOICES_LISTED = 12


class UserError(Exception):
    """Bad usage, config or input. It is shown as one message, without a traceback."""


class Unparsed(ValueError):
    """A reply gives no answer. `+repair` sends the message back to the model."""

    def __init__(self, message: str, path: str = "") -> None:
        super().__init__(message, path)
        self.message = message
        self.path = path
        """Where in the reply's structure the fault lies."""

    def __str__(self) -> str:
        return f"{self.path}: {self.message}" if self.path else self.message


@dataclass(frozen=True)
class Problem:
    """Something wrong with one item of an input. The other items are still read.

    A `warning` only informs; any other problem makes the run exit with status 2.
    """

    file: str
    place: str
    message: str
    warning: bool = False

    @classmethod
    def of_file(cls, file: str, error: UserError) -> "Problem":
        """The problem of a whole file that cannot be read."""
        return error.problem if isinstance(error, BadFile) else cls(file, "", str(error))

    def __str__(self) -> str:
        where = ", ".join(part for part in (self.file, self.place) if part)
        return f"{where}: {self.message}" if where else self.message


class BadFile(UserError):
    """A whole file cannot be read. `place` may be empty."""

    def __init__(self, file: str, place: str, message: str) -> None:
        super().__init__(file, place, message)
        self.problem = Problem(file, place, message)

    def __str__(self) -> str:
        return str(self.problem)


def suggest(wrong: str, choices: Iterable[str]) -> str:
    """A sentence that offers the nearest right name, or else lists the right ones."""
    by_folded = {choice.casefold(): choice for choice in choices}
    if nearest := get_close_matches(wrong.casefold(), by_folded, n=1, cutoff=0.5):
        return f"Did you mean '{by_folded[nearest[0]]}'?"
    if not by_folded:
        return "None is defined."
    names = sorted(by_folded.values())
    more = ", …" if len(names) > _MAX_CHOICES_LISTED else "."
    return f"Choose from {', '.join(names[:_MAX_CHOICES_LISTED])}{more}"


def listed(names: Iterable[str], limit: int = 4) -> str:
    """The distinct names in order, with a count in place of those past the limit."""
    ordered = sorted(set(names))
    more = f" and {len(ordered) - limit:,} more" if ordered[limit:] else ""
    return ", ".join(ordered[:limit]) + more


def plural(count: int, noun: str) -> str:
    """A count with its noun, as in "1 row" or "1,200 rows"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
