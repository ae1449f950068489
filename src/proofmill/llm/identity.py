"""Identifies a model in cache keys, so that its stored replies are told from other models'.

An endpoint's identity is its `model` together with its `base_url` or `cache_as`. A model with
neither has its replies under `offline`. A local model's identity is its hub revision or file
digest, with its context size, quantization and template.

A request is also looked up under the addresses in `same_as`, under past refresh periods once
`refresh` is removed, and with its schema's size bounds left out. Replies that are found in this way
are not copied.
"""

from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

from pydantic import JsonValue

from proofmill.config.settings import Model, Refresh
from proofmill.errors import UserError
from proofmill.llm.cache.past_periods import PastPeriods
from proofmill.llm.costs.usage import Usage, cost_of

# It is in cache keys, and users write it in `same_as`, so it must never change.
_NO_ADDRESS = "offline"


@dataclass(frozen=True)
class ResolvedModel:
    """A model of the config, with the identity and refresh period that go into its cache keys."""

    name: str
    settings: Model
    identity: JsonValue
    period: str | None = None
    fault: str | None = None
    """Why the model cannot be asked. It is reported only once a request is needed."""
    past_periods: tuple[str, ...] = ()
    """If the model's `refresh` was removed, the periods of its replies, the newest first."""

    def fingerprint(self) -> JsonValue:
        """Return everything about the model that can change a row of `llm_calls`, and no more."""
        settings = self.settings
        return {
            "identity": self.identity,
            "params": canonical(settings.params),
            "omit": [*sorted(set(settings.omit))],
            "periods": [self.period, *self.past_periods],
            **settings.model_dump(include={"same_as", "finish_reasons", "price"}),
        }

    def cost_of(self, *usages: Usage) -> float | None:
        """Return what these tries cost at the model's prices, or None if that is unknown."""
        return cost_of(usages, self.settings.price, batch=self.settings.batch)

    @cached_property
    def equivalents(self) -> list["ResolvedModel"]:
        """The models whose stored replies count as this one's, the preferred first."""
        model = self.settings.model
        aliases: list[JsonValue] = [
            {field: alias, "model": model}
            for alias in self.settings.same_as
            for field in ("base_url", "cache_as")
        ]
        return [
            replace(self, identity=identity, period=period)
            for period in (*self.past_periods, self.period)
            for identity in (self.identity, *aliases)
        ]


def resolve(
    name: str, settings: Model, root: Path, cache_dir: Path, period: str | None
) -> ResolvedModel:
    """Work out the model's identity. If its weights cannot be found, it gets a `fault`."""
    past = PastPeriods(cache_dir).of(name) if settings.refresh == "never" else ()
    identity: JsonValue = {"base_url": settings.base_url, "model": settings.model}
    if settings.cache_as or settings.is_offline:
        identity = {"cache_as": settings.cache_as or _NO_ADDRESS, "model": settings.model}
    model = ResolvedModel(name, settings, identity, period, past_periods=past)
    if not settings.local:
        return model

    from proofmill.llm.local.weights import local_identity

    try:
        return replace(model, identity=local_identity(settings, root, cache_dir))
    except UserError as error:
        return replace(model, identity={"unresolved": settings.local}, fault=str(error))


def current_period(refresh: Refresh, now: datetime) -> str | None:
    """Return the UTC day or ISO week for which a reply holds, or None if it holds for ever."""
    day = now.astimezone(UTC).date()
    if refresh == "weekly":
        year, week, _ = day.isocalendar()
        return f"{year}-W{week:02}"
    return day.isoformat() if refresh == "daily" else None


def canonical(value: JsonValue) -> JsonValue:
    """Return `value` with whole floats as integers, since a server reads 0 and 0.0 alike."""
    if isinstance(value, float) and value.is_integer():
        return int(value)
    if isinstance(value, list):
        return [canonical(item) for item in value]
    if isinstance(value, dict):
        return {name: canonical(item) for name, item in value.items()}
    return value
