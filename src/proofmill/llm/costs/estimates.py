"""What a request may use, going by the replies so far."""

import math
from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, replace

from proofmill.llm.cell import Call
from proofmill.llm.costs.usage import Usage, cost_of
from proofmill.llm.http.pacing import guess_input_tokens, guess_output_tokens, token_cap
from proofmill.llm.request import Request
from proofmill.llm.responses.entry import Entry

_MAX_OUTPUT_TOKENS = 131_072
_LONG_OUTPUT_TOKENS = 16_384
_UNSEEN_INPUT_RATIO = 2.0
_INPUT_MARGIN = 1.25
_TEMPLATE_TOKENS = 8
_MIN_BYTES_PER_TOKEN = 3
# Some servers count an end token or two beyond the cap.
_CAP_SLACK = 8


@dataclass(slots=True)
class _Step:
    """What the replies to one step say about the next. Steps differ far more than items do."""

    replies: int = 0
    longest: int = 1
    input_ratio: float = 0
    """The server's count of a prompt over our guess, at most."""
    dearest: float = 0
    markup: float = 1
    """The provider's stated cost over what the config's prices give, at most."""


class Estimates:
    def __init__(self) -> None:
        self._steps: defaultdict[Hashable, _Step] = defaultdict(_Step)
        self._keeps_caps: dict[str, bool] = {}
        """By model. One that is missing has not replied under a cap yet."""

    def learn(self, call: Call, entry: Entry) -> None:
        """Only from what the server showed: an estimate that fed on estimates would run away."""
        request, usage, written = call.request, entry.usage, tokens_written(entry)
        if written is None or entry.turned_away or not request.model.settings.price:
            return
        step = self._steps[call.step]
        step.replies += 1
        step.longest = max(step.longest, written)
        if usage.read:
            step.input_ratio = max(step.input_ratio, usage.read / _guess(request))
        if usage.usd:
            step.dearest = max(step.dearest, usage.usd)
            if priced := _priced(request, replace(usage, usd=None)):
                step.markup = max(step.markup, usage.usd / priced)
        if exceeds_cap(request, entry):
            self._keeps_caps[request.model.name] = False
        elif (cap := token_cap(request.params)) and written <= cap + _CAP_SLACK:
            self._keeps_caps.setdefault(request.model.name, True)

    def most(self, call: Call, *, alone: bool) -> Usage:
        """The most that a try may use. One that goes `alone` risks only itself, so needs less."""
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
        return Usage(math.ceil(ratio * _guess(request)), written, estimated=True)

    def dearest(self, call: Call, usage: Usage) -> float:
        """USD for `usage` at the highest rates that may apply."""
        request, step = call.request, self._steps[call.step]
        as_cache_writes = replace(usage, cache_writes=usage.read)
        priced = max(_priced(request, usage), _priced(request, as_cache_writes))
        return max(priced * step.markup, step.dearest)

    def unseen(self, call: Call, *, long: bool) -> Usage:
        """A try whose bill never came. After a `long` one, the model may have written much."""
        usage, request = self.most(call, alone=True), call.request
        capped = token_cap(request.params) and self._keeps_caps.get(request.model.name, True)
        if long and not capped:
            return replace(usage, written=max(usage.written or 0, _LONG_OUTPUT_TOKENS))
        return usage


def tokens_written(entry: Entry) -> int | None:
    """The server's count, or else a generous one from the text."""
    if entry.usage.written is not None:
        return entry.usage.written
    size = entry.written_bytes
    return None if size is None else math.ceil(size / _MIN_BYTES_PER_TOKEN)


def exceeds_cap(request: Request, entry: Entry) -> bool:
    if not (cap := token_cap(request.params)):
        return False
    margin = 1 if entry.usage.written is not None else _MIN_BYTES_PER_TOKEN
    return (tokens_written(entry) or 0) > margin * cap + _CAP_SLACK


def _priced(request: Request, usage: Usage) -> float:
    settings = request.model.settings
    return cost_of([usage], settings.price, batch=settings.batch) or 0


def _guess(request: Request) -> int:
    return guess_input_tokens(request.messages) + _TEMPLATE_TOKENS * max(1, len(request.messages))
