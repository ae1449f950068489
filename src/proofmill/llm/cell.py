"""Tells a bad prompt from a fault that every prompt of a cell would meet.

A rejection counts as the prompt's own once a prompt that was sent later has been answered. Until
then it is in doubt, and too many doubts in a row stop the cell.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

from proofmill.llm.costs.usage import Usage
from proofmill.llm.http.traffic import Traffic
from proofmill.llm.reply import RequestFailed
from proofmill.llm.request import Request
from proofmill.llm.responses.entry import Entry
from proofmill.progress import Meter

ITEMS_TO_STOP = 10
_ITEMS_TO_DISBELIEVE = 3
# A streak is no accident when the cell's own share of rejections makes it less likely than this.
# A stop is considered before every try, so its bound is far lower than that at the cell's end.
_CHANCE_TO_STOP = 1e-7
_CHANCE_TO_DISBELIEVE = 1e-3


class CellStopped(RequestFailed):
    """The cell's requests are rejected whatever they ask. Other cells go on."""


@dataclass(eq=False, slots=True)
class Call:
    """One request on its way, with who asks it and what its tries have come to."""

    request: Request
    cell: "Cell"
    item_id: str
    purpose: str = "answer"
    tries: int = 0
    sent_at: float = -math.inf
    """When the first try went, on the monotonic clock."""
    billed: list[Usage] = field(default_factory=list)

    @property
    def step(self) -> tuple["Cell", str]:
        """The requests of one step get replies of like size."""
        return self.cell, self.purpose

    @property
    def failed_before(self) -> bool:
        return self.cell.last_failures.get(self.request.key) == "error"


@dataclass(frozen=True, slots=True)
class _Doubt:
    item_id: str
    sent_at: float
    status: str
    message: str
    entry: Entry | None


class Cell:
    """One stage's requests to one model.

    `last_failures` has the status of each request that failed by itself when the stage last ran,
    while others were answered. To fail in the same way again is no sign of a wider fault.
    """

    def __init__(self, meter: Meter, last_failures: Mapping[str, str] | None = None) -> None:
        self.meter = meter
        self.last_failures = last_failures or {}
        self._answers = 0
        self._rejections = 0
        self._last_answered = -math.inf
        self._doubts: dict[str, _Doubt] = {}
        self.traffic = Traffic()
        self._stop_reason: str | None = None

    async def wait_for_turn(self) -> None:
        """Raises `CellStopped`. A streak holds new tries back until those on the wire land."""
        while not self._stop_reason and self._is_streak(ITEMS_TO_STOP, _CHANCE_TO_STOP):
            if self.traffic.tries:
                await self.traffic.next_landing()
            else:
                self._stop_reason = f"This cell was stopped. {self._streak_message()}"
        if self._stop_reason:
            raise CellStopped(self._stop_reason)

    def found(self, entry: Entry) -> None:
        """The cache had the answer."""
        self._rejections += entry.turned_away
        self._answers += not entry.turned_away

    def received(self, call: Call, entry: Entry) -> list[Entry]:
        """Take in a new answer, and give those that can now be stored."""
        if entry.turned_away:
            # A prompt that is too long is not stored, since the server's limit may be raised.
            refusal = entry if entry.verdict == "refused" else None
            doubted = self._doubt(call, str(entry.verdict), entry.complaint, refusal)
            return [refusal] if refusal and not doubted else []
        self._answers += 1
        return [entry, *self.vouch(call.sent_at)]

    def vouch(self, sent_at: float) -> list[Entry]:
        """A prompt sent at that time was answered. Gives the refusals that can now be stored."""
        self._last_answered = max(self._last_answered, sent_at)
        cleared = [key for key, doubt in self._doubts.items() if self._is_its_own(doubt)]
        self._rejections += len(cleared)
        return [entry for key in cleared if (entry := self._doubts.pop(key).entry)]

    @property
    def needs_a_control(self) -> bool:
        """Whether refusals would be believed if only the account were known to work."""
        refusals = [key for key in self.disbelieved() if self._doubts[key].status == "refused"]
        return bool(refusals) and (self._answers > 0 or len(refusals) < _ITEMS_TO_DISBELIEVE)

    def failed(self, call: Call, message: str) -> None:
        self._doubt(call, "error", message, None)

    def disbelieved(self) -> dict[str, str]:
        """Once all is asked: by key, why a prompt that was turned away counts as an error."""
        doubts = self._evidence()
        unlikely = self._is_streak(_ITEMS_TO_DISBELIEVE, _CHANCE_TO_DISBELIEVE)
        if doubts and (self._stop_reason or unlikely):
            return dict.fromkeys(doubts, self._stop_reason or self._streak_message())
        unproven = "No other prompt was answered, so the account or the config may be at fault."
        return {
            key: f"{doubt.message} {unproven}"
            for key, doubt in doubts.items()
            if doubt.status == "refused" and not self._answers
        }

    def _doubt(self, call: Call, status: str, message: str, entry: Entry | None) -> bool:
        key, doubt = call.request.key, _Doubt(call.item_id, call.sent_at, status, message, entry)
        if self.last_failures.get(key) == status or self._is_its_own(doubt):
            self._rejections += 1
            return False
        self._doubts[key] = doubt
        return True

    def _is_its_own(self, doubt: _Doubt) -> bool:
        if doubt.status == "too_long":
            # No account's fault is worded as a prompt's length, so a cached answer will do too.
            return self._answers > 0
        return doubt.sent_at <= self._last_answered

    def _evidence(self) -> dict[str, _Doubt]:
        return {key: doubt for key, doubt in self._doubts.items() if not self._is_its_own(doubt)}

    def _is_streak(self, fewest: int, chance: float) -> bool:
        if len(self._doubts) < fewest:
            return False
        items = len({doubt.item_id for doubt in self._evidence().values()})
        share = (self._rejections + 1) / (self._rejections + self._answers + 2)
        return items >= fewest and (not self._answers or share**items < chance)

    def _streak_message(self) -> str:
        *_, last = self._evidence().values()
        mend = "Check the server, the account, its key and the model's params."
        if last.status == "too_long":
            mend = "Give the model a larger context, or lower its token cap."
        return f"Prompt after prompt failed: {last.message} {mend}"
