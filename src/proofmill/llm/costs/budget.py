"""Keeps a run's spending under its cap. A try is sent only if its highest possible cost fits.

Before each try, the most that it could cost is reserved. When no further try fits, the run
publishes partial results and exits with 1. Cached replies, free models and local models are not
held back.

A model's token cap is trusted once a reply has kept to it. If a reply exceeds it, Proofmill warns
and continues as if there were no cap. Without a cap, it reserves at least twice the longest reply
that it has seen for the same step, so a much longer reply can overspend.

Until the first reply arrives, a very long one is assumed. If that does not fit, one request is sent
alone, so a run can exceed its budget by that one reply.

The cells of a model take turns, with about 4,000 items under way in all. If there are very many
cells, the budget may run out before the last ones get a turn.
"""

import asyncio
import math
from collections.abc import Callable
from dataclasses import dataclass, field

from proofmill.llm.cell import Call
from proofmill.llm.costs.estimates import Estimates
from proofmill.llm.costs.usage import Usage
from proofmill.llm.identity import ResolvedModel
from proofmill.llm.reply import RequestFailed
from proofmill.llm.responses.entry import CacheEntry
from proofmill.llm.responses.judging import TryResult


class OverBudget(RequestFailed):
    """The request does not fit the budget, and nothing in flight could make room for it."""


@dataclass
class Spending:
    """What a run has sent and spent so far."""

    requests_sent: int = 0
    """Requests that were tried, answered or not. Further tries are not counted."""
    cache_hits: int = 0
    cost_usd: float = 0
    estimated_usd: float = 0
    """The part of `cost_usd` that is estimated, because the server gave no counts."""
    on_the_wire_usd: float = 0
    """What the tries in flight would be charged if their bills never came."""
    unpriced: set[str] = field(default_factory=set)
    """The models without a price, whose replies `cost_usd` leaves out."""


@dataclass(eq=False, slots=True)
class Hold:
    """Money that is set aside for one try, until it is charged or released."""

    model: ResolvedModel
    call: Call | None
    """It is None for a request in a batch that an earlier run ordered."""
    most: Usage = Usage(0, 0, estimated=True)  # noqa: RUF009 (frozen)
    usd: float = 0
    on_the_wire_usd: float = 0


class Budget:
    """Reserves money before each try, and charges what the try cost afterwards."""

    def __init__(self, cap: float | None, record: Callable[[Spending], object]) -> None:
        """`cap` is in USD. `record` is called before each try is sent and after it is charged."""
        self.spending = Spending()
        self.estimates = Estimates()
        self._cap = math.inf if cap is None else cap
        self._record = record
        self._forfeited = 0.0
        self._held = 0.0
        self._holds: set[Hold] = set()
        self._queue = asyncio.Lock()
        self._freed = asyncio.Event()

    async def reserve(self, call: Call) -> Hold:
        """Wait until the try fits the budget and reserve its cost, or raise `OverBudget`."""
        hold = self._hold_for(call, alone=False)
        if not hold.usd or self._cap == math.inf:
            return hold
        async with self._queue:
            while not self._fits(hold := self._hold_for(call, alone=False)) and self._holds:
                self._freed.clear()
                await self._freed.wait()
            if not self._fits(hold) and not self._fits(hold := self._hold_for(call, alone=True)):
                raise OverBudget(f"The budget of ${self._cap:,g} has no room for more requests.")
            return self.add(hold)

    def add(self, hold: Hold) -> Hold:
        """Count `hold` as in flight, whether it fits or not."""
        if hold.usd:
            self._holds.add(hold)
            self._held += hold.usd
        return hold

    def count_sent(self, requests: int) -> None:
        self.spending.requests_sent += requests
        self._record(self.spending)

    def dispatch(self, call: Call, hold: Hold) -> None:
        """Record a try that is about to be sent, so that it is known even if the run is killed."""
        if hold.model.settings.price:
            hold.on_the_wire_usd = hold.model.cost_of(self.estimates.unbilled(call)) or 0
            self.spending.on_the_wire_usd += hold.on_the_wire_usd
        self.count_sent(not call.tries)

    def charge(self, hold: Hold, result: TryResult, *, long: bool = False) -> None:
        """Charge for a try, by estimate if the server gave no counts, and free the rest."""
        outcome, usage = result
        billed = hold.call.billed if hold.call else []
        if usage is not None:
            usage = usage if usage.is_known else self._estimate(hold, result, long)
            billed.append(usage)
            self._spend(hold, usage)
        if isinstance(outcome, CacheEntry):
            outcome.billed = [] if billed == [result.usage] else [*billed]
            if hold.call:
                self.estimates.learn(hold.call, outcome)
        self.release(hold)
        self._record(self.spending)

    def release(self, hold: Hold) -> None:
        """Free what is left of `hold`. It is safe to call twice."""
        self.spending.on_the_wire_usd -= hold.on_the_wire_usd
        hold.on_the_wire_usd = 0
        if hold in self._holds:
            self._holds.remove(hold)
            self._held = self._held - hold.usd if self._holds else 0
            self._freed.set()

    def forfeit(self, hold: Hold) -> None:
        """Keep the money of a batch that runs on set aside. The run that collects it is charged."""
        if hold in self._holds:
            self._forfeited += hold.usd
        self.release(hold)

    def _hold_for(self, call: Call, *, alone: bool) -> Hold:
        model = call.request.model
        if not model.settings.price:
            return Hold(model, call)
        most = self.estimates.upper_bound(call, alone=alone)
        usd = self.estimates.highest_cost(call, most) if self._cap < math.inf else 0
        return Hold(model, call, most, usd)

    def _estimate(self, hold: Hold, result: TryResult, long: bool) -> Usage:
        outcome, counted = result
        usage = self.estimates.unbilled(hold.call, long=long) if hold.call else hold.most
        read, written = (counted.read, counted.written) if counted else (None, None)
        if isinstance(outcome, CacheEntry):
            written = outcome.tokens_written
        return Usage(
            read or usage.read, usage.written if written is None else written, estimated=True
        )

    def _spend(self, hold: Hold, usage: Usage) -> None:
        cost = hold.model.cost_of(usage)
        if cost is None:
            self.spending.unpriced.update([] if hold.model.settings.local else [hold.model.name])
            return
        self.spending.cost_usd += cost
        self.spending.estimated_usd += cost if usage.estimated else 0

    def _fits(self, hold: Hold) -> bool:
        return self.spending.cost_usd + self._forfeited + self._held + hold.usd <= self._cap
