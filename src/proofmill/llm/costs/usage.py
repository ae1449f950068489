"""What one try used, and what that costs. Every amount of money is worked out here."""

from collections.abc import Iterable
from dataclasses import dataclass

from proofmill.config.settings import Price
from proofmill.llm.responses.loose_json import as_object

_BATCH_DISCOUNT = 0.5
_MAX_TOKENS = 2**31 - 1


@dataclass(frozen=True, slots=True)
class Usage:
    """Token counts, of which None is unknown. Cache entries hold it, so its names are frozen."""

    read: int | None = None
    written: int | None = None
    reasoning: int | None = None
    """The part of `written` that was reasoning."""
    cached: int | None = None
    """The part of `read` that came from the provider's prompt cache."""
    cache_writes: int | None = None
    """The part of `read` that went into that cache."""
    usd: float | None = None
    """The provider's own statement of the cost."""
    estimated: bool = False

    @property
    def is_known(self) -> bool:
        return self.usd is not None or (self.read is not None and self.written is not None)


def cost_of(usages: Iterable[Usage], price: Price | None, *, batch: bool = False) -> float | None:
    """USD for these tries, or None if none of them has a known cost."""
    costs = [cost for usage in usages if (cost := _cost(usage, price, batch)) is not None]
    return sum(costs) if costs else None


def _cost(usage: Usage, price: Price | None, batch: bool) -> float | None:
    if usage.usd is not None:
        return usage.usd
    if price is None or usage.read is None or usage.written is None:
        return None
    cached, writes = usage.cached or 0, usage.cache_writes or 0
    millionths = (
        max(0, usage.read - cached - writes) * price.input
        + cached * (price.input if price.cached_input is None else price.cached_input)
        + writes * (price.input if price.cache_write is None else price.cache_write)
        + usage.written * price.output
    )
    return millionths / 1e6 * (_BATCH_DISCOUNT if batch else 1)


def read_usage(value: object) -> Usage:
    """The `usage` of a response, in any provider's spelling."""
    usage = as_object(value)
    read, written, total = (
        _count(usage, f"{name}_tokens") for name in ("prompt", "completion", "total")
    )
    if not (read or written):
        # No prompt is zero tokens long: the server has lost count.
        return Usage(usd=_stated_cost(usage) or None)
    if read is not None and total is not None and total - read > (written or 0):
        # Gemini and xAI bill reasoning as output, but count it only in the total.
        written = total - read
    prompt = usage | as_object(usage.get("prompt_tokens_details"))
    completion = usage | as_object(usage.get("completion_tokens_details"))
    reasoning = _count(completion, "reasoning_tokens")
    if reasoning and written is not None and reasoning > written:
        written += reasoning
    return Usage(
        read,
        written,
        reasoning,
        _count(prompt, "cached_tokens", "prompt_cache_hit_tokens", "cache_read_input_tokens"),
        _count(prompt, "cache_write_tokens", "cache_creation_input_tokens"),
        _stated_cost(usage),
    )


def _stated_cost(usage: dict[str, object]) -> float | None:
    stated = usage.get("cost")
    cost = _amount(as_object(stated).get("total_cost", stated))
    if cost is not None and usage.get("is_byok"):
        # With the user's own key behind a router, `cost` is only the router's fee.
        upstream = _amount(as_object(usage.get("cost_details")).get("upstream_inference_cost"))
        return None if upstream is None else cost + upstream
    return cost


def _count(fields: dict[str, object], *names: str) -> int | None:
    """The first count above 0, since a proxy may fill the spellings that it lacks with 0."""
    count = None
    for name in names:
        if not count and (amount := _amount(fields.get(name))) is not None:
            count = int(amount)
    return count


def _amount(value: object) -> float | None:
    if isinstance(value, bool) or not isinstance(value, (int, float)):
        return None
    return float(value) if 0 <= value <= _MAX_TOKENS else None
