r"""Reads the label that a reply in prose gives.

A reply to `naive` or `cot` is read without its hidden reasoning, its suppositions ("If Al is a god,
…") and any question that it invents after answering. Its label is the first of these that it has:

1. The last stated answer, such as `Answer: True` or `\boxed{True}`. If that answer is not a label,
   the reply has none.
2. A label that opens the reply, or has a line to itself, unless the reply ends by judging the
   argument otherwise.
3. The last sentence that sums up ("Therefore, the argument is invalid"), unless a later one
   disagrees.
4. Sentences about the whole conclusion ("The conclusion is true"), if they all agree.

| Words | With two labels | With three |
|---|---|---|
| yes, valid, follows, 真, はい | True | True |
| contradicted, 偽 | False | False |
| no, invalid, does not follow, いいえ | False | `unparsed`, as it may mean False or Uncertain |
| uncertain, unknown, cannot be determined, 不明 | `unparsed` | Uncertain |

Markdown, letter case and character width are ignored. An answer that is taken back, or that names
several labels, is `unparsed`. The reader goes by patterns, so unusual prose can mislead it.

After an upgrade, cached replies are read again. Only `+repair` may then send a request, for a reply
that is now read differently.
"""

# Replies are long, so they are read from the end, and only as far as can change the outcome.

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import chain

from proofmill.reading.cues import CuedText, matches_at
from proofmill.reading.patterns import regex
from proofmill.reading.unicode import normalize
from proofmill.studies.logic.labels.claims import Claim, ClaimFinder, Rank
from proofmill.studies.logic.labels.context import is_about_the_argument, second_thoughts
from proofmill.studies.logic.labels.search import Claims, StandingClaims
from proofmill.studies.logic.labels.words import Vocabulary

_LATEX = regex(r"\\(?:text\w{0,4}|math\w{0,4}|[()\[\]])")
_BULLET = regex(r"\A\s*+(?:[-•→]|1\.) ")
_FIELD = regex(r"<(answer|final_answer|response|result|output)>|</[a-z_]{1,12}>|, ?(?=\"\w+\":)")
_HEADING_PATTERN = r"""(?:^[ \t*\#]{0,8}+|(?<=\w\ )(?=(?-i:Question:))|(?<=consider\ )this\ )(?:
        (?P<turn>user|human|next\ (?:question|argument|problem)|次の問題)
      | (?:new\ |another\ )?
        (?:(?P<question>question|q|質問)|(?P<task>argument|context|input|問題)
          | problem | example | exercise | instruction | (?P<premises>premises))
    )\ ?\d{0,3}\**(?::|$)(?P<asked>\**\s{0,4}.{0,300}+)(?P<answered>\s{1,4}\**(?:answer|a)\**:)?"""
_HEADING = regex(_HEADING_PATTERN, re.I | re.M | re.X)
_BEFORE_HEADING = regex(rf"\n(?={_HEADING_PATTERN})", re.I | re.M | re.X)
_CONTENT_WORD = regex(r"\b(?!(?:the|are|all|and|not|does|can|that|this|some)\b)\w{3,}", re.I)
_REFUSAL = regex(r"\bI(?: cannot| can['’]t| am unable to|['’]m unable to) (?:answer|help)")


def read_label(reply: str, labels: Sequence[str] = ("True", "False")) -> str | None:
    """Returns one of `labels`, or None if the reply gives none or is ambiguous."""
    finder = _finder(tuple(labels))
    text = _LATEX.sub("", normalize("NFKC", reply).replace("\r\n", "\n"))
    if "\n" not in text.strip():
        text = _BULLET.sub("", text)
    if "<" in text or ('"' in text and '":' in text):
        # Each field of XML or JSON becomes a line, like any other heading.
        text = _FIELD.sub(lambda field: f"\n{field[1]}: " if field[1] else "\n", text)
    whole = finder.without_alternatives(CuedText(text.strip()))
    claims = Claims(whole, finder)
    answer = _own_answer(whole, claims)
    meant = None
    for claim in _deciding(answer, StandingClaims(claims, answer)):
        meant = claim.labels if meant is None else meant & claim.labels
        if not meant:
            break
    return next(iter(meant)) if meant and len(meant) == 1 else None


@cache
def _finder(labels: tuple[str, ...]) -> ClaimFinder:
    return ClaimFinder(Vocabulary(labels))


def _deciding(answer: CuedText, claims: StandingClaims) -> Iterable[Claim]:
    """The claims that must agree on the label.

    The last stated answer decides, or else the bare labels, or else the sentences from the last
    summary on.
    """
    bare = []
    for claim in claims.firm():
        if claim.rank == Rank.STATED:
            return chain([claim], _after_doubt(answer, claims, claim))
        bare.append(claim)
    if bare:
        verdict = [claims.last] if claims.last and claims.last.is_on_validity else []
        return chain(bare, verdict, _after_doubt(answer, claims, bare[0]))
    sentences = []
    for claim in claims.since(0):
        sentences.append(claim)
        if claim.rank == Rank.CONCLUDED:
            break
    return sentences if any(claim.rank > Rank.INCIDENTAL for claim in sentences) else []


def _after_doubt(answer: CuedText, claims: StandingClaims, doubted: Claim) -> Iterable[Claim]:
    doubt = next(second_thoughts(answer, doubted.position), None)
    return [] if doubt is None else claims.since(doubt + 1)


def _own_answer(reply: CuedText, claims: Claims) -> CuedText:
    """The reply up to where it invents another question."""
    text, headings = reply.text, [*_headings(reply)]
    if not headings:
        return reply
    words = set[str]()
    rank, start, seen = Rank.INCIDENTAL, 0, 0
    repeats_task = headings[0].start() == 0
    last_doubt = max(second_thoughts(reply), default=0)
    for heading in headings:
        passage, start = text[start : heading.start()], heading.start()
        words.update(_CONTENT_WORD.findall(passage.lower()))
        earlier, seen = claims.between(seen, start + 1), start + 1
        rank = max([rank, *(Rank.ASSERTED if each.is_step else each.rank for each in earlier)])
        is_rereading = heading["premises"] and last_doubt > start
        if is_rereading or (repeats_task and rank == Rank.INCIDENTAL):
            continue
        if not words or _REFUSAL.search(passage) or _is_invented(heading, rank, words):
            return CuedText(text[:start])
    return reply


def _headings(reply: CuedText) -> Iterator[re.Match[str]]:
    lines = [0, *(line_break.end() for line_break in _BEFORE_HEADING.finditer(reply.text))]
    considered = [place + len("consider ") for place in reply.find(["consider this "])]
    return matches_at(_HEADING, reply.text, [*lines, *considered, *reply.find(["question:"])])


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
