"""Reads the `usage` of a response, in any provider's spelling."""

from proofmill.llm.costs.usage import Usage
from proofmill.llm.responses.loose_json import as_object

_MAX_TOKENS = 2**31 - 1


def read_usage(value: object) -> Usage:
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
    """Return the first count above 0, since a proxy may fill the spellings that it lacks with 0."""
    count = None
    for name in names:
        if not count and (amount := _amount(fields.get(name))) is not None:
            count = int(amount)
    return count


def _amount(value: object) -> float | None:
    if isinstance(value, bool) or not isinstance(value, (int, float)):
        return None
    return float(value) if 0 <= value <= _MAX_TOKENS else None
