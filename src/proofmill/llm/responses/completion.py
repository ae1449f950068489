"""Reads a chat completion's raw body, however loosely it keeps to the format."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from proofmill.llm.costs.usage import Usage
from proofmill.llm.reply import ReplyStatus
from proofmill.llm.responses.loose_json import as_object, as_text, parse_json
from proofmill.llm.responses.reasoning import split_reasoning
from proofmill.llm.responses.token_counts import read_usage

_NO_FINISH = "null"

_FINISH_REASONS: dict[ReplyStatus | None, str] = {
    "ok": """stop eos eos_token end_turn stop_sequence complete completed
        tool_calls tool_use function_call""",
    "truncated": """length model_length max_tokens max_output_tokens token_limit
        model_context_window_exceeded repetition repetition_truncation""",
    "refused": """content_filter content_filtered refusal safety sensitive recitation blocklist
        prohibited_content spii guardrail_intervened""",
    None: "error abort aborted cancelled timeout network_error insufficient_system_resource",
}
_STATUSES = {word: status for status, words in _FINISH_REASONS.items() for word in words.split()}


@dataclass(frozen=True, slots=True)
class Completion:
    """The parts of a chat completion that Proofmill uses."""

    text: str
    reasoning: str | None
    refused: bool
    finish_reason: str | None
    native_finish_reason: str | None
    """What the provider behind a router said. Routers turn words that they lack into `stop`."""
    usage: Usage
    served_model: str | None

    def status(self, declared: Mapping[str, str], cap: int | None) -> ReplyStatus | None:
        """Return how the reply ended, or None if the server broke off or gave an unknown reason.

        `declared` translates the server's own finish reasons, and `cap` is the token limit sent.
        """
        if self.refused:
            return "refused"
        word = _word(self.finish_reason)
        word = declared.get(word, word)
        if word == _NO_FINISH:
            # Some proxies drop the reason, but a server that stops midway drops the counts too.
            written = self.usage.written
            if written is None and not (self.text or self.reasoning):
                return None
            return "ok" if written is not None and written != cap else "truncated"
        status = _STATUSES.get(word)
        return _STATUSES.get(_word(self.native_finish_reason), "ok") if status == "ok" else status

    @property
    def has_known_finish(self) -> bool:
        return _word(self.finish_reason) in (*_STATUSES, _NO_FINISH)


def read_completion(body: str) -> Completion | None:
    """Return the completion in `body`, or None if it holds none."""
    document = as_object(parse_json(body))
    choices = document.get("choices")
    choice = as_object(choices[0]) if isinstance(choices, list) and choices else {}
    message = as_object(choice.get("message"))
    finish = as_text(choice.get("finish_reason")) or None
    if document.get("error") or choice.get("error") or not (message or finish):
        return None

    content = message.get("content")
    text, inline_reasoning = split_reasoning("".join(_parts(content, "text")))
    thoughts = [
        as_text(message.get("reasoning")) or as_text(message.get("reasoning_content")),
        *_typed_parts(content, "thinking", "reasoning"),
        inline_reasoning,
    ]
    reasoning = "\n".join(thought.strip() for thought in thoughts if thought.strip())
    refusal = (as_text(message.get("refusal")) or "".join(_typed_parts(content, "refusal"))).strip()
    extras = choice | as_object(choice.get("provider_specific_fields"))
    return Completion(
        text=refusal or text,
        reasoning=reasoning or None,
        refused=bool(refusal),
        finish_reason=finish,
        native_finish_reason=as_text(extras.get("native_finish_reason")) or None,
        usage=read_usage(document.get("usage")),
        served_model=as_text(document.get("model")) or None,
    )


def _word(finish_reason: str | None) -> str:
    """Return the reason without its cause, which Gemini adds as in `content_filter: OTHER`."""
    return (finish_reason or _NO_FINISH).partition(":")[0].strip().lower()


def _parts(content: object, field: str) -> Iterator[str]:
    """Yield the text of content that is a string, one part, or a list of either."""
    for part in content if isinstance(content, list) else [content]:
        if not isinstance(part, dict):
            yield as_text(part)
        elif part.get("type", field) in (field, f"output_{field}"):
            yield as_text(part.get(field))


def _typed_parts(content: object, *kinds: str) -> Iterator[str]:
    for part in map(as_object, content if isinstance(content, list) else []):
        if (kind := as_text(part.get("type"))) in kinds:
            yield "".join(_parts(part.get(kind, part.get("text")), "text"))
