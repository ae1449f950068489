"""What makes one model another, as far as stored replies are concerned."""

from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from pydantic import JsonValue

from proofmill.config.settings import Model, Refresh
from proofmill.errors import UserError


@dataclass(frozen=True)
class ResolvedModel:
    name: str
    settings: Model
    identity: JsonValue
    period: str | None = None
    fault: str | None = None
    """Why the model cannot be asked. It is reported only once a request is needed."""

    def fingerprint(self) -> JsonValue:
        """Everything about the model that can change a reply, and nothing else."""
        return {
            "identity": self.identity,
            "params": canonical(self.settings.params),
            "omit": [*sorted(set(self.settings.omit))],
            "period": self.period,
        }


def resolve(
    name: str, settings: Model, root: Path, cache_dir: Path, period: str | None
) -> ResolvedModel:
    if not settings.local:
        return ResolvedModel(name, settings, _endpoint_identity(settings), period)

    from proofmill.llm.weights import local_identity

    try:
        return ResolvedModel(name, settings, local_identity(settings, root, cache_dir), period)
    except UserError as error:
        return ResolvedModel(name, settings, {"unresolved": settings.local}, period, str(error))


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
