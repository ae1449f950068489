"""Keeps what `plan` and `run` print to a screen or two, however many stages there are.

`plan` and `run` name a stage if it sends requests, has failed requests, or if its own settings,
files or code changed. `run` also names one that takes over 30 seconds. They only count marts,
reused stages, and stages that are stale only because an input changed.

When there are many stages, as in a sweep, those of one kind and experiment share a line, which
gives their totals and their most common reason. The progress lines that a log gets every 30 seconds
are grouped in the same way. A headline table of more than 48 rows is cut to its first 12.

`--all-stages` prints everything. `plan --format json` and the table `stage_runs` always hold every
stage.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from proofmill.errors import plural
from proofmill.terminal.options import say

NO_EARLIER_RESULT = "no earlier result"
ALL_WARNINGS = "`run` and `plan` print them all with --all-stages"

_MAX_OF_ONE_CAUSE = 5
"""Warnings or errors with the same cause that are printed. The rest are counted."""
_MAX_MESSAGES = 25
"""Warnings or errors that are printed in all."""
_INPUTS_ALONE = re.compile(r"an input .*|input [^,]*(, input [^,]*)*")
# What a message is about, and the words in it that hold a number, a name or a path.
_PARTICULARS = re.compile(r"^.*?: |(?<!\S)\S*[\d'/]\S*")

_T = TypeVar("_T")


def follows_from_an_input(reason: str) -> bool:
    """Whether a stage is stale only because of a stage before it."""
    return bool(_INPUTS_ALONE.fullmatch(reason))


def fold(stages: Sequence[_T], label: Callable[[_T], str], most: int) -> list[tuple[str, list[_T]]]:
    """Return a label for each line, with the stages that it stands for.

    Until `most` lines are enough, the stages of one kind and experiment share a line, the most
    numerous first. If that leaves too many, so do those of one kind.
    """
    labels = [label(stage) for stage in stages]
    for group_of in (_kind_and_experiment, _kind):
        lines = len(set(labels))
        folded = set()
        for group, count in Counter(map(group_of, dict.fromkeys(labels))).most_common():
            if lines > most and count > 1:
                folded.add(group)
                lines -= count - 1
        labels = [group if (group := group_of(each)) in folded else each for each in labels]
    by_label: dict[str, list[_T]] = {}
    for each, stage in zip(labels, stages, strict=True):
        by_label.setdefault(each, []).append(stage)
    return list(by_label.items())


def _kind(label: str) -> str:
    return label.partition(" ")[0]


def _kind_and_experiment(label: str) -> str:
    return " ".join(label.partition("/")[0].split(" ")[:2])


def commonest(reasons: Iterable[str]) -> str:
    counts = Counter(reasons)
    [(reason, _)] = counts.most_common(1)
    return reason if len(counts) == 1 else f"most often: {reason}"


class Messages:
    """Prints the first few warnings or errors of each cause, and counts the others."""

    def __init__(self, level: str, where: str, *, show_all: bool = False) -> None:
        self._level = level
        self._where = where
        self._show_all = show_all
        self._shown: Counter[str] = Counter()
        self._left_out = 0

    def say(self, message: str) -> None:
        cause = _PARTICULARS.sub("", message.partition("\n")[0])
        has_room = self._shown[cause] < _MAX_OF_ONE_CAUSE and self._shown.total() < _MAX_MESSAGES
        if has_room or self._show_all:
            self._shown[cause] += 1
            say(f"{self._level}: {message}")
        else:
            self._left_out += 1

    def close(self) -> None:
        if self._left_out:
            say(f"… and {plural(self._left_out, f'more {self._level}')}; {self._where}.")


def say_some(level: str, messages: Iterable[str], where: str, *, show_all: bool = False) -> None:
    """Print the first few messages of each cause, then a count and `where` to find the rest."""
    printer = Messages(level, where, show_all=show_all)
    for message in messages:
        printer.say(message)
    printer.close()
