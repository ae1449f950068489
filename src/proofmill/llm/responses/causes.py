"""Names the cause of a failed request, in words that are safe to send anywhere."""

import re
from collections.abc import Iterator
from http import HTTPStatus

_STOPPED = re.compile(r"\A(Model '.*?' was stopped: |This cell was stopped\. )", re.DOTALL)
_STATUS = re.compile(r"\bHTTP (\d{3})\b")
_STATUS_NAMES = {str(each.value): f" ({each.phrase})" for each in HTTPStatus}
# Each is matched at the start of an error, where a provider's text never stands.
_CAUSES = {
    r"The environment variable (\w+) is not set": r"the environment variable \1 is not set",
    r"The environment variable (\w+) holds": r"the environment variable \1 holds no usable key",
    "The budget of": "the budget ran out",
    "no reply is in the cache": "the run is offline, and the cache has no reply",
    "no reply has been imported": "no reply has been imported",
    "no reply within the timeout": "no reply came within the timeout",
    "cannot connect to": "the server cannot be reached",
    "lost the connection to": "the connection was lost",
    "no reply in HTTP": "the response held no reply",
    "the server broke off": "the server broke off its reply",
    "the reply ended with the unknown": "the reply has an unknown finish reason",
}


def cause_of(error: str) -> str:
    """Return the kind of an error. Of a provider's text, only the HTTP status gets into it."""
    return next(_causes(_STOPPED.sub("", error)), "an error that llm_calls describes")


def _causes(error: str) -> Iterator[str]:
    for start, words in _CAUSES.items():
        if match := re.match(start, error):
            yield match.expand(words)
    if match := _STATUS.search(error):
        yield f"HTTP {match[1]}{_STATUS_NAMES.get(match[1], '')}"
