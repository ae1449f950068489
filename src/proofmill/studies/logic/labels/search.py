"""Finds a reply's claims from its end backwards, reading a sentence only when it is asked for."""

from collections.abc import Iterable, Iterator
from functools import cached_property

from proofmill.reading.cues import CuedText
from proofmill.studies.logic.labels.claims import Claim, ClaimFinder, Rank, announcements

# Most replies give their answer within so many characters of their end.
_CLOSING_LENGTH = 120


class Claims:
    """All the claims in a reply. Each method yields the last one first."""

    def __init__(self, reply: CuedText, finder: ClaimFinder) -> None:
        self._reply = reply
        self._finder = finder
        self._by_sentence: dict[int, list[Claim]] = {}

    def between(self, start: int, end: int) -> Iterator[Claim]:
        return (claim for claim in self._in([(start, end)]) if start <= claim.position < end)

    def firm(self, end: int) -> Iterator[Claim]:
        """The bare and the stated claims before `end`."""

        def spans() -> Iterator[tuple[int, int]]:
            yield max(end - _CLOSING_LENGTH, 0), end
            firm = self._finder.firm_spans(self._reply, end)
            yield from sorted(firm, key=lambda span: span[1], reverse=True)

        claims = self._in(spans())
        return (claim for claim in claims if claim.rank >= Rank.BARE and claim.position < end)

    def _in(self, spans: Iterable[tuple[int, int]]) -> Iterator[Claim]:
        text = self._reply.text
        for start, end in self._finder.vocabulary.sentences(text, spans):
            if start not in self._by_sentence:
                self._by_sentence[start] = list(self._finder.claims(text, start, end))
            yield from reversed(self._by_sentence[start])


class StandingClaims:
    """The claims in `answer`, the start of a reply, less those that its later words set aside."""

    def __init__(self, claims: Claims, answer: CuedText) -> None:
        self._claims = claims
        self._answer = answer
        self._end = self._searched_from = len(answer.text)
        self._last_announced: dict[Rank, int] = {}

    @cached_property
    def last(self) -> Claim | None:
        claims = self._claims.between(0, self._end)
        return next((claim for claim in claims if not self._is_overridden(claim)), None)

    def since(self, start: int) -> Iterator[Claim]:
        return filter(self._stands, self._claims.between(start, self._end))

    def firm(self) -> Iterator[Claim]:
        return filter(self._stands, self._claims.firm(self._end))

    def _stands(self, claim: Claim) -> bool:
        """A step gives way to a reply's closing conclusion."""
        if claim.is_step and self.last and self.last != claim and self.last.rank >= Rank.CONCLUDED:
            return False
        return not self._is_overridden(claim)

    def _is_overridden(self, claim: Claim) -> bool:
        """If the announced answer is not a label, no earlier claim may take its place."""
        announced = self._last_announced
        if claim.position < self._searched_from and Rank.STATED not in announced:
            for end, rank in announcements(self._answer, claim.position, self._searched_from):
                announced[rank] = max(end, announced.get(rank, 0))
            self._searched_from = claim.position
        return any(claim.position < end and claim.rank <= rank for rank, end in announced.items())
