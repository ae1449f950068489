"""Counts the tries in flight, so that a decision to stop can wait for their responses."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager


class TriesInFlight:
    """A counter that can be waited on.

    Rejections come back sooner than replies, so the first few responses are not a fair sample.
    """

    def __init__(self) -> None:
        self.count = 0
        self._ended = asyncio.Event()

    @contextmanager
    def counting(self) -> Iterator[None]:
        self.count += 1
        try:
            yield
        finally:
            self.count -= 1
            self._ended.set()

    async def wait_for_one(self) -> None:
        """Wait until the next try has ended."""
        self._ended.clear()
        await self._ended.wait()
