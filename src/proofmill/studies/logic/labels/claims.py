"""Finds the places where a reply claims a label, and how firmly it does so.

Every repetition in the patterns is bounded, so that reading takes linear time.
"""

import re
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from proofmill.reading.cues import CuedText, matches_at
from proofmill.reading.patterns import regex
from proofmill.studies.logic.datasets.samples import UNCERTAIN
from proofmill.studies.logic.labels.context import (
    LEAD_LENGTH,
    MARKUP,
    NOISE,
    SECOND_THOUGHTS,
    THEREFORE,
    caseless,
    is_about_the_argument,
    is_asserted,
    is_in_step,
    is_plain,
    is_supposed,
    last_clause,
    lead_of,
    question_before,
    sums_up,
)
from proofmill.studies.logic.labels.words import Vocabulary

_MARKER_WINDOW = 70


class Rank(IntEnum):
    """How firmly a reply claims a label, from the weakest claim to the strongest."""

    INCIDENTAL = 0
    """It gives no answer, but can cast doubt on one: "so it does not follow"."""
    ASSERTED = 1
    """A sentence says it: "The conclusion is true"."""
    CONCLUDED = 2
    """A sentence sums up with it: "Therefore, the conclusion is true"."""
    BARE = 3
    """It opens the reply, or has a line to itself."""
    STATED = 4
    """It is called the answer."""


class Claim(NamedTuple):
    """One place where a reply names a label. `labels` are all those that the word may mean."""

    position: int
    labels: frozenset[str]
    rank: Rank
    is_step: bool = False
    """It answers a question that the reply put to itself on the way."""
    is_on_validity: bool = False
    """It calls the whole argument valid or invalid, which no single case or step does."""


_GAP = rf"(?:{MARKUP}|[ \t]){{0,12}}+"

# What may follow a label. "True friends", "true if" and "true?" claim nothing.
_ENDING = caseless(
    rf"{_GAP}(?:\n|$|[.,;!。、–—✅❌✓✔✗]|- "
    r"|(?:because|since|as|given|based|and|so|but|here|according|due|from|by|rather)\b"
    r"|(?:です|である|だ|と(?:なる|なります|(?:判[断定]|結論)|[い言]え[るま](?!せ)))(?![かとな]|場合))"
    r"|\((?=[^()\n]{0,40}[ぁ-ん])| ?が(?:答え|正解)(?:です|である|だ|[とに]な[るり])(?!か)"
    r"|(?: |(?<![a-z]))\(|\*\*|\}|: (?!true|false|yes|no\b)"
    r"|(?<=uncertain) whether [^.?\n]{1,200}+\.?\Z"
)
_CONDITION = caseless(
    rf"{_GAP}(?:\?|,? ?(?:only )?(?:if|when|unless)\b|(?:premise|conclusion|statement)s?\b"
    r"|[でと]は|なら|であれば|の場合|か|ですか|でしょうか|だろうか|でも)"
)
_PROVISO = caseless(rf"{_GAP},? ?(?:provided|assuming|as long as)\b(?![\w ]{{0,20}}premises)")
_LINE_END = caseless(rf"{_GAP}[.!。]?{_GAP}(?:\n|$)")
# "True, Ida rows. But…" grants a point, and "True, since Ida rows" answers.
_CONCESSION = caseless(r", (?!because|since|as\b)[^\n]{0,200}?\b(?:but|however|yet)\b")
_YES_OR_NO = caseless("yes|no|はい|いいえ")
_DENIAL = caseless("not .*(?:true|false)")
# "Yes, I can help" and "No, thank you" are addressed to the user, and judge nothing.
_COURTESY = r"I\b|wait|please|thank|of course|sure\b|承知|了解|[分わ]かりました|かしこまり"
_SHORT_REPLY = caseless(rf"{_GAP}(?:$|[\n.!。–—]|- |です|(?:, |、)(?!{_COURTESY}))|\*\*| ?\(")

