"""Counts tries on the wire, so that a verdict on rejections can wait for the replies."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager


class Traffic:
    """Rejections come back sooner than replies, so the first few responses are no fair sample."""

    def __init__(self) -> None:
        self.tries = 0
        self._landed = asyncio.Event()

    @contextmanager
    def one_more(self) -> Iterator[None]:
        self.tries += 1
        try:
            yield
        finally:
            self.tries -= 1
            self._landed.set()

    async def next_landing(self) -> None:
        self._landed.clear()
        await self._landed.wait()
