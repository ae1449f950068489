import re
import time

import pytest

from proofmill.progress import Meter
from proofmill.terminal.pace import Pace


def estimates(items, steps, side_by_side=64):
    """Seconds shown and truly left after each request, at one a second. Items take turns."""
    meter = Meter("cell", total=items)
    pace = Pace(meter)
    for first in range(0, items, side_by_side):
        for step in range(1, steps + 1):
            for _ in range(min(side_by_side, items - first)):
                meter.sent += 1
                meter.done += step == steps
                meter.started = time.monotonic() - meter.sent
                pace.observe()
                if shown := re.search(r"(\d+):(\d+):(\d+) left", str(pace)):
                    hours, minutes, seconds = map(int, shown.groups())
                    yield 3600 * hours + 60 * minutes + seconds, items * steps - meter.sent


@pytest.mark.parametrize("steps", [1, 2, 5])
def test_the_time_left_is_shown_early_and_is_never_far_off(steps):
    first_half = [pair for pair in estimates(1280, steps) if pair[1] > 640 * steps]
    assert first_half[0][1] > 0.85 * 1280 * steps
    assert all(0.75 * true < shown < 1.35 * true for shown, true in first_half)


def test_a_stage_that_has_sent_nothing_is_waiting():
    assert str(Pace(Meter("cell", total=9, done=3, cached=3))) == "waiting"


def test_shards_run_before_the_first_is_done():
    assert str(Pace(Meter("cell", unit="shards", total=2))) == "running"


def test_a_slow_rate_is_told_by_the_minute():
    assert str(Pace(Meter("cell", total=9, sent=1, started=time.monotonic() - 120))) == "0.5/min"
