"""Bounds how much of a run is in memory, while its models always have the next request waiting."""

import asyncio
import sys
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

from proofmill.config.settings import Model
from proofmill.warehouse.pieces import MAX_ITEMS

_MIN_WIDTH = 64
# So many may wait for their last replies before the next has to wait too.
_OPEN_PIECES = 8


class Lane:
    """The stages that ask the same models pass through here, piece by piece and in order.

    So a server gets one cell's prompts in a row, and can reuse their common prefix.
    """

    def __init__(self, models: Sequence[Model]) -> None:
        self.width = max(_MIN_WIDTH, 2 * sum(model.slots for model in models))
        """How many items are worked on at a time."""
        if any(model.batch for model in models):
            self.width = sys.maxsize  # A batch holds only the requests that wait together.
        self.turn = asyncio.Semaphore(self.width)
        self._room = self.width + _OPEN_PIECES * MAX_ITEMS
        self._held = 0
        self._door = asyncio.Lock()
        self._freed = asyncio.Event()

    @asynccontextmanager
    async def holding(self, items: int) -> AsyncIterator[None]:
        """Wait until a piece of that many items is needed, and its replies may be held."""
        async with self._door:
            async with self.turn:
                pass  # By now the earlier pieces have begun all their items.
            while self._held and self._held + items > self._room:
                self._freed.clear()
                await self._freed.wait()
            self._held += items
        try:
            yield
        finally:
            self._held -= items
            self._freed.set()
