"""Progress on standard error: live bars on a terminal, and plain lines in a log."""

import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from proofmill.errors import plural
from proofmill.progress import Meter, Reporter
from proofmill.terminal.folding import (
    ALL_WARNINGS,
    NO_EARLIER_RESULT,
    Messages,
    commonest,
    fold,
    follows_from_an_input,
)
from proofmill.terminal.options import say
from proofmill.terminal.pace import Pace

_LOG_SECONDS = 30
_UPDATE_SECONDS = 0.2
_MAX_NAMED = 16  # stages that get a line as they finish
_MAX_FOLDED = 10  # lines for the others, or for those that are running


class LogReporter(Reporter):
    """Prints messages on standard error."""

    def note(self, message: str) -> None:
        say(message)

    def warn(self, message: str) -> None:
        say(f"warning: {message}")


class ProgressReporter(LogReporter):
    """Also logs stages. Unless `all_stages` is set, it sums up what is routine or repeated."""

    def __init__(self, *, all_stages: bool = False) -> None:
        self.paces: list[Pace] = []
        self._all_stages = all_stages
        self._warnings = Messages("warning", ALL_WARNINGS, show_all=all_stages)
        self._named = 0
        self._held_back: list[Meter] = []
        self._routine = 0

    def warn(self, message: str) -> None:
        self._warnings.say(message)

    def watch(self, meter: Meter) -> None:
        self.paces.append(Pace(meter))

    def update(self) -> None:
        """Look at each meter, and log those that have finished. Only one thread may call this."""
        for pace in list(self.paces):
            pace.observe()
            if pace.meter.finished:
                self.paces.remove(pace)
                self._log_finished(pace.meter)

    def _log_finished(self, meter: Meter) -> None:
        if not self._all_stages and _is_routine(meter):
            self._routine += 1
        elif self._all_stages or self._named < _MAX_NAMED:
            self._named += 1
            say(_finished_line(meter.label, [meter]))
        else:
            self._held_back.append(meter)

    def log_running(self) -> None:
        """Say how the unfinished stages stand."""
        paces = list(self.paces)
        most = len(paces) if self._all_stages else _MAX_FOLDED
        for label, group in fold(paces, lambda pace: pace.meter.label, most):
            if len(group) == 1:
                say(f"{label}: {group[0].status()}")
            else:
                counts = _counts([pace.meter for pace in group])
                say(f"{label}: {', '.join([f'{len(group):,} stages running', *counts])}")
        if paces and self._held_back:
            finished = self._named + len(self._held_back) + self._routine
            say(f"{finished:,} stages have finished.")

    def close(self) -> None:
        """Sum up what has had no line yet."""
        self.update()
        for label, meters in fold(self._held_back, lambda meter: meter.label, _MAX_FOLDED):
            say(_finished_line(label, meters))
        self._warnings.close()


def _is_routine(meter: Meter) -> bool:
    """Whether a stage only did, in little time, what a new or changed input called for."""
    sent_requests = meter.sent and not meter.unit
    is_news = sent_requests or meter.failed or _seconds([meter]) > _LOG_SECONDS
    return not is_news and (
        meter.reason == NO_EARLIER_RESULT or follows_from_an_input(meter.reason)
    )


def _finished_line(label: str, meters: Sequence[Meter]) -> str:
    parts = [*_counts(meters), f"{_seconds(meters):.1f} s"]
    if len(meters) > 1:
        sent = sum(meter.sent for meter in meters if not meter.unit)
        requests = [f"{plural(sent, 'request')} sent"] if sent else []
        parts = [f"{len(meters):,} more stages", *requests, *parts]
    return f"{label}: {', '.join(parts)} ({commonest(meter.reason for meter in meters)})"


def _counts(meters: Sequence[Meter]) -> list[str]:
    """The meters' counts added up, if they have any."""
    total = Meter("")
    for meter in meters:
        total.unit = total.unit or meter.unit
        total.total += meter.total
        total.done += meter.done
        total.cached += meter.cached
        total.failed += meter.failed
        total.reused += meter.reused
    return [Pace(total).counts()] if total.total else []


def _seconds(meters: Sequence[Meter]) -> float:
    return max(meter.finished or 0 for meter in meters) - min(meter.started for meter in meters)


@contextmanager
def showing_progress(*, all_stages: bool = False) -> Iterator[Reporter]:
    """Yield a reporter whose meters are shown until the block ends."""
    reporter = ProgressReporter(all_stages=all_stages)
    ended = threading.Event()
    on_terminal = sys.stderr.isatty()

    def keep_updating() -> None:
        logged = time.monotonic()
        while not ended.wait(_UPDATE_SECONDS):
            reporter.update()
            if not on_terminal and time.monotonic() - logged > _LOG_SECONDS:
                logged = time.monotonic()
                reporter.log_running()

    updater = threading.Thread(target=keep_updating, daemon=True)
    updater.start()
    try:
        if on_terminal:
            from proofmill.terminal.bars import live_bars  # A log need not wait for rich.

            with live_bars(reporter.paces):
                yield reporter
        else:
            yield reporter
    finally:
        ended.set()
        updater.join()
        reporter.close()
