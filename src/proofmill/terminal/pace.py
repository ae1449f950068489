"""How fast a stage goes, and how long it will take."""

import time
from datetime import timedelta

from proofmill.progress import Meter

_WIDEST_RATIO = 1.5


class Pace:
    """Cache hits take no time, so the rate and the time left go by the requests sent."""

    def __init__(self, meter: Meter) -> None:
        self.meter = meter
        self._at_first_item: tuple[int, int] | None = None

    def observe(self) -> None:
        if self._at_first_item is None and self.meter.done:
            self._at_first_item = self.meter.done, self.meter.sent + self.meter.cached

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
        """None until it is known, since items under way have made requests too.

        Counting all requests gives too many. Counting from the first finished item gives too few.
        """
        done, answered = self.meter.done, self.meter.sent + self.meter.cached
        if self._at_first_item is None or done == self._at_first_item[0]:
            return None
        done_then, answered_then = self._at_first_item
        most, fewest = answered / done, (answered - answered_then) / (done - done_then)
        return (most + fewest) / 2 if most <= _WIDEST_RATIO * fewest else None
