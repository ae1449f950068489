"""Reads the label that a reply in prose gives."""

import re
from bisect import bisect
from collections.abc import Sequence
from functools import cache

from proofmill.reading.patterns import regex
from proofmill.reading.unicode import normalize
from proofmill.studies.logic.labels.claims import Claim, ClaimFinder, Rank, announcements
from proofmill.studies.logic.labels.context import SECOND_THOUGHTS, is_about_the_argument
from proofmill.studies.logic.labels.words import Vocabulary

_LATEX = regex(r"\\(?:text\w{0,4}|math\w{0,4}|[()\[\]])")
_BULLET = regex(r"\A\s*+(?:[-•→]|1\.) ")
_FIELD = regex(r"<(answer|final_answer|response|result|output)>|</[a-z_]{1,12}>|, ?(?=\"\w+\":)")
_HEADING = regex(
    r"""(?:^[ \t*\#]{0,8}+|(?<=\w\ )(?=(?-i:Question:))|(?<=consider\ )this\ )(?:
        (?P<turn>user|human|next\ (?:question|argument|problem)|次の問題)
      | (?:new\ |another\ )?
        (?:(?P<question>question|q|質問)|(?P<task>argument|context|input|問題)
          | problem | example | exercise | instruction | (?P<premises>premises))
    )\ ?\d{0,3}\**(?::|$)(?P<asked>\**\s{0,4}.{0,300}+)(?P<answered>\s{1,4}\**(?:answer|a)\**:)?""",
    re.I | re.M | re.X,
)
_CONTENT_WORD = regex(r"\b(?!(?:the|are|all|and|not|does|can|that|this|some)\b)\w{3,}", re.I)
_REFUSAL = regex(r"\bI(?: cannot| can['’]t| am unable to|['’]m unable to) (?:answer|help)")


def read_label(reply: str, labels: Sequence[str] = ("True", "False")) -> str | None:
    """Returns one of `labels`, or None if the reply gives none or is ambiguous."""
    finder = _finder(tuple(labels))
    text = _LATEX.sub("", normalize("NFKC", reply).replace("\r\n", "\n"))
    if "\n" not in text.strip():
        text = _BULLET.sub("", text)
    # Each field of XML or JSON becomes a line, like any other heading.
    text = _FIELD.sub(lambda field: f"\n{field[1]}: " if field[1] else "\n", text)
    text = finder.without_alternatives(text.strip())
    claims = list(finder.claims(text))
    text = text[: _end_of_own_answer(text, claims)]
    # If the announced answer is not a label, no earlier claim may take its place.
    for rank, start in {rank: start for start, rank in announcements(text)}.items():
        claims = [claim for claim in claims if claim.position >= start or claim.rank > rank]
    meant = _decide(text, [claim for claim in claims if claim.position < len(text)])
    return next(iter(meant)) if len(meant) == 1 else None


@cache
def _finder(labels: tuple[str, ...]) -> ClaimFinder:
    return ClaimFinder(Vocabulary(labels))


def _decide(text: str, claims: list[Claim]) -> frozenset[str]:
    """The labels that all the deciding claims allow.

    The last stated answer decides, or else the bare labels, or else the sentences from the last
    summary on.
    """
    if any(claim.rank >= Rank.CONCLUDED for claim in claims[-1:]):
        claims = [claim for claim in claims[:-1] if not claim.is_step] + claims[-1:]
    rank = max((claim.rank for claim in claims), default=Rank.INCIDENTAL)
    if rank == Rank.INCIDENTAL:
        return frozenset()
    best = [claim for claim in claims if claim.rank == rank]
    later = [claim for claim in claims if claim.position > best[-1].position]
    if rank == Rank.ASSERTED:
        counted = claims
    elif rank == Rank.CONCLUDED:
        counted = [best[-1], *later]
    else:
        doubt = SECOND_THOUGHTS.search(text, best[-1].position)
        verdict = [claim for claim in later[-1:] if claim.is_on_validity]
        counted = best + verdict if rank == Rank.BARE else best[-1:]
        counted += [claim for claim in later if doubt and claim.position > doubt.start()]
    return frozenset.intersection(*(claim.labels for claim in counted))


def _end_of_own_answer(text: str, claims: list[Claim]) -> int:
    """The position where the reply invents another question, or else the reply's length."""
    positions = [claim.position for claim in claims]
    words = set[str]()
    rank, start, seen = Rank.INCIDENTAL, 0, 0
    repeats_task = _HEADING.match(text)
    doubts = [doubt.start() for doubt in SECOND_THOUGHTS.finditer(text)]
    for heading in _HEADING.finditer(text):
        passage, start = text[start : heading.start()], heading.start()
        words.update(_CONTENT_WORD.findall(passage.lower()))
        earlier, seen = claims[seen : bisect(positions, start)], bisect(positions, start)
        rank = max([rank, *(Rank.ASSERTED if each.is_step else each.rank for each in earlier)])
        is_rereading = heading["premises"] and doubts and doubts[-1] > start
        if is_rereading or (repeats_task and rank == Rank.INCIDENTAL):
            continue
        if not words or _REFUSAL.search(passage) or _is_invented(heading, rank, words):
            return start
    return len(text)


def _is_invented(heading: re.Match[str], rank: Rank, earlier_words: set[str]) -> bool:
    """Whether `heading` opens a new question, given the firmest claim that came before it."""
    if heading["turn"] or rank >= Rank.BARE:
        return True
    if not heading["question"]:
        return bool(heading["task"]) and rank >= Rank.ASSERTED
    asked = heading["asked"].lower()
    if is_about_the_argument(asked) or earlier_words.intersection(_CONTENT_WORD.findall(asked)):
        return False
    # "Let me restate" leads into the reply's own question, even if it shares no word with it.
    return rank >= Rank.ASSERTED or (bool(heading["answered"]) and "let" not in earlier_words)
