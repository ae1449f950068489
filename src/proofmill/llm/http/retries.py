"""Decides whether a failed try is worth another, and after how long.

- After a rate limit or during an outage, Proofmill waits for as long as the server asks. This does
  not use up `retries`. If no reply comes for too long, the model is stopped.
- After a server error for one prompt, or a lost connection, the request is tried again up to
  `retries` times, with growing waits.
- After a timeout, a connection that was lost late, or a reply that was broken off, it gets fewer
  retries, since each try may be billed.
- If the server rejects one prompt, that item fails and the others go on.

An outage is a status such as 502, 503, 504 or 529, a refused connection, or server errors for
several items with no reply between them. A prompt that fails while later ones are answered is not
part of an outage.
"""

import math
import time

from proofmill.llm.cell import Call
from proofmill.llm.http.pacing import backoff
from proofmill.llm.http.stops import ModelStopped, Rejected
from proofmill.llm.responses.failures import FailedTry

PATIENCE_SECONDS = 10 * 60
"""Seconds for which a rate limit or an outage is waited out."""
TRIES_TO_CONNECT = 4
"""Tries before giving up on an address that has never connected."""
ITEMS_IN_AN_OUTAGE = 4
"""Items in a row with a server error that count as an outage."""
MAX_BILLED_RETRIES = 2
"""Retries of a request whose tries may be billed."""
# With so few tries, the usual first waits would all pass within one second.
_BILLED_BACKOFF_START = 3


class RetryPolicy:
    """Tells an outage from a bad prompt, by how one endpoint's recent tries have ended."""

    def __init__(self, retries: int) -> None:
        self.ever_connected = False
        self._retries = retries
        self._last_answered = -math.inf
        """When the latest try that got an answer was sent."""
        self._failing: set[str] = set()

    def answered(self, sent_at: float) -> None:
        self._last_answered = max(self._last_answered, sent_at)
        self._failing.clear()

    def begin(self, call: Call) -> None:
        """Note, before a further try, whether a request sent after this one has been answered."""
        call.fails_alone |= bool(call.tries) and self._last_answered > call.sent_at

    def wait_after(self, call: Call, rejection: Rejected) -> float:
        """Return the seconds until the next try, or raise `rejection` or `ModelStopped`."""
        failure = rejection.failure
        if not failure.may_pass:
            raise rejection
        if not self.ever_connected and call.tries >= min(TRIES_TO_CONNECT, self._retries + 1):
            raise ModelStopped(f"{rejection} Check base_url, and that the server is running.")
        if self._retries and self._is_rate_limit_or_outage(call, failure):
            now = time.monotonic()
            call.waiting_since = min(call.waiting_since, now)
            if now - call.waiting_since < PATIENCE_SECONDS:
                return backoff(call.tries, failure.wait)
            if self._last_answered > call.waiting_since:
                raise rejection
            what = "rate limit did not lift" if failure.kind == "rate_limit" else "outage went on"
            raise ModelStopped(f"{rejection} The {what}; run again later.")

        call.errors += 1
        call.billed_errors += failure.kind in ("timeout", "aborted")
        if call.errors > self._retries or call.billed_errors > MAX_BILLED_RETRIES:
            raise rejection
        return backoff(call.errors + _BILLED_BACKOFF_START * bool(call.billed_errors), failure.wait)

    def _is_rate_limit_or_outage(self, call: Call, failure: FailedTry) -> bool:
        if failure.kind not in ("unavailable", "server_error"):
            return failure.kind == "rate_limit"
        fails_alone = call.fails_alone or call.failed_before
        if not fails_alone:
            self._failing.add(call.item_id)
        declared = failure.kind == "unavailable" and not fails_alone
        return declared or len(self._failing) >= ITEMS_IN_AN_OUTAGE
