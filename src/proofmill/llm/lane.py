"""Bounds how much of a run is in memory, while its models always have the next request waiting.

Stages that ask the same models open their pieces in turn, as the model needs more requests.
"""

import asyncio
import sys
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager

from proofmill.config.settings import Model
from proofmill.warehouse.pieces import MAX_ITEMS

_MIN_WIDTH = 64
# So many may wait for their last replies before the next has to wait too.
_OPEN_PIECES = 8


class Lane:
    """The room for open pieces that all stages which ask the same models share."""

    def __init__(self, models: Sequence[Model]) -> None:
        self.width = max(_MIN_WIDTH, 2 * sum(model.slots for model in models))
        """How many of a stage's items are worked on at a time."""
        if any(model.batch for model in models):
            self.width = sys.maxsize  # A batch holds only the requests that wait together.
        self._room = self.width + _OPEN_PIECES * MAX_ITEMS
        self._held = 0
        self._door = asyncio.Lock()
        self._freed = asyncio.Event()

    @asynccontextmanager
    async def holding(self, items: int) -> AsyncIterator[None]:
        """Wait until the replies to that many more items may be held. One piece always fits."""
        async with self._door:
            while self._held and self._held + items > self._room:
                self._freed.clear()
                await self._freed.wait()
            self._held += items
        try:
            yield
        finally:
            self._held -= items
            self._freed.set()


class PieceQueue:
    """Opens one stage's pieces in order, as they are needed.

    Only one at a time waits for the lane, so cells take turns, and a budget is spread over them.
    """

    def __init__(self, lane: Lane) -> None:
        self.turn = asyncio.Semaphore(lane.width)
        """Items take it in the order in which they come, so an earlier piece ends first."""
        self._lane = lane
        self._door = asyncio.Lock()
        self._unfinished = 0
        self._one_finished = asyncio.Event()

    @asynccontextmanager
    async def asking(self, items: int) -> AsyncIterator[None]:
        """Wait until no earlier item waits for its turn, and until the lane has room."""
        self._unfinished += 1
        try:
            async with AsyncExitStack() as room:
                async with self._door:
                    await self.turn.acquire()
                    self.turn.release()
                    await room.enter_async_context(self._lane.holding(items))
                yield
        finally:
            self._unfinished -= 1
            self._one_finished.set()

    async def wait_while(self, condition: Callable[[], bool]) -> None:
        """Return once the condition is false, or no piece is left that could make it so."""
        while self._unfinished and condition():
            self._one_finished.clear()
            await self._one_finished.wait()
