"""One chat request, and the key under which its reply is stored.

The key is a SHA-256 digest of canonical JSON. It covers the model's identity, the messages, the
sampling parameters, the repeat, the sample index and the refresh period. Headers and query
parameters are not part of it.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from pydantic import JsonValue

from proofmill.files import digest
from proofmill.llm.identity import ResolvedModel, canonical
from proofmill.llm.reply import Message
from proofmill.llm.responses.failures import SCHEMA_FIELD

# Small models often never stop by themselves.
LOCAL_MAX_TOKENS = 1024
_SIZE_KEYWORDS = ("minLength", "maxLength", "minItems", "maxItems")


@dataclass(frozen=True)
class Request:
    """One chat request. `defaults` are the method's parameters, which the model's own override."""

    model: ResolvedModel
    messages: Sequence[Message]
    defaults: Mapping[str, JsonValue] | None = None
    repeat: int = 1
    sample: int = 0
    overrides: Mapping[str, JsonValue] | None = None
    """The method's parameters that win over the model's."""

    @cached_property
    def params(self) -> dict[str, JsonValue]:
        """The fields sent beside the model's name and the messages."""
        settings = self.model.settings
        params = dict(self.defaults or {})
        if settings.local:
            params.setdefault("max_tokens", LOCAL_MAX_TOKENS)
        for layer in (settings.params, self.overrides or {}):
            if "max_completion_tokens" in layer:
                params.pop("max_tokens", None)
            params |= layer
        if "max_tokens" in (self.overrides or {}) and "max_completion_tokens" in settings.params:
            params["max_completion_tokens"] = params.pop("max_tokens")  # The model's spelling.
        if settings.local and "max_completion_tokens" in params:
            # The embedded server would ignore this spelling, and so write without a limit.
            params.setdefault("max_tokens", params.pop("max_completion_tokens"))
        return {name: value for name, value in params.items() if name not in settings.omit}

    @cached_property
    def key(self) -> str:
        """The cache key. It must never change, or every user would pay for every reply again."""
        return digest(
            {
                "model": self.model.identity,
                "messages": list(self.messages),
                "params": canonical(self.params),
                "repeat": self.repeat,
                "sample": self.sample,
                "period": self.model.period,
            }
        )

    def without_size_bounds(self) -> "Request | None":
        """Return the request without its schema's size bounds, which some servers reject.

        The result is None if the method's schema has no such bounds.
        """
        schema = (self.defaults or {}).get(SCHEMA_FIELD)
        if not schema or self.params.get(SCHEMA_FIELD) != schema:
            return None
        plain = _without_size_bounds(schema)
        defaults = {**(self.defaults or {}), SCHEMA_FIELD: plain}
        return None if plain == schema else replace(self, defaults=defaults)

    def equivalents(self) -> list["Request"]:
        """Return the requests whose stored replies answer this one, the preferred first."""
        forms = [self, *filter(None, [self.without_size_bounds()])]
        if len(models := self.model.equivalents) == 1:
            return forms
        return [replace(form, model=model) for model in models for form in forms]


def _without_size_bounds(schema: JsonValue) -> JsonValue:
    if isinstance(schema, list):
        return [_without_size_bounds(each) for each in schema]
    if not isinstance(schema, dict):
        return schema
    return {
        name: _without_size_bounds(value)
        for name, value in schema.items()
        if not (name in _SIZE_KEYWORDS and isinstance(value, int))
    }
