"""What makes one model another, as far as stored replies are concerned."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

from pydantic import JsonValue

from proofmill.config.settings import Model, Refresh
from proofmill.errors import UserError
from proofmill.llm.cache.past_periods import PastPeriods


@dataclass(frozen=True)
class ResolvedModel:
    name: str
    settings: Model
    identity: JsonValue
    period: str | None = None
    fault: str | None = None
    """Why the model cannot be asked. It is reported only once a request is needed."""
    past_periods: tuple[str, ...] = ()
    """Of a model whose `refresh` was removed: the periods of its replies, the newest first."""

    def fingerprint(self) -> JsonValue:
        """Everything about the model that can change a row of `llm_calls`, and nothing else."""
        settings = self.settings
        return {
            "identity": self.identity,
            "params": canonical(settings.params),
            "omit": [*sorted(set(settings.omit))],
            "periods": [self.period, *self.past_periods],
            **settings.model_dump(include={"same_as", "finish_reasons", "price"}),
        }

    @cached_property
    def equivalents(self) -> list["ResolvedModel"]:
        """Those whose stored replies count as this model's, the preferred first."""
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
    past = PastPeriods(cache_dir).of(name) if settings.refresh == "never" else ()
    model = ResolvedModel(name, settings, _endpoint_identity(settings), period, past_periods=past)
    if not settings.local:
        return model

    from proofmill.llm.local.weights import local_identity

    try:
        return replace(model, identity=local_identity(settings, root, cache_dir))
    except UserError as error:
        return replace(model, identity={"unresolved": settings.local}, fault=str(error))


def _endpoint_identity(settings: Model) -> JsonValue:
    if settings.cache_as:
        return {"cache_as": settings.cache_as, "model": settings.model}
    return {"base_url": settings.base_url, "model": settings.model}


def current_period(refresh: Refresh, now: datetime) -> str | None:
    """The UTC day or ISO week for which a reply holds, or None if it holds for ever."""
    day = now.astimezone(UTC).date()
    if refresh == "weekly":
        year, week, _ = day.isocalendar()
        return f"{year}-W{week:02}"
    return day.isoformat() if refresh == "daily" else None


def canonical(value: JsonValue) -> JsonValue:
    """`value` with whole floats as integers, since a server reads 0 and 0.0 alike."""
    if isinstance(value, float) and value.is_integer():
        return int(value)
    if isinstance(value, list):
        return [canonical(item) for item in value]
    if isinstance(value, dict):
        return {name: canonical(item) for name, item in value.items()}
    return value
