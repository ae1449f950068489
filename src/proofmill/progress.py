"""What a run says while it works. The command line decides how it looks."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field


@dataclass
class Meter:
    """Live counts of one stage. `total` and `done` count items; the others count requests."""

    label: str
    reason: str = ""
    unit: str | None = None
    """What is counted, if not items and requests. `cached` then counts work done earlier."""
    total: int = 0
    done: int = 0
    sent: int = 0
    cached: int = 0
    failed: int = 0
    reused: int = 0
    """Items in pieces that an earlier run stored. They are in no other count."""
    finished: float | None = None
    started: float = field(default_factory=time.monotonic)


class Reporter:
    """Takes a run's messages and meters. This base class shows nothing."""

    def note(self, message: str) -> None:
        """Tell the user something worth knowing, such as that a download has begun."""

    def warn(self, message: str) -> None:
        """Tell the user that something went wrong, although the run goes on."""

    def watch(self, meter: Meter) -> None:
        """Show `meter` until it is finished."""

    @contextmanager
    def metering(self, label: str, reason: str) -> Iterator[Meter]:
        """Show a new meter until the block ends."""
        meter = Meter(label, reason)
        self.watch(meter)
        try:
            yield meter
        finally:
            meter.finished = time.monotonic()
