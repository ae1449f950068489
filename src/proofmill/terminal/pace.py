"""How far a stage has come, how fast it goes, and how long it will take."""

import time
from datetime import timedelta

from proofmill.progress import Meter

_MAX_BOUND_RATIO = 1.5


class Pace:
    """A meter's rate and time left, which `str` puts into words.

    Both go by the requests sent. Going by finished items, as rich does, would mislead: cache hits
    take no time, and items of several requests finish in bursts.
    """

    def __init__(self, meter: Meter) -> None:
        self.meter = meter
        self._at_first_item: tuple[int, int] | None = None

    def observe(self) -> None:
        """Note the counts at the time when the first item is seen to be done."""
        if self._at_first_item is None and self.meter.done:
            self._at_first_item = self.meter.done, self.meter.sent + self.meter.cached

    def counts(self) -> str:
        """Say how much is done."""
        meter = self.meter
        done = f"{meter.done:,}/{meter.total:,}"
        if meter.unit:
            return f"{done} {meter.unit}" + (f", {meter.cached:,} reused" if meter.cached else "")
        reused = f", {meter.reused:,} more unchanged" if meter.reused else ""
        return f"{done} done, {meter.cached:,} cached, {meter.failed:,} failed{reused}"

    def status(self) -> str:
        """Say how an unfinished stage stands."""
        return f"{self.counts()}, {self}" if self.meter.total else "running"

    def __str__(self) -> str:
        meter = self.meter
        if not meter.sent:
            return "running" if meter.unit else "waiting"
        rate = meter.sent / (time.monotonic() - meter.started)
        speed = f"{rate:.1f}/s" if rate >= 1 else f"{rate * 60:.2g}/min"
        if (per_item := self._requests_per_item()) is None:
            return speed
        left = timedelta(seconds=round((meter.total - meter.done) * per_item / rate))
        return f"{speed}, {left} left"

    def _requests_per_item(self) -> float | None:
        """Estimate the requests that an item takes, or return None while that is too uncertain.

        Items under way have made requests too. So counting all requests gives an upper bound, and
        counting from the first finished item gives a lower one.
        """
        done, answered = self.meter.done, self.meter.sent + self.meter.cached
        if self._at_first_item is None or done == self._at_first_item[0]:
            return None
        done_then, answered_then = self._at_first_item
        most, fewest = answered / done, (answered - answered_then) / (done - done_then)
        return (most + fewest) / 2 if most <= _MAX_BOUND_RATIO * fewest else None
