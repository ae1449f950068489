"""The tokens that a try used, and their cost. Every amount of money is worked out here.

If the provider states a cost in `usage.cost`, that cost is used. Otherwise the tokens are charged
at the model's `price`, or at half of it for a reply from a batch.

Every try that may have been billed counts towards the cost and the budget:

- A try with token counts is charged by them, whether or not it holds a reply.
- A reply without counts is charged by the length of its text.
- A try that timed out, was lost, or was in flight when the run was interrupted or killed is charged
  by estimate. The estimate is the token cap, or else twice the longest reply so far.
- Any other error costs nothing.

`runs.cost_usd` is what one run paid, and the run's closing line says how much of it is estimated.
`llm_calls.cost_usd` is what one request cost, including its failed tries in the run that last asked
it. Failed tries of earlier runs, and control prompts, appear only in `runs`. `llm_usage` sums
`llm_calls` by cell, so a request that two cells share appears in both.
"""

from collections.abc import Iterable
from dataclasses import dataclass

from proofmill.config.settings import Price

_BATCH_DISCOUNT = 0.5


@dataclass(frozen=True, slots=True)
class Usage:
    """The token counts of one try, where None means unknown.

    Cache entries hold it, so its fields must never be renamed.
    """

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
    """Return the cost of these tries in USD, or None if none of them has a known cost."""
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
