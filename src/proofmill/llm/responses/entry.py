"""A response as it is stored. New and stored responses are read by the same code."""

import math
import time
from functools import cached_property
from typing import Literal

from pydantic import BaseModel, Field, JsonValue

from proofmill.llm.costs.usage import Usage, cost_of
from proofmill.llm.http.credentials import one_sentence
from proofmill.llm.reply import Reply, ReplyStatus
from proofmill.llm.request import Request
from proofmill.llm.responses.completion import Completion, read_completion
from proofmill.llm.responses.error_body import ErrorBody, read_error
from proofmill.llm.tokens import token_cap

Verdict = Literal["truncated", "unparsed", "refused", "too_long"]

MIN_BYTES_PER_TOKEN = 3


def _now() -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%S+00:00", time.gmtime())


class CacheEntry(BaseModel):
    """One cached response. Fields may be added with a default, but never renamed or removed."""

    key: str
    body: str
    """The response as it came, so that a better reader needs no new request."""
    seconds: float | None
    """How long the request took. None means that it came in a batch, at a batch's price."""
    time: str = Field(default_factory=_now)
    """When the reply arrived, in ISO 8601."""
    identity: JsonValue
    context: int | None = None
    """The context size that the embedded server ran with."""
    verdict: Verdict | None = None
    """The status of an answer that the server gave as an error."""
    billed: list[Usage] = Field(default_factory=list)
    """Every try that was billed for this reply. It is empty if `body` counts the only one."""

    @cached_property
    def completion(self) -> Completion | None:
        return read_completion(self.body)

    @cached_property
    def error(self) -> ErrorBody:
        return read_error(self.body)

    @property
    def is_readable(self) -> bool:
        return bool(self.verdict or self.completion)

    @property
    def was_finished(self) -> bool:
        """Whether the reply is whole.

        The first release also stored those that the server broke off.
        """
        return bool(self.verdict or (self.completion and self.completion.status({}, cap=None)))

    @property
    def turned_away(self) -> bool:
        """Whether the server refused the prompt, or found it too long, before the model saw it."""
        return self.verdict in ("refused", "too_long")

    @property
    def usage(self) -> Usage:
        return (self.completion or self.error).usage

    @property
    def tokens_written(self) -> int | None:
        """The server's count of the output, or else a generous one from the text that it showed."""
        if self.usage.written is not None:
            return self.usage.written
        found = self.completion
        text = f"{found.text}{found.reasoning or ''}" if found else self.error.generation
        return None if text is None else math.ceil(len(text.encode()) / MIN_BYTES_PER_TOKEN)

    @property
    def complaint(self) -> str:
        return one_sentence(self.error.message)

    def as_json(self) -> dict[str, JsonValue]:
        """Return the entry as it is stored, without the later fields where they are empty."""
        return self.model_dump(exclude={n for n in ("verdict", "billed") if not getattr(self, n)})

    def reply(self, request: Request) -> Reply | None:
        """Return the model's answer to `request`, or None if the server broke it off."""
        settings, usage = request.model.settings, self.usage
        status: ReplyStatus
        if self.verdict:
            status, reasoning, finish_reason, named = self.verdict, None, None, None
            refused = self.verdict == "refused"
            text = self.complaint if refused else self.error.generation or ""
        else:
            found = self.completion
            ending = found and found.status(settings.finish_reasons, token_cap(request.params))
            if not (found and ending):
                return None
            # The embedded server drops what exceeds its context, without saying so.
            overflowed = self.context and (usage.read or 0) + (usage.written or 0) > self.context
            status = "truncated" if ending == "ok" and overflowed else ending
            text, reasoning, finish_reason = found.text, found.reasoning, found.finish_reason
            named = found.served_model
        return Reply(
            text,
            status,
            reasoning,
            finish_reason,
            input_tokens=usage.read,
            output_tokens=usage.written,
            seconds=None if self.turned_away else self.seconds,
            served_model=settings.local or named or settings.model,
            reasoning_tokens=usage.reasoning,
            cached_tokens=usage.cached,
            cost_usd=cost_of(self.billed or [usage], settings.price, batch=self.seconds is None),
        )
