"""Decides what a failed request means, and what to do about it."""

import math
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Literal

from proofmill.llm.completion import as_object, parse_json, storable

LONGEST_WAIT = 15 * 60
_MOST_SEARCHED = 10_000

_TOO_LONG = re.compile(
    r"context_length_exceeded|exceed_context_size|string_above_max_length|prompt is too long"
    r"|maximum context length|maximum model length|exceeds the maximum number of tokens"
    r"|exceeds? (the )?(available |model's )?context"
)
_POLICY = re.compile(
    r"content[_ ](policy|filter|management policy)|usage polic|invalid_prompt|prohibited_content"
    r"|input was flagged"
)
# Codes, not prose: Gemini words a per-minute limit just as OpenAI words an empty account.
_EMPTY_ACCOUNT = re.compile(
    r"insufficient_quota|credit_balance_exhausted|spend_limit_exceeded|billing_not_active"
    r"|billing_hard_limit|credit balance is too low"
)
_DAILY_QUOTA = re.compile(r"per[ _-]?day|daily")
_BAD_KEY = re.compile(r"api_key_invalid|invalid_api_key|api key (not valid|expired)|valid api key")
_UNKNOWN_MODEL = re.compile(
    r"model_not_found|(unknown|invalid|no such) model|not a valid model"
    r"|\bmodel:? (\S{1,200} )?(does not exist|(is |was )?not found)"
)
_REJECTION = re.compile(
    r"unsupported|not support|unrecognized|unknown|not permitted|not allowed|invalid|must be"
)
_RETRY_DELAY = re.compile(r'"retrydelay":\s*"([\d.]{1,12})s"')


@dataclass(frozen=True)
class Response:
    """What one try gave. With no `status` nothing came back, and `body` says why."""

    status: int | None
    body: str
    headers: Mapping[str, str] = field(default_factory=dict)
    connected: bool = True


@dataclass(frozen=True)
class Failure:
    action: Literal["retry", "rate_limit", "stop", "skip", "too_long", "refused"]
    detail: str
    """The server's own words, which may be long and may quote the API key."""
    mend: str = ""
    wait: float | None = None
    """The seconds that the server asked for."""


def classify(response: Response, params: Collection[str]) -> Failure:
    """Judge a response that holds no reply. `params` names the fields that were sent."""
    if response.status is None:
        return Failure("retry", response.body)

    error = _error_in(response.body)
    status = response.status
    words = storable(str(error.get("message") or response.body))
    detail = f"HTTP {status}: {words}" if words else f"HTTP {status}"
    if status < 300:
        # Proxies that have begun to answer can only put the real status in the body.
        code = error.get("code")
        status = code if isinstance(code, int) and code >= 400 else 500
        detail = f"no reply in {detail}"
    body = response.body[:_MOST_SEARCHED].lower()
    wait = _asked_wait(response.headers, body)

    if status == 402 or _EMPTY_ACCOUNT.search(body):
        return Failure("stop", detail, "Add credit to the account, or raise its limit.")
    if status in (400, 413, 422, 500) and _TOO_LONG.search(body):
        return Failure("too_long", detail)
    if status in (400, 403) and _POLICY.search(body):
        return Failure("refused", words)
    if status in (401, 403) or (status == 400 and _BAD_KEY.search(body)):
        return Failure("stop", detail, "Check the API key that api_key_env names.")
    if status < 400 or status in (404, 405, 410) or (status < 429 and _UNKNOWN_MODEL.search(body)):
        return Failure("stop", detail, "Check model and base_url, which usually ends in /v1.")
    if status == 429 and "request too large" in body:
        return Failure("skip", detail, "It exceeds the account's tokens per minute by itself.")
    if status == 429 and _DAILY_QUOTA.search(body):
        return Failure("stop", detail, "The daily quota is used up; run again when it is renewed.")
    if status in (408, 409, 429) or status >= 500:
        if wait is not None and wait > LONGEST_WAIT:
            return Failure("stop", detail, f"Run again in {wait / 60:,.0f} minutes, as it asks.")
        return Failure("rate_limit" if status == 429 else "retry", detail, wait=wait)
    if name := _rejected_parameter(error, words[:_MOST_SEARCHED].lower(), params):
        return Failure("stop", detail, f'Set omit = ["{name}"] for this model, or mend its params.')
    return Failure("skip", detail)


def _error_in(body: str) -> dict[str, object]:
    document = parse_json(body)
    if isinstance(document, list) and document:
        document = document[0]
    outer = as_object(document)
    error = outer.get("error") or outer.get("detail") or outer
    return error if isinstance(error, dict) else {"message": error}


def _rejected_parameter(
    error: Mapping[str, object], words: str, params: Collection[str]
) -> str | None:
    for name in params:
        if error.get("param") == name:
            return name
    if not _REJECTION.search(words):
        return None
    mentions = {
        match.start(): name
        for name in params
        if (match := re.search(rf"\b{re.escape(name.lower())}\b", words))
    }
    return mentions[min(mentions)] if mentions else None


def _asked_wait(headers: Mapping[str, str], body: str) -> float | None:
    if (milliseconds := _number(headers.get("retry-after-ms", ""))) is not None:
        return milliseconds / 1000
    after = headers.get("retry-after", "")
    if (seconds := _number(after)) is not None:
        return seconds
    try:
        moment = parsedate_to_datetime(after)
    except (ValueError, OverflowError):
        delay = _RETRY_DELAY.search(body)
        return _number(delay[1]) if delay else None
    moment = moment.replace(tzinfo=moment.tzinfo or UTC)
    return max(0.0, (moment - datetime.now(UTC)).total_seconds())


def _number(text: str) -> float | None:
    try:
        number = float(text)
    except ValueError:
        return None
    return number if 0 <= number < math.inf else None
