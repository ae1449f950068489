"""Decides what a response without a reply means: whose failure it is, and how far it may reach."""

# Wording is only a first guess, since every provider has its own. What it misses is caught by
# counting: see `stops.py` for a model, `cell.py` for a cell, and `retries.py` for an outage.

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Literal

from pydantic import JsonValue

from proofmill.llm.costs.usage import Usage
from proofmill.llm.responses.error_body import ErrorBody, read_error
from proofmill.llm.tokens import cap_field, token_cap

MAX_WAIT = 15 * 60
"""Longest wait that a server may ask for, in seconds. A longer one stops the model."""
LONG_SECONDS = 30
"""Seconds after which a lost connection counts as late, since a reply was probably under way."""
SCHEMA_FIELD = "response_format"

Kind = Literal[
    # The model's, or the prompt's. Each is the status of an answer.
    "truncated",
    "unparsed",
    "refused",
    "too_long",
    # Another try may help, and this one was free.
    "rate_limit",
    "unavailable",
    "server_error",
    # Another try may help, but this one may have been billed.
    "lost",
    "timeout",
    "aborted",
    # No further try can help: this prompt, or every request like it.
    "rejected",
    "stop",
]

_CAP_REACHED = re.compile(
    r"(max[_ ](completion[_ ]|output[_ ])?tokens|model output limit)[^.\n]{0,40} (reached|hit)\b"
)
_ABOUT_THE_ACCOUNT = re.compile(r"quota|account|billing|budget|\bplan\b|per (minute|day|month)")
_THROTTLED = re.compile(r"throttl|rate.?limit|please wait")
_TEMPORARY = re.compile(
    r"overloaded|unreachable|timed out|temporar|(retry|try again) (shortly|later)"
)
_SCHEMA_NOT_MET = re.compile(
    r"json_validate_failed|output_parse_failed|failed to (generate|validate) json"
    r"|(output|generated json) (that )?does not match the expected"
)
_TOO_LONG = re.compile(
    r"context_length_exceeded|exceed_context_size|contextwindowexceeded|string_above_max_length"
    r"|(prompt|input|conversation) is too (long|large)|too many (input )?tokens"
    r"|max(imum)? (context|model|prompt|input) (length|size)|exceeds the maximum number of tokens"
    r"|(exceed(s|ed)?|longer than|larger than)[^.\n]{0,40} context"
    r"|context (length|size|window|limit)[^.\n]{0,20} exceeded|max_new_tokens` must be"
)
_ABOUT_OUTPUT = re.compile(r"max_\w*tokens|completion|output")
_FILTERED = re.compile(
    r"content[_ ]?(policy|filter|management policy|exists risk)|invalid_prompt|prohibited_content"
    r"|guardrail|data_inspection_failed|(input|prompt|content|request) was flagged|moderation"
)
# Codes, not prose: Gemini words a per-minute limit just as OpenAI words an empty account.
_NO_CREDIT_CODE = re.compile(
    r"insufficient_quota|credit_balance_exhausted|spend_limit_exceeded|billing_not_active"
    r"|billing_hard_limit|budget_exceeded"
)
_NO_CREDIT = re.compile(r"credit balance|insufficient (balance|credit)|(usage|spend(ing)?) limit")
_CLOSED_ACCOUNT = re.compile(
    r"(account|organi[sz]ation|project|key|access)\b[^.\n]{0,40}"
    r"(suspended|deactivated|disabled|banned|terminated|revoked)"
)
_BAD_KEY = re.compile(r"api[_ -]?key|unauthori[sz]ed|authentication|permission_(denied|error)")
_UNKNOWN_MODEL = re.compile(
    r"model_not_found|(unknown|invalid|no such) model|not a valid model"
    r"|\bmodel:? (\S{1,200} )?(does not exist|(is |was )?not found)"
)
_NO_CHAT = re.compile(
    r"not a chat model|only supported in v1/responses|not support(ed)?[^.\n]{0,20}\bchat"
    r"|(provide a|no|default) chat template|chatcompletion operation does not work"
)
_REJECTION = re.compile(
    r"unsupported|not support|unrecognized|unknown|not permitted|not allowed|invalid|must be"
)
_ABOUT_A_SCHEMA = re.compile(r"schema|grammar|structured output|minlength")
_DAILY_QUOTA = re.compile(r"per[ _-]?day|daily")
_SHORT_WINDOW = re.compile(r"per[ _-]?(min|sec)")
# Gemini names a quota that is renewed at midnight, and yet asks for a wait of seconds.
_FIXED_DAILY_QUOTA = re.compile(r"quotaid: \S*perday")
_ASKED_WAIT = re.compile(r"(?:try again (?:in|after)|retry (?:in|after)|retrydelay:) ([^\n,;]+)")
_DURATION = re.compile(r"\s*(\d{1,9}(?:\.\d{1,12})?) ?(ms|milli|h|m|s)[a-z]*")
_SECONDS_IN = {"ms": 0.001, "milli": 0.001, "s": 1, "m": 60, "h": 3600}
_GATEWAY_TIMEOUTS = (504, 524)
_UNAVAILABLE = (502, 503, 521, 522, 523, 529, *_GATEWAY_TIMEOUTS)

