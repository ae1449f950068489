"""Decides when the next try may be sent, under a model's rate limits or after a failure."""

import math
import random

FIRST_BACKOFF = 0.25
MAX_BACKOFF = 8.0
"""Longest wait between tries, in seconds, unless the server asks for more."""


class Pacer:
    """Spaces requests evenly, since providers enforce a minute's limit over shorter spans.

    Tokens are booked by estimate and corrected afterwards, which rate-limiting libraries cannot do.
    """

    def __init__(self, requests_per_minute: int | None, tokens_per_minute: int | None) -> None:
        self._per_request = 60 / (requests_per_minute or math.inf)
        self._per_token = 60 / (tokens_per_minute or math.inf)
        self._requests_free_at = self._tokens_free_at = -math.inf

    def take(self, tokens: int, now: float) -> float:
        """Book a request and return 0, or else return the seconds until it is worth trying."""
        wait = max(self._requests_free_at, self._tokens_free_at) - now
        if wait > 0:
            return wait
        self._requests_free_at = now + self._per_request
        self._tokens_free_at = now + tokens * self._per_token
        return 0

    def correct(self, booked: int, used: int) -> None:
        """Replace the tokens that were booked for a request by those that it used."""
        self._tokens_free_at += (used - booked) * self._per_token


def backoff(failures: int, asked: float | None) -> float:
    """Return the seconds to wait after `failures` in a row, at least what the server `asked`."""
    ceiling = min(MAX_BACKOFF, FIRST_BACKOFF * 2.0 ** min(failures - 1, 32))
    at_least = 0 if asked is None else asked + random.uniform(0.1, 0.5) * FIRST_BACKOFF
    return max(at_least, ceiling * random.uniform(0.5, 1))
