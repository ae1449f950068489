"""Progress on standard error: live bars on a terminal, and plain lines in a log."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from proofmill.progress import Meter, Reporter
from proofmill.terminal.options import say
from proofmill.terminal.pace import Pace

_LOG_SECONDS = 30
_UPDATE_SECONDS = 0.2


class LogReporter(Reporter):
    """Prints messages on standard error, and keeps the pace of each unfinished meter."""

    def __init__(self) -> None:
        self.paces: list[Pace] = []

    def note(self, message: str) -> None:
        say(message)

    def warn(self, message: str) -> None:
        say(f"warning: {message}")

    def watch(self, meter: Meter) -> None:
        self.paces.append(Pace(meter))

    def update(self) -> None:
        """Look at each meter, and log those that have finished. Only one thread may call this."""
        for pace in list(self.paces):
            pace.observe()
            meter = pace.meter
            if meter.finished:
                self.paces.remove(pace)
                counts = f"{pace.counts()}, " if meter.total else ""
                seconds = meter.finished - meter.started
                say(f"{meter.label}: {counts}{seconds:.1f} s ({meter.reason})")


@contextmanager
def showing_progress() -> Iterator[Reporter]:
    """Yield a reporter whose meters are shown until the block ends."""
    reporter = LogReporter()
    ended = threading.Event()
    on_terminal = sys.stderr.isatty()

    def keep_updating() -> None:
        logged = time.monotonic()
        while not ended.wait(_UPDATE_SECONDS):
            reporter.update()
            if not on_terminal and time.monotonic() - logged > _LOG_SECONDS:
                logged = time.monotonic()
                for pace in list(reporter.paces):
                    say(f"{pace.meter.label}: {pace.status()}")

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
        reporter.update()
