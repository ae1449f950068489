"""One cap on a run's spending. A request goes only when the most that it may cost still fits."""

import asyncio
import math
from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass
from typing import NamedTuple

from proofmill.config.settings import Model
from proofmill.llm.pacing import guess_input_tokens, guess_output_tokens, token_cap
from proofmill.llm.reply import Reply, RequestFailed
from proofmill.llm.request import Request

_UNSEEN_OUTPUT_TOKENS = 16_384
_UNSEEN_INPUT_RATIO = 2.0
_INPUT_MARGIN = 1.25
_TEMPLATE_TOKENS = 8
_FEWEST_BYTES_PER_TOKEN = 3


class OverBudget(RequestFailed):
    """The request does not fit, and nothing in flight could make room."""


class Tokens(NamedTuple):
    read: int
    written: int


@dataclass(eq=False)
class Hold:
    """Money set aside for one request, until `Budget.settle`."""

    model: Model
    most: Tokens
    request: Request | None = None
    step: Hashable = None

    @property
    def usd(self) -> float:
        return self.model.cost(*self.most)


class _Lengths:
    """What the replies to one step say about the next. Steps differ far more than items do."""

    def __init__(self) -> None:
        self.replies = 0
        self._longest = 1
        self._input_ratio = 0.0

    def learn(self, request: Request, reply: Reply) -> None:
        self.replies += 1
        self._longest = max(self._longest, _written(reply))
        self._input_ratio = max(self._input_ratio, (reply.input_tokens or 0) / _guess(request))

    def most(self, request: Request, alone: bool) -> Tokens:
        ratio = self._input_ratio * _INPUT_MARGIN or _UNSEEN_INPUT_RATIO
        if self.replies:
            # The longest of a few replies says little, so the margin starts wide.
            written = math.ceil(self._longest * (2 if alone else 2 + 6 / self.replies))
        else:
            written = guess_output_tokens(request.params) if alone else _UNSEEN_OUTPUT_TOKENS
        return Tokens(math.ceil(ratio * _guess(request)), token_cap(request.params) or written)


class Budget:
    def __init__(self, cap: float | None) -> None:
        self._cap = math.inf if cap is None else cap
        self._spent = 0.0
        self._held = 0.0
        self._holds: set[Hold] = set()
        self._lengths: defaultdict[Hashable, _Lengths] = defaultdict(_Lengths)
        self._queue = asyncio.Lock()
        self._freed = asyncio.Event()

    async def reserve(self, request: Request, step: Hashable) -> Hold:
        """Wait for room, or raise `OverBudget`. Requests of one `step` get replies of like size."""
        model, lengths = request.model.settings, self._lengths[step]
        hold = Hold(model, lengths.most(request, alone=False), request, step)
        if not hold.usd:
            return hold
        async with self._queue:
            while True:
                hold.most = lengths.most(request, alone=False)
                if self._fits(hold):
                    return self.add(hold)
                if not self._holds:
                    break
                self._freed.clear()
                await self._freed.wait()
            hold.most = lengths.most(request, alone=True)
            if not self._fits(hold):
                raise OverBudget(f"The budget of ${self._cap:,g} has no room for more requests.")
            return self.add(hold)

    def add(self, hold: Hold) -> Hold:
        """Count `hold` as in flight, whether it fits or not."""
        if hold.usd:
            self._holds.add(hold)
            self._held += hold.usd
        return hold

    def settle(self, hold: Hold, reply: Reply | None = None) -> None:
        """Charge for `reply`, by estimate if it has no counts, and free the rest. Once only."""
        if hold not in self._holds:
            return
        self._holds.remove(hold)
        self._held = self._held - hold.usd if self._holds else 0
        self._freed.set()
        if reply:
            self._spent += hold.model.cost(reply.input_tokens or hold.most.read, _written(reply))
            if hold.request:
                self.learn(hold.request, hold.step, reply)

    def forfeit(self, hold: Hold) -> None:
        """Charge in full for a request that may be billed, but whose reply will not be seen."""
        if hold in self._holds:
            self._spent += hold.usd
            self.settle(hold)

    def learn(self, request: Request, step: Hashable, reply: Reply) -> None:
        if self._cap < math.inf:
            self._lengths[step].learn(request, reply)

    def _fits(self, hold: Hold) -> bool:
        return self._spent + self._held + hold.usd <= self._cap


def _guess(request: Request) -> int:
    return guess_input_tokens(request.messages) + _TEMPLATE_TOKENS * max(1, len(request.messages))


def _written(reply: Reply) -> int:
    if reply.output_tokens is not None:
        return reply.output_tokens
    size = len(f"{reply.text}{reply.reasoning or ''}".encode())
    return math.ceil(size / _FEWEST_BYTES_PER_TOKEN)
