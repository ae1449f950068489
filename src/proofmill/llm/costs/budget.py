"""A run's spending, and the cap on it. A try goes only when the most that it may cost fits."""

import asyncio
import math
from collections.abc import Callable
from dataclasses import dataclass, field

from proofmill.config.settings import Model
from proofmill.llm.cell import Call
from proofmill.llm.costs.estimates import Estimates, tokens_written
from proofmill.llm.costs.usage import Usage, cost_of
from proofmill.llm.reply import RequestFailed
from proofmill.llm.responses.entry import Entry
from proofmill.llm.responses.judging import Judged

_FREE = Usage(0, 0, estimated=True)


class OverBudget(RequestFailed):
    """The request does not fit, and nothing in flight could make room."""


@dataclass
class Spending:
    requests_sent: int = 0
    """Requests that were tried, answered or not. Further tries are not counted."""
    cache_hits: int = 0
    cost_usd: float = 0
    estimated_usd: float = 0
    """The part of `cost_usd` that no server's count stands behind."""
    on_the_wire_usd: float = 0
    """What the tries in flight would be charged if their bills never came."""
    unpriced: set[str] = field(default_factory=set)
    """Endpoints whose replies `cost_usd` leaves out."""


@dataclass(eq=False, slots=True)
class Hold:
    """Money set aside for one try, until it is charged or released."""

    name: str
    model: Model
    most: Usage
    usd: float
    call: Call | None = None
    """None in a batch that an earlier run ordered."""
    on_the_wire_usd: float = 0


class Budget:
    def __init__(self, cap: float | None, record: Callable[[Spending], object]) -> None:
        """`record` is called before each try goes and after it is charged."""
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
        """Wait for room, or raise `OverBudget`."""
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
        """The try is about to go. It is on record first, in case the run is killed."""
        if hold.model.price:
            unseen = self.estimates.unseen(call, long=False)
            hold.on_the_wire_usd = cost_of([unseen], hold.model.price) or 0
            self.spending.on_the_wire_usd += hold.on_the_wire_usd
        self.count_sent(not call.tries)

    def charge(self, hold: Hold, judged: Judged, *, long: bool = False) -> None:
        """Charge for a try, by estimate if the server gave no counts, and free the rest."""
        outcome, usage = judged
        billed = hold.call.billed if hold.call else []
        if usage is not None:
            usage = usage if usage.is_known else self._estimate(hold, judged, long)
            billed.append(usage)
            self._spend(hold, usage)
        if isinstance(outcome, Entry):
            outcome.billed = [] if billed == [judged.usage] else [*billed]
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
        """Keep the budget clear for a batch that runs on. The run that collects it has the cost."""
        if hold in self._holds:
            self._forfeited += hold.usd
        self.release(hold)

    def _hold_for(self, call: Call, *, alone: bool) -> Hold:
        model = call.request.model
        if not model.settings.price:
            return Hold(model.name, model.settings, _FREE, 0, call)
        most = self.estimates.most(call, alone=alone)
        usd = self.estimates.dearest(call, most) if self._cap < math.inf else 0
        return Hold(model.name, model.settings, most, usd, call)

    def _estimate(self, hold: Hold, judged: Judged, long: bool) -> Usage:
        outcome, counted = judged
        usage = self.estimates.unseen(hold.call, long=long) if hold.call else hold.most
        read, written = (counted.read, counted.written) if counted else (None, None)
        if isinstance(outcome, Entry):
            written = tokens_written(outcome)
        return Usage(
            read or usage.read, usage.written if written is None else written, estimated=True
        )

    def _spend(self, hold: Hold, usage: Usage) -> None:
        cost = cost_of([usage], hold.model.price, batch=hold.model.batch)
        if cost is None:
            self.spending.unpriced.update([] if hold.model.local else [hold.name])
            return
        self.spending.cost_usd += cost
        self.spending.estimated_usd += cost if usage.estimated else 0

    def _fits(self, hold: Hold) -> bool:
        return self.spending.cost_usd + self._forfeited + self._held + hold.usd <= self._cap
