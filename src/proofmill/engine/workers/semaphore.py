"""How much work may run side by side."""

import asyncio
import math
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager


class MemorySemaphore:
    def __init__(self, places: int, memory: float = math.inf) -> None:
        self._places = places
        self._memory = memory * 3 / 4  # The rest is for the system, and for claims that are low.
        self._claims: list[int] = []
        self._freed = asyncio.Condition()

    @asynccontextmanager
    async def taken(self, memory: int) -> AsyncIterator[None]:
        """Wait for a free place and that much memory. One piece of work may always run alone."""

        def fits() -> bool:
            return len(self._claims) < self._places and sum(self._claims) + memory <= self._memory

        async with self._freed:
            try:
                await self._freed.wait_for(lambda: not self._claims or fits())
            except asyncio.CancelledError:
                self._freed.notify()  # It may just have been given the turn.
                raise
            self._claims.append(memory)
        try:
            yield
        finally:
            self._claims.remove(memory)
            await self.resize(self._places)

    async def resize(self, places: int) -> None:
        self._places = places
        async with self._freed:
            self._freed.notify(max(places - len(self._claims), 1))
