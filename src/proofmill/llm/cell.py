"""Tells a bad prompt from a fault that every prompt of a cell would meet.

Providers word their errors differently, so Proofmill also counts them. A rejection is blamed on its
prompt once a later prompt has been answered. Until then it is in doubt, and a long streak of such
rejections stops the cell. Filtered and over-long prompts in that streak count as errors.

The streak must be longer in a cell where many prompts fail individually. Items are asked in random
order, so that neighbours in a file cannot cause a streak. A prompt that failed individually in the
last run is tried again, but does not count towards a streak.

A content filter's refusal is cached and scored only once a later prompt has been answered. The last
few refusals of a cell are accepted if the cell's share of refusals makes them likely. Otherwise one
short control prompt is sent, to check that the account works. A cell in which every prompt is
refused is never scored.
"""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from proofmill.llm.costs.usage import Usage
from proofmill.llm.http.traffic import TriesInFlight
from proofmill.llm.reply import RequestFailed
from proofmill.llm.request import Request
from proofmill.llm.responses.entry import CacheEntry
from proofmill.progress import Meter

ITEMS_TO_STOP = 10
"""Fewest items that must fail in a row to stop a cell."""
_ITEMS_TO_DISTRUST = 3
# A streak is no accident when the cell's own share of rejections makes it less likely than this.
# A stop is considered before every try, so its bound is far lower than that at the cell's end.
_CHANCE_TO_STOP = 1e-7
_CHANCE_TO_DISTRUST = 1e-3


class CellStopped(RequestFailed):
    """The cell's requests are rejected whatever they ask. Other cells go on."""


@dataclass(eq=False, slots=True)
class Call:
    """One request on its way to a model, with the item that it is for and its tries so far."""

    request: Request
    cell: "CellMonitor"
    item_id: str
    purpose: str = "answer"
    tries: int = 0
    sent_at: float = -math.inf
    """When the first try was sent, on the monotonic clock."""
    billed: list[Usage] = field(default_factory=list)
    errors: int = 0
    """The failed tries that count against `retries`."""
    billed_errors: int = 0
    waiting_since: float = math.inf
    """When it first met a rate limit or an outage."""
    fails_alone: bool = False
    """Whether it has failed while the server answered others."""

    @property
    def step(self) -> tuple["CellMonitor", str]:
        """The cell and the purpose. Requests that share both get replies of similar size."""
        return self.cell, self.purpose

    @property
    def failed_before(self) -> bool:
        return self.cell.last_failures.get(self.request.key) == "error"


@dataclass(frozen=True, slots=True)
class _DoubtedRejection:
    """A rejection that is not yet known to be its prompt's fault."""

    item_id: str
    sent_at: float
    status: str
    message: str
    entry: CacheEntry | None