# What may precede a label, once the markup is gone.
_ANSWER_WORDS = ("answer", "verdict", "label", "prediction", "答え", "回答", "解答", "正解", "判定")
_ANSWER = f"(?:{'|'.join(_ANSWER_WORDS)})"
_FILLER = (
    r"(?:[\s:-]|[–—→]|(?:therefore|thus|indeed|also|still|actually|simply|a clear"
    r"|(?:logical|necessari|definite|clear|deductive|formal)ly),?|(?-i:[A-E])\.? ){0,12}$"
)
_HEADING = caseless(
    rf"(?:{_ANSWER}(?: \w{{1,12}}| …){{0,3}}? ?(?:[:=→]|[-–—] )|{_ANSWER} ?は、?|\\boxed"
    rf"|(?:^|\n) ?(?:final )?{_ANSWER} ?)(?:\s{{0,2}}it )?{_FILLER}"
)
_ANSWER_IS = caseless(
    r"(?:(?:\b(?:the|my|our|final|correct)|^|[\n.,]) ?(?:final |correct |right |best |logical )?"
    rf"(?:{_ANSWER}|option|choice)(?: to \w{{3,4}} \w{{1,12}}| here)? "
    rf"(?:is|remains|(?:must|should|has to|(?P<would>would)) be)"
    rf"|\bI (?:answer|choose)){_FILLER}"
)
_RESULT = caseless(
    r"(?:^|\n|[.,!] )[\s-]{0,4}(?P<final>(?:final|overall|my) |最終)?"
    r"(?:conclusion|result|output|response|a|option|choice|decision|judge?ment|結論|結果"
    r"|(?:is )?valid(?:ity)?)"
    rf" ?(?:[:=\n]|[-–—] ){_FILLER}"
)
_OWN_LINE = caseless(r"(?:^|\n) ?(?:(?-i:[A-E])\.? )?$")
_OWN_SENTENCE = caseless(r"[.?] $")
_ABOUT_A_PREMISE = caseless(r"\bpremise \d(?: is|:) ?\n.{0,4}$")
_COPULA = caseless(
    rf"(?:\b(?:is|must be|remains|(?:shown|proven|proved|seen|out) to be)|['’]s|[はが]、?){_FILLER}"
)
_INFERRED = caseless(rf"(?:{THEREFORE})[,、]?{_FILLER}")
# Only the argument in hand counts, not "a similar argument" or "the reverse inference".
_ARGUMENT = caseless(
    r"(?:^\W*|\b(?:the|this|that|your|its) )"
    r"(?:(?:given|provided|presented|stated|original|above|whole|entire|overall|logical"
    r"|deductive|(?:form|kind|line|type) of) ){0,2}(?:argument|syllogism|inference|reasoning)\b"
    r"|\b(?:it|this|that)\b.*valid argument|議論|論証|推論"
)
_SUBJECT = caseless(r"\b(?:conclusion|statement|claim|answer)\b|結論|主張|命題")
_PRONOUN = caseless(r"\b(?:it|this|that)\b|これ")
_PART = caseless(
    r"\b(?:half|part|step|side|(?:con|dis)junct|antecedent|consequent|converse|negation|opposite"
    r"|(?<!the )premises|premise|(?:first|second|third) \w+|(?:statement|claim) \d)\b|前提.?[はが]"
)
_INVERTED = caseless(r"\b(?:not|false|invalid|fail|counter\w+)\b")

# These announce an answer, whether or not a label follows.
_FIRM = caseless(r"answer\W*[:\n]|final|最終|答")
_ANNOUNCEMENT = regex(
    rf"(?:(?:^|[.!。] ){_GAP}(?:(?:my|the|final|correct)[ _]|最終){{0,3}}{_ANSWER}{_GAP}[:\n]"
    r"|(?P<verb>\b(?:the|my)(?: final)? answer is)"
    r"(?! (?:correct|right|clear|obvious|simple|straightf))"
    r"(?=(?::? [^\s.]{1,30}+){1,2}(?:\.|$))"
    r"|\\boxed)(?![\s*_]{0,40}+\Z)",
    re.I | re.M,
)
_ANNOUNCEMENT_CUES = (*_ANSWER_WORDS, "\\boxed")
# How far an announcement may reach before its cue and after it, and how far it may look ahead.
_BEFORE_CUE, _AFTER_CUE, _LOOKAHEAD = 40, 24, 70

# A stated label follows one of these cues in the same sentence, if quotations are left out.
_STATING_CUES = (
    *_ANNOUNCEMENT_CUES,
    "option",
    "choice",
    "choose",
    "final",
    "overall",
    "my",
    "最終",
)
_REST_OF_SENTENCE = regex(r'(?:[^.?!。"“]++|(?<=[A-E])\.)*+(?P<quotation>["“])?')
# Only this may stand between a bare label and the start of its line, or the end of a quotation.
_INDENT = regex(rf"\n?(?:{NOISE}|[A-E]\.?(?={NOISE}))*+")
# A lead of nothing else counts as a line's start too. A sample of the characters shows where.
_STRIDE = 30
_NOISY_SAMPLES = regex(rf"(?:{NOISE}|[A-E.]){{{LEAD_LENGTH // _STRIDE},}}")

