from datetime import UTC, datetime

import pytest

from proofmill.engine.fingerprints import item_periods, periods


@pytest.fixture
def clock(monkeypatch):
    """It starts an hour before the end of a week."""

    class Clock(datetime):
        today = datetime(2026, 12, 27, 23, tzinfo=UTC)

        @classmethod
        def now(cls, zone):
            return cls.today

    for module in (periods, item_periods):
        monkeypatch.setattr(module, "datetime", Clock)
    return Clock