class CellMonitor:
    """Watches one stage's requests to one model, and stops them if all are being rejected.

    `last_failures` has the status of each request that failed in the stage's last run while others
    were answered. If such a request fails in the same way again, that is no sign of a wider fault.
    """

    def __init__(self, meter: Meter, last_failures: Mapping[str, str] | None = None) -> None:
        self.meter = meter
        self.last_failures = last_failures or {}
        self._answers = 0
        self._rejections = 0
        self._last_answered = -math.inf
        self._doubts: dict[str, _DoubtedRejection] = {}
        self.traffic = TriesInFlight()
        self.had_a_control = False
        self._stop_reason: str | None = None

    async def wait_for_turn(self) -> None:
        """Return when another try may be sent, or raise `CellStopped`.

        After a streak of rejections, new tries wait for the responses to those in flight.
        """
        while not self._stop_reason and self._is_streak(ITEMS_TO_STOP, _CHANCE_TO_STOP):
            if self.traffic.count:
                await self.traffic.wait_for_one()
            else:
                self._stop_reason = f"This cell was stopped. {self._streak_message()}"
        if self._stop_reason:
            raise CellStopped(self._stop_reason)

    def note_cache_hit(self, entry: CacheEntry) -> None:
        """Count an answer that came from the cache."""
        self._rejections += entry.turned_away
        self._answers += not entry.turned_away

    def note_stored(self, answers: int, rejections: int) -> None:
        """Count the requests of pieces that are reused, and so are not asked at all."""
        self._answers += answers
        self._rejections += rejections

    def received(self, call: Call, entry: CacheEntry) -> list[CacheEntry]:
        """Count a new response, and return the entries that can now be stored."""
        if entry.turned_away:
            # A prompt that is too long is not stored, since the server's limit may be raised.
            refusal = entry if entry.verdict == "refused" else None
            doubted = self._doubt(call, str(entry.verdict), entry.complaint, refusal)
            return [refusal] if refusal and not doubted else []
        self._answers += 1
        return [entry, *self.note_answer(call.sent_at)]

    def note_answer(self, sent_at: float) -> list[CacheEntry]:
        """Note that a prompt sent at `sent_at` was answered.

        That clears the rejections before it, so the refusals among them are returned to be stored.
        """
        self._last_answered = max(self._last_answered, sent_at)
        cleared = [key for key, doubt in self._doubts.items() if self._is_the_prompts_fault(doubt)]
        self._rejections += len(cleared)
        return [entry for key in cleared if (entry := self._doubts.pop(key).entry)]

    @property
    def needs_a_control(self) -> bool:
        """Whether one answer to a harmless prompt would make the last refusals credible."""
        refusals = [
            key for key in self.untrusted_rejections() if self._doubts[key].status == "refused"
        ]
        can_be_cleared = self._answers > 0 or len(refusals) < _ITEMS_TO_DISTRUST
        return bool(refusals) and can_be_cleared and not self.had_a_control

    def failed(self, call: Call, message: str) -> None:
        self._doubt(call, "error", message, None)

    def is_in_doubt(self, keys: Collection[str]) -> bool:
        """Whether any of these requests met a rejection that may not be its prompt's fault."""
        return not self._evidence().keys().isdisjoint(keys)

    def untrusted_rejections(self) -> dict[str, str]:
        """Return, by cache key, why each rejection that is still in doubt counts as an error."""
        doubts = self._evidence()
        unlikely = self._is_streak(_ITEMS_TO_DISTRUST, _CHANCE_TO_DISTRUST)
        if doubts and (self._stop_reason or unlikely):
            return dict.fromkeys(doubts, self._stop_reason or self._streak_message())
        unproven = "No other prompt was answered, so the account or the config may be at fault."
        return {
            key: f"{doubt.message} {unproven}"
            for key, doubt in doubts.items()
            if doubt.status == "refused" and not self._answers
        }

    def _doubt(self, call: Call, status: str, message: str, entry: CacheEntry | None) -> bool:
        """Record a rejection, and return whether it is in doubt."""
        key, doubt = (
            call.request.key,
            _DoubtedRejection(call.item_id, call.sent_at, status, message, entry),
        )
        if self.last_failures.get(key) == status or self._is_the_prompts_fault(doubt):
            self._rejections += 1
            return False
        self._doubts[key] = doubt
        return True

    def _is_the_prompts_fault(self, doubt: _DoubtedRejection) -> bool:
        if doubt.status == "too_long":
            # No account's fault is worded as a prompt's length, so a cached answer will do too.
            return self._answers > 0
        return doubt.sent_at <= self._last_answered

    def _evidence(self) -> dict[str, _DoubtedRejection]:
        return {
            key: doubt
            for key, doubt in self._doubts.items()
            if not self._is_the_prompts_fault(doubt)
        }

    def _is_streak(self, fewest: int, chance: float) -> bool:
        if len(self._doubts) < fewest:
            return False
        items = len({doubt.item_id for doubt in self._evidence().values()})
        share = (self._rejections + 1) / (self._rejections + self._answers + 2)
        return items >= fewest and (not self._answers or share**items < chance)

    def _streak_message(self) -> str:
        *_, last = self._evidence().values()
        advice = "Check the server, the account, its key and the model's params."
        if last.status == "too_long":
            advice = "Give the model a larger context, or lower its token cap."
        return f"Many prompts failed in a row, the last with: {last.message} {advice}"