_ADD_CREDIT = "Add credit to the account, or raise its limit."
_CHECK_KEY = "Check the API key that api_key_env names."


@dataclass(frozen=True)
class Response:
    """What one try gave. If `status` is None, nothing came back, and `body` says why."""

    status: int | None
    body: str
    headers: Mapping[str, str] = field(default_factory=dict)
    seconds: float | None = None
    connected: bool = True
    timed_out: bool = False


@dataclass(frozen=True)
class FailedTry:
    """What a response without a reply means, and what the user can do about it."""

    kind: Kind
    detail: str = ""
    """The server's own words, which may be long and may quote a secret."""
    advice: str = ""
    wait: float | None = None
    """The seconds that the server asked for."""
    field: str | None = None
    """If set, a stop concerns only the requests that send this field with the same value."""
    certain: bool = False
    """Whether a stop is certain, because no prompt can have caused the error."""
    usage: Usage = Usage()  # noqa: RUF009 (frozen)

    @property
    def may_pass(self) -> bool:
        """Whether another try may succeed."""
        free = ("rate_limit", "unavailable", "server_error")
        return self.kind in (*free, "lost", "timeout", "aborted")

    @property
    def may_be_billed(self) -> bool:
        billed_kinds = ("truncated", "unparsed", "lost", "timeout", "aborted")
        return self.kind in billed_kinds or self.usage.is_known


def classify(response: Response, params: Mapping[str, JsonValue]) -> FailedTry:
    """Judge a response that holds no completion. `params` are the fields that were sent."""
    if response.status is None:
        if response.timed_out:
            return FailedTry("timeout", response.body, "Raise `timeout`, or lower the token cap.")
        return FailedTry(_loss(response) if response.connected else "unavailable", response.body)

    error, status = read_error(response.body), response.status
    detail = f"HTTP {status}: {error.message}" if error.message else f"HTTP {status}"
    if status < 300:
        detail = f"no reply in {detail}"
        # Proxies that have begun to answer can only put the real status in the body.
        if isinstance(error.code, int) and error.code >= 400:
            status = error.code
    wait = _asked_wait(response.headers, error.facts)
    failure = (
        _account_failure(status, error.facts, wait)
        or _temporary_failure(status, error.facts, wait)
        or _answer_given_as_error(status, error)
        or _request_failure(status, error, params)
        or _server_failure(status, response, error, wait)
    )
    return replace(failure, detail=detail, usage=error.usage)


def _temporary_failure(status: int, facts: str, wait: float | None) -> FailedTry | None:
    """Recognise a failure that is said to be temporary. It is never an answer."""
    if status not in (400, 403, 422, 500):
        return None
    if _THROTTLED.search(facts):
        return FailedTry("rate_limit", wait=wait)
    return FailedTry("server_error", wait=wait) if _TEMPORARY.search(facts) else None


def _answer_given_as_error(status: int, error: ErrorBody) -> FailedTry | None:
    """Recognise output of the model that the server reports as an error."""
    if status not in (400, 422, 500) or _ABOUT_THE_ACCOUNT.search(error.facts):
        return None
    if status < 500 and _CAP_REACHED.search(error.facts):
        return FailedTry("truncated")
    if error.generation is not None or _SCHEMA_NOT_MET.search(error.facts):
        return FailedTry("unparsed")
    return None


def _account_failure(status: int, facts: str, wait: float | None) -> FailedTry | None:
    if _NO_CREDIT_CODE.search(facts) or (status == 402 and wait is None):
        return FailedTry("stop", advice=_ADD_CREDIT, certain=True)
    if status == 401:
        return FailedTry("stop", advice=_CHECK_KEY, certain=True)
    if status == 429 and "request too large" in facts:
        return FailedTry(
            "rejected", advice="This one request exceeds the account's limit of tokens per minute."
        )
    only_daily = _DAILY_QUOTA.search(facts) and not _SHORT_WINDOW.search(facts)
    if _FIXED_DAILY_QUOTA.search(facts) or (status == 429 and wait is None and only_daily):
        advice = "The daily quota is used up; run again when it is renewed."
        return FailedTry("stop", advice=advice, certain=True)
    if wait is not None and wait > MAX_WAIT:
        advice = f"Run again in {wait / 60:,.0f} minutes, as the server asks."
        return FailedTry("stop", advice=advice, certain=True)
    if status == 429 or (status in (402, 403) and wait is not None):
        return FailedTry("rate_limit", wait=wait)
    if status in (400, 403):
        if _NO_CREDIT.search(facts):
            return FailedTry("stop", advice=_ADD_CREDIT)
        if _CLOSED_ACCOUNT.search(facts):
            return FailedTry("stop", advice="Ask the provider about the account.")
        if _BAD_KEY.search(facts):
            return FailedTry("stop", advice=_CHECK_KEY)
    return None


