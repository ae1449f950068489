"""Whether a failed try is worth another, and after how long.

A rate limit or an outage is waited out, whatever `retries` says, since it is no fault of the
request. A prompt that fails while others are answered has only its `retries`.
"""

import math
import time
from dataclasses import dataclass

from proofmill.llm.cell import Call
from proofmill.llm.http.pacing import backoff
from proofmill.llm.responses.failures import Failure

PATIENCE_SECONDS = 10 * 60
TRIES_TO_CONNECT = 4
ITEMS_IN_AN_OUTAGE = 4
MAX_BILLED_RETRIES = 2
# With so few tries, the usual first waits would all pass within one second.
_BILLED_BACKOFF_START = 3


@dataclass(slots=True)
class Tries:
    """What one request has used of its allowances."""

    fails_alone: bool
    """It has failed while the server answered others."""
    errors: int = 0
    billed: int = 0
    waiting_since: float = math.inf


class GiveUp(Exception):
    """With a `mend`, the other requests to the model are lost too."""

    def __init__(self, mend: str | None = None) -> None:
        self.mend = mend


class Retries:
    """One endpoint's record of recent tries."""

    def __init__(self, retries: int) -> None:
        self.ever_connected = False
        self._retries = retries
        self._last_answered = -math.inf
        """When the latest try that got an answer was sent."""
        self._failing: set[str] = set()

    def answered(self, sent_at: float) -> None:
        self._last_answered = max(self._last_answered, sent_at)
        self._failing.clear()

    def begin(self, call: Call, tries: Tries) -> None:
        tries.fails_alone |= bool(call.tries) and self._last_answered > call.sent_at

    def wait_after(self, call: Call, tries: Tries, failure: Failure) -> float:
        """The seconds until the next try. Raises `GiveUp`."""
        if not self.ever_connected and call.tries >= min(TRIES_TO_CONNECT, self._retries + 1):
            raise GiveUp("Check base_url, and that the server is running.")
        if self._retries and self._is_the_servers_state(call, tries, failure):
            now = time.monotonic()
            tries.waiting_since = min(tries.waiting_since, now)
            if now - tries.waiting_since < PATIENCE_SECONDS:
                return backoff(call.tries, failure.wait)
            if self._last_answered > tries.waiting_since:
                raise GiveUp
            what = "rate limit did not lift" if failure.kind == "rate_limit" else "outage went on"
            raise GiveUp(f"The {what}; run again later.")

        tries.errors += 1
        tries.billed += failure.kind in ("timeout", "aborted")
        if tries.errors > self._retries or tries.billed > MAX_BILLED_RETRIES:
            raise GiveUp
        return backoff(tries.errors + _BILLED_BACKOFF_START * bool(tries.billed), failure.wait)

    def _is_the_servers_state(self, call: Call, tries: Tries, failure: Failure) -> bool:
        if failure.kind not in ("unavailable", "server_error"):
            return failure.kind == "rate_limit"
        if not tries.fails_alone:
            self._failing.add(call.item_id)
        declared = failure.kind == "unavailable" and not tries.fails_alone
        return declared or len(self._failing) >= ITEMS_IN_AN_OUTAGE
