"""Progress on standard error: live on a terminal, plain lines in a log."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from proofmill.progress import Meter, Reporter
from proofmill.terminal.options import printable
from proofmill.terminal.pace import Pace

if TYPE_CHECKING:
    from rich.console import RenderableType

_LOG_SECONDS = 30
_MAX_ROWS = 20


class LogReporter(Reporter):
    def __init__(self) -> None:
        self._paces: list[Pace] = []
        self._lock = threading.Lock()

    def note(self, message: str) -> None:
        print(printable(message), file=sys.stderr, flush=True)

    def warn(self, message: str) -> None:
        self.note(f"warning: {message}")

    def watch(self, meter: Meter) -> None:
        with self._lock:
            self._paces.append(Pace(meter))

    def update(self) -> None:
        """Look at each meter, and log those that have finished."""
        for pace in list(self._paces):
            pace.observe()
            if finished := (meter := pace.meter).finished:
                with self._lock:
                    self._paces.remove(pace)
                counts = f"{_counts(meter)}, " if meter.total else ""
                seconds = finished - meter.started
                self.note(f"{meter.label}: {counts}{seconds:.1f} s ({meter.reason})")

    def log_unfinished(self) -> None:
        for pace in list(self._paces):
            self.note(f"{pace.meter.label}: {_state(pace)}")

    def table(self) -> "RenderableType":
        from rich.progress_bar import ProgressBar
        from rich.table import Table
        from rich.text import Text

        grid = Table.grid(padding=(0, 1))
        for pace in self._paces[:_MAX_ROWS]:
            meter = pace.meter
            bar = ProgressBar(total=meter.total or None, completed=meter.done, width=12)
            grid.add_row(Text(printable(meter.label)), bar, Text(_state(pace)))
        if (more := len(self._paces) - _MAX_ROWS) > 0:
            grid.add_row(f"and {more} more")
        return grid


@contextmanager
def showing_progress() -> Iterator[Reporter]:
    reporter = LogReporter()
    over = threading.Event()
    on_terminal = sys.stderr.isatty()

    def tick() -> None:
        logged = time.monotonic()
        while not over.wait(0.2):
            reporter.update()
            if not on_terminal and time.monotonic() - logged > _LOG_SECONDS:
                logged = time.monotonic()
                reporter.log_unfinished()

    ticker = threading.Thread(target=tick, daemon=True)
    ticker.start()
    try:
        if on_terminal:
            from rich.console import Console
            from rich.live import Live

            console = Console(stderr=True)
            with Live(console=console, get_renderable=reporter.table, transient=True):
                yield reporter
        else:
            yield reporter
    finally:
        over.set()
        ticker.join()
        reporter.update()


def _counts(meter: Meter) -> str:
    if meter.unit:
        return f"{meter.done:,}/{meter.total:,} {meter.unit}"
    return f"{meter.done:,}/{meter.total:,} done, {meter.cached:,} cached, {meter.failed:,} failed"


def _state(pace: Pace) -> str:
    return f"{_counts(pace.meter)}, {pace}" if pace.meter.total else "running"