def _request_failure(
    status: int, error: ErrorBody, params: Mapping[str, JsonValue]
) -> FailedTry | None:
    facts = error.facts
    if status in (400, 404, 405, 422, 500, 501) and _NO_CHAT.search(facts):
        advice = (
            "This model has no chat endpoint, and Proofmill asks only through /chat/completions. "
            "Name a chat model, or give the server a chat template."
        )
        return FailedTry("stop", advice=advice)
    # Without a length, a 500 may mean that other requests have filled a context that all share.
    measured = status == 500 and re.search(r"\d{3}", error.message)
    if (measured or status in (400, 413, 422)) and _TOO_LONG.search(facts):
        return _over_length(error.message, params)
    if status in (400, 403, 422, 451) and _FILTERED.search(facts):
        return FailedTry("refused")
    if status < 300 or status in (408, 409) or status >= 500:
        return None
    if name := _rejected_field(error, params):
        advice = f'Set omit = ["{name}"] for this model, or correct its params.'
        if name == SCHEMA_FIELD:
            # With the field omitted, a `+schema` cell would be the plain method under a false name.
            advice = "This server cannot enforce the schema; use a method without it."
        return FailedTry("stop", advice=advice, field=name)
    # A router answers 404 when none of its providers takes a schema.
    no_such_path = status in (405, 410) or (status == 404 and SCHEMA_FIELD not in params)
    if status < 400 or no_such_path or _UNKNOWN_MODEL.search(facts):
        return FailedTry("stop", advice="Check model and base_url, which usually ends in /v1.")
    return FailedTry("rejected")


def _server_failure(
    status: int, response: Response, error: ErrorBody, wait: float | None
) -> FailedTry:
    if error.usage.is_known:
        return FailedTry("aborted", wait=wait)
    cut_short = status < 300 and response.body.lstrip()[:1] in ("{", "") and not error.code
    # A gateway that waited before it gave up had passed the request on.
    abandoned = status in _GATEWAY_TIMEOUTS and (response.seconds or 0) >= 1
    if cut_short or abandoned:
        return FailedTry(_loss(response), wait=wait)
    return FailedTry("unavailable" if status in _UNAVAILABLE else "server_error", wait=wait)


def _loss(response: Response) -> Kind:
    return "timeout" if (response.seconds or 0) > LONG_SECONDS else "lost"


def _over_length(message: str, params: Mapping[str, JsonValue]) -> FailedTry:
    """The token cap is to blame if it is at least half of the largest length in the message."""
    name, cap = cap_field(params), token_cap(params)
    lengths = [int(each) for each in re.findall(r"\b\d{1,9}\b", message.replace(",", ""))]
    # Named just once and not by its field, the number may be the context's size.
    mentioned = lengths.count(cap or -1) > 1 or (cap in lengths and _ABOUT_OUTPUT.search(message))
    if cap and mentioned and 2 * cap >= max(lengths):
        advice = f"{name} = {cap} leaves no room for the prompt. Lower it in the model's params."
        return FailedTry("stop", advice=advice, field=name)
    return FailedTry("too_long")


def _rejected_field(error: ErrorBody, params: Mapping[str, JsonValue]) -> str | None:
    if isinstance(error.param, str) and (named := error.param.partition(".")[0]) in params:
        return named
    words = error.message.lower()
    if SCHEMA_FIELD in params and _ABOUT_A_SCHEMA.search(words):
        return SCHEMA_FIELD
    if not _REJECTION.search(words):
        return None
    mentions = {
        match.start(): name
        for name in params
        if (match := re.search(rf"\b{re.escape(name.lower())}\b", words))
    }
    return mentions[min(mentions)] if mentions else None


def _asked_wait(headers: Mapping[str, str], facts: str) -> float | None:
    if (milliseconds := _number(headers.get("retry-after-ms", ""))) is not None:
        return milliseconds / 1000
    after = headers.get("retry-after", "")
    if (seconds := _number(after)) is not None:
        return seconds
    try:
        moment = parsedate_to_datetime(after)
    except (ValueError, OverflowError):
        return _duration(asked[1]) if (asked := _ASKED_WAIT.search(facts)) else None
    moment = moment.replace(tzinfo=moment.tzinfo or UTC)
    return max(0.0, (moment - datetime.now(UTC)).total_seconds())


def _duration(text: str) -> float | None:
    """Return the seconds in a leading `864ms`, `6m30s` or `20 seconds`."""
    seconds, position = 0.0, 0
    while part := _DURATION.match(text, position):
        seconds += float(part[1]) * _SECONDS_IN[part[2]]
        position = part.end()
    return seconds if position else None


def _number(text: str) -> float | None:
    try:
        number = float(text)
    except ValueError:
        return None
    return number if 0 <= number < math.inf else None
