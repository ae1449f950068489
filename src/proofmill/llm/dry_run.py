"""Runs a method against the cache alone, and counts what a real run would have to send.

Each cache miss is answered with a marked placeholder, so that the method can go on.
"""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from pydantic import JsonValue

from proofmill.llm.asking import Asker
from proofmill.llm.costs.usage import Usage
from proofmill.llm.gateway import Gateway
from proofmill.llm.identity import ResolvedModel
from proofmill.llm.reply import Reply
from proofmill.llm.request import Request
from proofmill.llm.tokens import guess_input_tokens, guess_output_tokens
from proofmill.progress import Meter

_PLACEHOLDER = "Unsent reply number"


class UsualLength(NamedTuple):
    """How long a model's replies for one purpose have been so far."""

    tokens: int
    """The mean number of output tokens."""
    over_cap: bool
    """Whether a reply has exceeded its token cap."""


UsualLengths = Mapping[tuple[str, str], UsualLength]
"""The usual lengths, by model and purpose."""


@dataclass(frozen=True, slots=True)
class UnsentRequest:
    """A request that the cache cannot answer, with an estimate of its cost."""

    model: str
    cost_usd: float
    estimated: bool
    """Whether it depends on a reply that is missing, so that the real request may differ."""
    guessed: bool
    """Whether its cost is a guess, because no earlier reply shows how long this one will be."""
    stored_under: str | None
    """Another address under which a model of this name has answered it."""


class DryRunAsker(Asker):
    """An `Asker` that sends nothing. It counts each cache miss, and answers with a placeholder."""

    def __init__(
        self,
        gateway: Gateway,
        models: Sequence[ResolvedModel],
        usual_lengths: UsualLengths,
        stored_identities: Sequence[JsonValue],
    ) -> None:
        super().__init__(gateway, models, Meter("plan"))
        self.unsent: dict[str, UnsentRequest] = {}
        """By cache key, since equal requests are sent once."""
        self._usual_lengths = usual_lengths
        self._stored_identities = stored_identities
        self._given_placeholders: set[tuple[str, int]] = set()

    @property
    def cached(self) -> int:
        return self._meter.cached

    async def fetch(self, request: Request, item_id: str, purpose: str) -> Reply:
        if reply := self._gateway.stored(request):
            self._meter.cached += 1
            return reply
        model, item = request.model, (item_id, request.repeat)
        quoted = sum(message["content"].count(_PLACEHOLDER) for message in request.messages)
        usual = self._usual_lengths.get((model.name, purpose))
        params = {} if usual and usual.over_cap else request.params
        written = guess_output_tokens(params, usual.tokens if usual else None)
        read = guess_input_tokens(request.messages) + quoted * written
        estimated = quoted > 0 or item in self._given_placeholders
        cost = model.cost_of(Usage(read, written))
        unsent = UnsentRequest(
            model.name, cost or 0, estimated, not usual, self._stored_under(request)
        )
        self.unsent.setdefault(request.key, unsent)
        await asyncio.sleep(0)  # Requests made side by side do not follow from each other.
        self._given_placeholders.add(item)
        # Letters only, which no study reads as an answer; unique, as real replies would be.
        name = request.key[:16].translate(str.maketrans("0123456789", "ghijklmnop"))
        return Reply(f"{_PLACEHOLDER} {name}.")

    def _stored_under(self, request: Request) -> str | None:
        model = request.model
        for identity in self._stored_identities if model.settings.model else ():
            if isinstance(identity, dict) and identity.get("model") == model.settings.model:
                moved = replace(request, model=replace(model, identity=identity))
                if self._gateway.stored(self._gateway.as_paid_for(moved)):
                    return str(identity.get("cache_as") or identity.get("base_url"))
        return None
