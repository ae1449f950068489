"""A response as it is stored, and the one rule by which it is read, be it new or years old."""

import time
from functools import cached_property
from typing import Literal

from pydantic import BaseModel, Field, JsonValue

from proofmill.llm.costs.usage import Usage, cost_of
from proofmill.llm.http.credentials import one_sentence
from proofmill.llm.http.pacing import token_cap
from proofmill.llm.reply import Reply, ReplyStatus
from proofmill.llm.request import Request
from proofmill.llm.responses.completion import Completion, read_completion
from proofmill.llm.responses.error_body import read_error

Verdict = Literal["truncated", "unparsed", "refused", "too_long"]


def _now() -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%S+00:00", time.gmtime())


class Entry(BaseModel):
    """Frozen: fields may be added with a default, but never renamed or removed."""

    key: str
    body: str
    """The response as it came, so that a better reader needs no new request."""
    seconds: float | None
    """None if it came in a batch, which is how its price is known to be a batch's."""
    time: str = Field(default_factory=_now)
    """When the reply arrived, in ISO 8601."""
    identity: JsonValue
    context: int | None = None
    """The context size that the embedded server ran with."""
    verdict: Verdict | None = None
    """The status of an answer that the server gave as an error."""
    billed: list[Usage] = Field(default_factory=list)
    """Every try that was billed for this reply. Empty: just the one that `body` counts."""

    @cached_property
    def completion(self) -> Completion | None:
        return read_completion(self.body)

    @property
    def is_readable(self) -> bool:
        return bool(self.verdict or self.completion)

    @property
    def was_finished(self) -> bool:
        """The first release also stored replies that the server broke off."""
        return bool(self.verdict or (self.completion and self.completion.status({}, cap=None)))

    @property
    def turned_away(self) -> bool:
        """The server would not put the prompt to the model."""
        return self.verdict in ("refused", "too_long")

    @cached_property
    def usage(self) -> Usage:
        return (self.completion or read_error(self.body)).usage

    @property
    def written_bytes(self) -> int | None:
        """The size of all that the model wrote, if the server showed it."""
        found = self.completion
        text = f"{found.text}{found.reasoning or ''}" if found else read_error(self.body).generation
        return None if text is None else len(text.encode())

    @property
    def complaint(self) -> str:
        return one_sentence(read_error(self.body).message)

    def as_json(self) -> dict[str, JsonValue]:
        """The later fields are left out where they are empty, as they are in most entries."""
        return self.model_dump(exclude={n for n in ("verdict", "billed") if not getattr(self, n)})

    def reply(self, request: Request) -> Reply | None:
        """The model's answer to `request`, or None if the server broke it off."""
        settings, usage = request.model.settings, self.usage
        status: ReplyStatus
        if self.verdict:
            status, reasoning, finish_reason, named = self.verdict, None, None, None
            refused = self.verdict == "refused"
            text = self.complaint if refused else read_error(self.body).generation or ""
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
