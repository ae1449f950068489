"""Runs a method against the cache alone, and counts what a real run would have to send."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from proofmill.llm.asking import Asker
from proofmill.llm.gateway import Gateway
from proofmill.llm.identity import ResolvedModel
from proofmill.llm.pacing import guess_input_tokens, guess_output_tokens
from proofmill.llm.reply import Reply
from proofmill.llm.request import Request
from proofmill.progress import Meter

_PLACEHOLDER = "Unsent reply number"

UsualLengths = Mapping[tuple[str, str], int]
"""Mean output tokens so far, by model and purpose."""


@dataclass(frozen=True, slots=True)
class Unsent:
    model: str
    cost_usd: float
    estimated: bool
    """It follows a reply that is not there yet, so the real request will differ, or not be made."""


class Rehearsal(Asker):
    def __init__(
        self, gateway: Gateway, models: Sequence[ResolvedModel], usual_lengths: UsualLengths
    ) -> None:
        super().__init__(gateway, models, Meter("plan"))
        self.unsent: dict[str, Unsent] = {}
        """By cache key, since equal requests are sent once."""
        self.cached = 0
        self._usual_lengths = usual_lengths
        self._given_placeholders: set[tuple[str, int]] = set()

    async def fetch(self, request: Request, item_id: str, purpose: str) -> Reply:
        if reply := self._gateway.stored(request):
            self.cached += 1
            return reply
        model, item = request.model, (item_id, request.repeat)
        quoted = sum(message["content"].count(_PLACEHOLDER) for message in request.messages)
        usual = self._usual_lengths.get((model.name, purpose))
        written = guess_output_tokens(request.params, usual)
        read = guess_input_tokens(request.messages) + quoted * written
        estimated = quoted > 0 or item in self._given_placeholders
        self.unsent.setdefault(
            request.key, Unsent(model.name, model.settings.cost(read, written), estimated)
        )
        await asyncio.sleep(0)  # Requests made side by side do not follow from each other.
        self._given_placeholders.add(item)
        # Letters only, which no study reads as an answer; unique, as real replies would be.
        name = request.key[:16].translate(str.maketrans("0123456789", "ghijklmnop"))
        return Reply(f"{_PLACEHOLDER} {name}.")
