"""The errors that a user can mend, and helpers for wording them."""

from collections.abc import Iterable
from dataclasses import dataclass
from difflib import SequenceMatcher, get_close_matches

_MAX_CHOICES_LISTED = 12
_LONG_NAME = 8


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
    """A sentence that offers the name that was probably meant, or else lists the right ones."""
    names = [*choices]
    meant = likely_meant(wrong, names)
    return f"Did you mean '{meant}'?" if meant else choose_from(names)


def likely_meant(wrong: str, choices: Iterable[str]) -> str | None:
    """The choice that `wrong` misspells or cuts short, if there is one."""
    typed, by_folded = wrong.casefold(), {choice.casefold(): choice for choice in choices}
    similar = get_close_matches(typed, by_folded, n=5, cutoff=0.5)
    return next((by_folded[name] for name in similar if _is_slip(typed, name)), None)


def _is_slip(typed: str, name: str) -> bool:
    """Whether it is a part of the name, or is off by one character (two in a long name)."""
    shared = sum(block.size for block in SequenceMatcher(None, typed, name).get_matching_blocks())
    allowed = 2 if len(name) >= _LONG_NAME else 1
    return typed in name or max(len(typed), len(name)) - shared <= allowed


def choose_from(choices: Iterable[str]) -> str:
    """A sentence that lists the right names."""
    if not (names := sorted(set(choices))):
        return "None is defined."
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
