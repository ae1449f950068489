"""Progress on standard error: live on a terminal, plain lines in a log."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import TYPE_CHECKING

from proofmill.cli.options import printable
from proofmill.progress import Meter, Reporter

if TYPE_CHECKING:
    from rich.console import RenderableType

_LOG_SECONDS = 30
_MOST_ROWS = 20


class LogReporter(Reporter):
    def __init__(self) -> None:
        self.meters: list[Meter] = []
        self._lock = threading.Lock()

    def note(self, message: str) -> None:
        print(printable(message), file=sys.stderr, flush=True)

    def warn(self, message: str) -> None:
        self.note(f"warning: {message}")

    def watch(self, meter: Meter) -> None:
        with self._lock:
            self.meters.append(meter)

    def retire_finished(self) -> None:
        with self._lock:
            ended = [(meter, meter.finished) for meter in self.meters if meter.finished]
            self.meters = [meter for meter in self.meters if all(meter is not m for m, _ in ended)]
        for meter, finished in ended:
            counts = f"{_counts(meter)}, " if meter.total else ""
            self.note(f"{meter.label}: {counts}{finished - meter.started:.1f} s ({meter.reason})")

    def log_unfinished(self) -> None:
        for meter in list(self.meters):
            state = f"{_counts(meter)}, {_pace(meter)}" if meter.total else "running"
            self.note(f"{meter.label}: {state}")

    def table(self) -> "RenderableType":
        from rich.progress_bar import ProgressBar
        from rich.table import Table
        from rich.text import Text

        grid = Table.grid(padding=(0, 1))
        for meter in self.meters[:_MOST_ROWS]:
            state = f"{_counts(meter)}, {_pace(meter)}" if meter.total else "running"
            bar = ProgressBar(total=meter.total or None, completed=meter.done, width=12)
            grid.add_row(Text(printable(meter.label)), bar, Text(state))
        if (more := len(self.meters) - _MOST_ROWS) > 0:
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
            reporter.retire_finished()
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
        reporter.retire_finished()


def _counts(meter: Meter) -> str:
    if meter.unit:
        return f"{meter.done:,}/{meter.total:,} {meter.unit}"
    return f"{meter.done:,}/{meter.total:,} done, {meter.cached:,} cached, {meter.failed:,} failed"


def _pace(meter: Meter) -> str:
    """Cache hits take no time, so the rate and the time left go by the requests sent."""
    answered = meter.sent + meter.cached
    if not (meter.sent and meter.done):
        return "waiting"
    rate = meter.sent / (time.monotonic() - meter.started)
    requests_left = (meter.total - meter.done) * answered / meter.done
    return f"{rate:.1f}/s, {timedelta(seconds=round(requests_left / rate))} left"
