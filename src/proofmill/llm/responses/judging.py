"""Turns one response into the model's answer, or into a failure. Batches and endpoints share it.

A failure of the model is an answer. It counts in `n`, is paid for once, and has one of these
statuses:

- `truncated`: the reply reached a token limit, or the server gave neither a finish reason nor token
  counts.
- `refused`: the model or a content filter refused.
- `unparsed`: no answer can be read from the reply, or the server found that it breaks the schema.
- `too_long`: the prompt exceeds the context. This answer is not cached, so `run --force` asks again
  after you raise the limit.

A failure of the server has the status `error`. It is neither cached nor scored, and the next run
asks again. This includes a reply that the server broke off, and one with a finish reason that
neither Proofmill nor the model's `finish_reasons` knows. Cached replies are read by the same rules
as new ones.
"""

from collections.abc import Mapping
from typing import NamedTuple

from pydantic import JsonValue

from proofmill.llm.costs.usage import Usage
from proofmill.llm.http.credentials import Credentials
from proofmill.llm.identity import ResolvedModel
from proofmill.llm.responses.completion import Completion
from proofmill.llm.responses.entry import CacheEntry
from proofmill.llm.responses.failures import FailedTry, Response, classify


class TryResult(NamedTuple):
    """What one try came to: an answer or a failure, and the tokens that it may be billed for."""

    outcome: CacheEntry | FailedTry
    usage: Usage | None
    """The server's counts, which may be unknown. It is None if the try was surely free."""


def judge(
    response: Response,
    model: ResolvedModel,
    key: str,
    params: Mapping[str, JsonValue],
    credentials: Credentials,
) -> TryResult:
    body = credentials.redacted(response.body)
    entry = CacheEntry(key=key, body=body, seconds=response.seconds, identity=model.identity)
    if response.status and response.status < 300 and (completion := entry.completion):
        ended = completion.status(model.settings.finish_reasons, cap=None)
        return TryResult(entry if ended else _aborted(completion), completion.usage)

    failure = classify(response, params)
    usage = failure.usage if failure.may_be_billed else None
    match failure.kind:
        case "truncated" | "unparsed" | "refused" | "too_long" as verdict:
            entry.verdict = verdict
            return TryResult(entry, usage)
    return TryResult(failure, usage)


def _aborted(completion: Completion) -> FailedTry:
    if completion.has_known_finish:
        reason = completion.native_finish_reason or completion.finish_reason
        return FailedTry(
            "aborted", f"the server broke off its reply ({reason or 'no reason given'})"
        )
    return FailedTry(
        "aborted",
        f"the reply ended with the unknown finish reason '{completion.finish_reason}'",
        "If that means a whole reply, declare it in the model's `finish_reasons`.",
    )
