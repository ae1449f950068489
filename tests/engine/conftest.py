from datetime import UTC, datetime

import pytest

from proofmill.engine.fingerprints import periods


@pytest.fixture
def clock(monkeypatch):
    """It starts an hour before the end of a week."""

    class Clock(datetime):
        today = datetime(2026, 12, 27, 23, tzinfo=UTC)

        @classmethod
        def now(cls, zone):
            return cls.today

    monkeypatch.setattr(periods, "datetime", Clock)
    return Clock