# A list of labels has one of these between two of them.
_CONJUNCTIONS = (regex("or(?<![a-z]or)"), regex("and(?<![a-z]and)"))
_SEPARATORS = ("/", "か", "または", "、")


class ClaimFinder:
    """Finds the claims in replies, for one set of labels."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        word = vocabulary.pattern
        self._word = caseless(word)
        another = rf"{_GAP}(?:{_ANSWER}:{_GAP})?{word}"
        # With two labels, "False (uncertain)" only says why the conclusion does not follow.
        aside = rf"|[* ]{{0,3}}\({word}\)" if vocabulary.is_label(UNCERTAIN) else ""
        joint = rf"(?:,? ?(?:or|and)|{'|'.join(_SEPARATORS)}){another}"
        self._alternatives = caseless(
            rf"{word}(?:{_GAP},{another}){{0,4}}(?:{_GAP}{joint}|, {word}${aside}){{1,4}}"
        )
        self._denied = caseless(rf"(?:{word}{_GAP}でも{_GAP})?{word}{_GAP}で[はも]なく、?")
        self._joint = caseless(rf"{joint}|, {word}${aside}")
        self._separators = (*_SEPARATORS, "(") if aside else _SEPARATORS

    def without_alternatives(self, reply: CuedText) -> CuedText:
        """Blanks each list such as "True or False", since it chooses no label.

        In "True ではなく False", the label that is set aside goes too.
        """
        if "なく" in reply.text:
            reply = CuedText(self._denied.sub("", reply.text))
        text = reply.text
        places = [found.start() for each in _CONJUNCTIONS for found in each.finditer(reply.lowered)]
        places += reply.find(self._separators)
        places += reply.find([", "], len(text) - self.vocabulary.max_length - 2)
        joints = [place for place in places if self._joint.match(text, place)]
        spans = ((joint, joint + 1) for joint in sorted(joints, reverse=True))
        kept, position = [], 0
        for start, end in reversed([*self.vocabulary.sentences(text, spans)]):
            # One character more keeps `$` from matching before the sentence's line break.
            for listed in self._alternatives.finditer(text, start, end + 1):
                meanings = set(map(self.vocabulary.meaning, self._word.findall(listed[0])))
                if not frozenset.intersection(*meanings):
                    kept.append(text[position : listed.start()])
                    position = listed.end()
        return CuedText("…".join([*kept, text[position:]])) if kept else reply

    def firm_spans(self, reply: CuedText, end: int) -> Iterator[tuple[int, int]]:
        """Yields spans that hold the start of every bare or stated claim before `end`."""
        text = reply.text
        for cue in reply.find(_STATING_CUES, 0, end):
            rest = _REST_OF_SENTENCE.match(text, cue, cue + LEAD_LENGTH)
            yield cue, rest.end() + 1 if rest and not rest["quotation"] else cue + LEAD_LENGTH + 1
        starts = [0, *reply.find('\n"”', 0, end)]
        for run in _NOISY_SAMPLES.finditer(text[:end:_STRIDE]):
            starts += range(run.start() * _STRIDE, run.end() * _STRIDE, _STRIDE)
        for indent in matches_at(_INDENT, text, starts):
            for place in range(indent.start(), indent.end() + 1):
                if self._word.match(text, place):
                    yield place, place + 1

    def claims(self, text: str, start: int, end: int) -> Iterator[Claim]:
        """Yields the claims of the sentence from `start` to `end`."""
        for word in self._word.finditer(text, start, end):
            may_end = _ENDING.match(text, word.end()) or self.vocabulary.is_label(word[0])
            if not may_end or _CONDITION.match(text, word.end()):
                continue
            lead = lead_of(text, word.start())
            rank = self._rank(word, lead)
            if rank is None:
                continue
            if _DENIAL.fullmatch(word[0]):
                rank = Rank.INCIDENTAL
            is_on_validity = rank == Rank.CONCLUDED and "valid" in word[0].lower()
            if is_on_validity and self.vocabulary.is_label(UNCERTAIN):
                # With three labels, valid reasoning may as well have refuted the conclusion.
                rank, is_on_validity = Rank.ASSERTED, False
            question = question_before(lead)
            is_step = bool(question) and not is_about_the_argument(question)
            if not (_YES_OR_NO.fullmatch(word[0]) and (is_step or _INVERTED.search(question))):
                meant = self.vocabulary.meaning(word[0])
                yield Claim(word.start(), meant, rank, is_step, is_on_validity)

    def _rank(self, word: re.Match[str], lead: str) -> Rank | None:
        """How firmly `word` is claimed after `lead`, or None if it is not claimed at all."""
        text, end, near = word.string, word.end(), max(0, len(lead) - _MARKER_WINDOW)
        is_label = self.vocabulary.is_label(word[0])
        is_yes_or_no = _YES_OR_NO.fullmatch(word[0])
        ends = (_SHORT_REPLY if is_yes_or_no else _ENDING).match(text, end)
        if (heading := _HEADING.search(lead, near)) and (ends or is_label):
            return _rank_of_heading(heading)
        if _OWN_LINE.search(lead, near):
            if _ABOUT_A_PREMISE.search(lead, near):
                return None
            if _LINE_END.match(text, end) and not _RESULT.search(lead, near):
                return Rank.BARE
            if "\n" not in lead and ends:
                concedes = is_yes_or_no or _CONCESSION.match(text, end)
                return Rank.ASSERTED if concedes else Rank.BARE
        if not ends:
            return None
        if _OWN_SENTENCE.search(lead, near) and len(text) - end < 4:
            return Rank.CONCLUDED
        if said := _ANSWER_IS.search(lead, near):
            return _rank_of_answer_is(said)
        if result := _RESULT.search(lead, near):
            if is_in_step(_before(result)) and not result["final"]:
                return None
            return Rank.STATED if result["final"] else Rank.CONCLUDED
        if is_yes_or_no or not is_asserted(lead) or _PROVISO.match(text, end):
            return None
        return _rank_in_prose(word, lead, is_label)


def announcements(reply: CuedText, start: int, end: int) -> Iterator[tuple[int, Rank]]:
    """Yields where each announcement of the answer ends, and the rank that it overrides.

    Only those that end after `start`, and by `end`, are looked for.
    "The answer is …", "Verdict:" and a box may only comment on an answer that was already given.
    """
    text = reply.text
    near_cues = (
        found
        for cue in reply.find(_ANNOUNCEMENT_CUES, start - _AFTER_CUE, end)
        for found in _ANNOUNCEMENT.finditer(text, cue - _BEFORE_CUE, cue + _AFTER_CUE + _LOOKAHEAD)
        if found.start() <= cue < found.end() and start < found.end() <= end
    )
    for found in near_cues:
        lead = lead_of(text, found.start())
        if found["verb"] and not is_plain(lead):
            continue
        if not is_supposed(f"{lead}{found[0]}") and not question_before(lead):
            is_firm = _FIRM.search(found[0]) or sums_up(lead) or SECOND_THOUGHTS.search(lead)
            yield found.end(), Rank.STATED if is_firm else Rank.CONCLUDED


def _before(marker: re.Match[str]) -> str:
    """The lead up to `marker`, with the line break or full stop that the marker may begin with."""
    return marker.string[: marker.start() + (marker[0][0] in "\n.,!")]


def _rank_of_heading(heading: re.Match[str]) -> Rank | None:
    before = _before(heading)
    if is_supposed(before):
        return None
    is_final = heading[0].startswith("\\boxed") or before.lower().endswith("final ")
    is_own = is_plain(last_clause(before)) and not is_in_step(before)
    return Rank.STATED if is_final or is_own else Rank.CONCLUDED


def _rank_of_answer_is(said: re.Match[str]) -> Rank | None:
    before = _before(said)
    if is_supposed(before):
        return None
    if is_plain(before) and not said["would"]:
        return Rank.STATED
    return Rank.CONCLUDED if is_asserted(before) else None


def _rank_in_prose(word: re.Match[str], lead: str, is_label: bool) -> Rank | None:
    if _INFERRED.search(lead) and " " not in word[0]:
        return Rank.CONCLUDED
    clause = last_clause(lead)
    is_verb = "follow" in word[0].lower() or word[0].lower().startswith("can")
    is_predicate = is_verb or _COPULA.search(lead)
    is_stressed = is_label and word.string[word.start() - 1 : word.start()] in ("*", "_", "`")
    if _PART.search(clause) or not (is_predicate or is_stressed):
        return None
    if is_predicate and _ARGUMENT.search(clause + word[0]):
        return Rank.CONCLUDED
    if is_stressed or _SUBJECT.search(clause) or (is_label and _PRONOUN.search(clause)):
        return Rank.CONCLUDED if sums_up(lead) else Rank.ASSERTED
    return Rank.INCIDENTAL if is_verb or _PRONOUN.search(clause) else None
