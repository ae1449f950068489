"""Learns how many tokens a model may have in batches, which a provider tells only by refusing."""

import asyncio
import math
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

_FULL = re.compile(r"token_limit_exceeded|enqueued tokens?", re.IGNORECASE)
_TOKEN_COUNT = re.compile(r"(?<![\w.-])\d{4,12}(?![\w-])")
# Our count of tokens is a guess.
_MARGIN = 0.9


class QueueFull(Exception):
    """The provider refused the batch because its queue is full. The batch cost nothing."""

    def __init__(self, words: str) -> None:
        super().__init__(words)
        counts = map(int, _TOKEN_COUNT.findall(words.replace(",", "")))
        self.room = min(counts, default=math.inf) * _MARGIN
        """How many tokens, by our count, the limit in the server's words allows."""


def raise_if_full(words: str) -> None:
    if _FULL.search(words):
        raise QueueFull(words)


class BatchQueue:
    """Holds back one model's batches, once the provider has refused one for lack of room."""

    def __init__(self) -> None:
        self.limit = math.inf
        """The most tokens in one batch. Once there is a limit, batches go one at a time."""
        self._running = 0
        self._changed = asyncio.Condition()

    @asynccontextmanager
    async def turn(self, *, wait: bool = True) -> AsyncIterator[None]:
        async with self._changed:
            await self._changed.wait_for(
                lambda: not (wait and self._running and self.limit < math.inf)
            )
            self._running += 1
        try:
            yield
        finally:
            self._running -= 1
            async with self._changed:
                self._changed.notify_all()

    def shrink(self, tokens: int, requests: int, refusal: QueueFull) -> bool:
        """Lower the limit during a refused batch's turn, and return whether to try again."""
        alone = self._running == 1
        room = refusal.room
        if room >= tokens:
            room = tokens / 2 if alone else tokens
        self.limit = min(self.limit, room)
        return requests > 1 or not alone
