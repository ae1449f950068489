"""Runs a method against the cache alone, and collects the requests that can be asked now.

Each cache miss is kept and then fails, so no exported request depends on a made-up reply. An import
finds the same requests again, so an export need not be recorded.
"""

import asyncio
from collections.abc import Sequence

from proofmill.llm.asking import Asker
from proofmill.llm.gateway import Gateway
from proofmill.llm.identity import ResolvedModel
from proofmill.llm.reply import Reply, RequestFailed
from proofmill.llm.request import Request
from proofmill.progress import Meter

# A cache hit never waits, and a `together` takes about three turns of the event loop.
_TURNS_FOR_OTHER_BRANCHES = 30


class CollectingAsker(Asker):
    """An `Asker` that sends nothing. It keeps each cache miss, and lets that request fail.

    No reply is made up, so each request that it keeps is just what a run would send.
    """

    def __init__(self, gateway: Gateway, models: Sequence[ResolvedModel]) -> None:
        super().__init__(gateway, models, Meter("requests"))
        self.missing: dict[str, Request] = {}
        """By cache key, since equal requests are asked once."""
        self._failed_items: set[tuple[str, int]] = set()

    async def fetch(self, request: Request, item_id: str, purpose: str) -> Reply:
        if reply := self._gateway.stored(request):
            return reply
        # A method that goes on after a failure may ask something else once it has the reply.
        if (item := (item_id, request.repeat)) not in self._failed_items:
            self.missing.setdefault(request.key, request)
            for _ in range(_TURNS_FOR_OTHER_BRANCHES):
                await asyncio.sleep(0)
            self._failed_items.add(item)
        raise RequestFailed("no reply is in the cache.")
