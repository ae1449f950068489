"""Estimates the tokens and the cost of a request from the replies so far."""

import math
from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, replace

from proofmill.llm.cell import Call
from proofmill.llm.costs.usage import Usage
from proofmill.llm.request import Request
from proofmill.llm.responses.entry import CacheEntry
from proofmill.llm.responses.server_limits import CAP_SLACK, exceeds_cap
from proofmill.llm.tokens import guess_input_tokens, guess_output_tokens, token_cap

_MAX_OUTPUT_TOKENS = 131_072
"""Output tokens that the budget reserves for a request until a first reply has been seen."""
_LONG_OUTPUT_TOKENS = 16_384
"""Fewest output tokens that are charged for a timeout without a token cap."""
_UNSEEN_INPUT_RATIO = 2.0
_INPUT_MARGIN = 1.25
_TEMPLATE_TOKENS = 8


@dataclass(slots=True)
class _StepHistory:
    """What the replies to one step of a method have shown. Steps differ far more than items do."""

    replies: int = 0
    longest: int = 1
    input_ratio: float = 0
    """The highest ratio of the server's count of a prompt to our guess."""
    highest_stated_cost: float = 0
    markup: float = 1
    """The highest ratio of the provider's stated cost to what the config's prices give."""


class Estimates:
    """Learns from each reply, and gives upper bounds for the requests that follow."""

    def __init__(self) -> None:
        self._steps: defaultdict[Hashable, _StepHistory] = defaultdict(_StepHistory)
        self._keeps_caps: dict[str, bool] = {}
        """By model. One that is missing has not replied under a cap yet."""

    def learn(self, call: Call, entry: CacheEntry) -> None:
        """Learn only from what the server showed. Estimates of estimates would keep growing."""
        request, usage, written = call.request, entry.usage, entry.tokens_written
        if written is None or entry.turned_away or not request.model.settings.price:
            return
        step = self._steps[call.step]
        step.replies += 1
        step.longest = max(step.longest, written)
        if usage.read:
            step.input_ratio = max(step.input_ratio, usage.read / _input_tokens(request))
        if usage.usd:
            step.highest_stated_cost = max(step.highest_stated_cost, usage.usd)
            if priced := request.model.cost_of(replace(usage, usd=None)):
                step.markup = max(step.markup, usage.usd / priced)
        if exceeds_cap(request, entry):
            self._keeps_caps[request.model.name] = False
        elif (cap := token_cap(request.params)) and written <= cap + CAP_SLACK:
            self._keeps_caps.setdefault(request.model.name, True)

    def upper_bound(self, call: Call, *, alone: bool) -> Usage:
        """Return the most that a try may use. A try that is sent `alone` needs a smaller margin."""
        request, step = call.request, self._steps[call.step]
        cap = token_cap(request.params)
        if cap and self._keeps_caps.get(request.model.name, alone):
            written = cap
        elif step.replies:
            # The longest of a few replies says little, so the margin starts wide.
            written = math.ceil(step.longest * (2 if alone else 2 + 6 / step.replies))
        else:
            written = guess_output_tokens(request.params) if alone else _MAX_OUTPUT_TOKENS
        ratio = step.input_ratio * _INPUT_MARGIN or _UNSEEN_INPUT_RATIO
        return Usage(math.ceil(ratio * _input_tokens(request)), written, estimated=True)

    def highest_cost(self, call: Call, usage: Usage) -> float:
        """Return the cost of `usage` in USD, at the highest rates that may apply."""
        model, step = call.request.model, self._steps[call.step]
        as_cache_writes = replace(usage, cache_writes=usage.read)
        priced = max(model.cost_of(usage) or 0, model.cost_of(as_cache_writes) or 0)
        return max(priced * step.markup, step.highest_stated_cost)

    def unbilled(self, call: Call, *, long: bool = False) -> Usage:
        """Estimate a try whose bill never came.

        During a `long` one, the model may have written much.
        """
        usage, request = self.upper_bound(call, alone=True), call.request
        capped = token_cap(request.params) and self._keeps_caps.get(request.model.name, True)
        if long and not capped:
            return replace(usage, written=max(usage.written or 0, _LONG_OUTPUT_TOKENS))
        return usage


def _input_tokens(request: Request) -> int:
    return guess_input_tokens(request.messages) + _TEMPLATE_TOKENS * max(1, len(request.messages))
