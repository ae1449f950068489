"""Finds the answer in a reply. Where a careful person would hesitate, it finds none.

`B`, `(b)`, `Ｂ`, `be`, `Answer: B and D`, `正解はbとe` and a choice's text are all read.
The answer may stand at the start of a reply, after words such as "the answer is", or alone in the
last line. A question that the model goes on to invent is ignored.

These replies are `unparsed`, and count as wrong:

- A hedge, such as `B or C`.
- A marker with another choice's text.
- Two different answers, unless the later one is called final or follows a word such as "wait".
"""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from proofmill.extend import Item, Unparsed
from proofmill.studies.choice.question import Question, squeezed
from proofmill.studies.choice.selection import Selection, SelectionReader, cleaned

_CUE = r"""(?ix)
    (?=[abcfir<\\最正答解回誤適])  # Each cue begins so. Most places fail here, which is quick.
    (?: (?P<final>\bfinal[ ]|最終的?[なの]?)?
        (?: (?: \banswers? | \bans | \b(?:correct|right|best)[ ](?:option|choice)s? ) (?:\(s\))? "?
            (?: [ ]to[ ](?:the|this)[ ]question )?
            (?: [ ](?:is|are|(?:would|must|should)[ ]be)\b (?:[ ](?:therefore|clearly))? [ ]?:?
              | [ ]?(?P<colon>[:=]) | [ ][-–—] )
          | (?<!不)(?:正解|正答|答え|解答|回答|答案?) (?: [ ]?(?:は[、,:]?|:|】:?) | $ )
          | ^answers?$ )
      | \bI(?:[ ]would|[ ]will|'ll|'d)?[ ](?:choose|pick|select|go[ ]with)\b :?
      | \bI[ ](?:think|believe)[ ]it(?:'s|[ ]is)
      | (?<!不)(?P<asked>正しい|誤っている|適切な|適当な)(?:の|もの|選択肢|記述)は[、,]?
      | <answer> | \\boxed(?=\{)
    ) [ \n]?"""
_VERDICT_WORDS = (
    r" (?i:(?:is|are) the (?:correct|right|best) (?:answer|option|choice))|が(?:正解|正答)"
)
_EARLIER_SENTENCES = r"(?s:.*)[.。!\n]"
_CONCLUSION = (
    r"(?i)(?:(?:therefore|so|thus|hence|it is|it's|よって|したがって|従って)[,、:]? ?){0,2}"
)
_UNCOMMITTED = (
    r"(?i)(?:\b(?:if|whether|unless|suppose|assume|assuming|maybe|perhaps|wrong|incorrect"
    r"|tempting|common|previous|first|some|might|may|could)\b|もし|仮に|誤った"
    r"|(?:not|n't) (?:think|believe|sure|certain|clear|true|mean|say|follow))[^.,:;!?。、\n]*\Z"
)
_CORRECTION = (
    r"(?im)(?:^|[.。!?…,—] ?)(?:but |no, )?"
    r"(?:(?:wait|actually|correction|on second thought|I was wrong)\b|no, that\b|訂正|いや|やはり)"
    r"|\brule (?:it|that|this) out\b"
)
# A marker that is put forward after the answer: "but it is really B.", "so is D" or "Dも該当".
_PUT_FORWARD = (
    r"\b(?:is|be|it's)(?: really| actually| rather)? \(?(\w)\)?(?:[.!](?!\w)|\n|$)"
    r"|[.!] (\w)\.?(?:\n|$)|(\w)も(?:該当|正|当)"
)
_NEW_QUESTION = (
    r"(?im)^(?:(?P<heading>(?:(?:next |new )?(?:question|problem|context|q)|問題?|質問)"
    r" ?\d{0,3}(?::|\.|$))|.*\?$(?=\n\(?[a1ア][.)] ))"
)


class _Statement(NamedTuple):
    """A place where a reply says what its answer is."""

    start: int
    selection: Selection
    is_final: bool = False


def read_answer(reply: str, item: Item) -> frozenset[int]:
    """The places of the choices that the reply gives as its answer."""
    question = Question.of(item)
    text = _own_part(cleaned(reply.replace("</answer>", "\n")), question)
    advice = f'End with "Answer:" and your choice among {", ".join(question.markers)}.'
    if not (statements := _statements(text, question)):
        raise Unparsed(f"the reply {'names no choice' if text else 'is empty'}. {advice}")
    last = statements[-1]
    if not last.selection.places or re.compile(_CORRECTION).search(text, last.selection.end):
        raise Unparsed(f"the reply does not settle on an answer. {advice}")
    if _puts_forward_another(text, last.selection, question) or not _overrules_the_others(
        statements, text
    ):
        raise Unparsed(f"the reply gives different answers. {advice}")
    return last.selection.places


def _puts_forward_another(text: str, answer: Selection, question: Question) -> bool:
    others = {each for place, each in enumerate(question.markers) if place not in answer.places}
    later = re.compile(_PUT_FORWARD).finditer(text, answer.end)
    return any(others.intersection(match.groups()) for match in later)


def _own_part(text: str, question: Question) -> str:
    """The reply up to where it runs on into a question of its own making."""
    starts = [*re.finditer(_NEW_QUESTION, text)]
    bounds = [0, *(match.start() for match in starts), len(text)]
    for match, before, end in zip(starts, bounds, bounds[2:], strict=False):
        start = match.start()
        is_invented = match["heading"] and _is_another(text[start:end], question, opens=not start)
        if is_invented or _statements(text[before:start].rstrip(), question):
            return text[:start].rstrip()
    return text


def _is_another(part: str, question: Question, *, opens: bool) -> bool:
    """Whether it lists the choices of another question. A reply may open by rewording its own."""
    if not all(re.search(rf"(?i)\n\(?{marker}[.)] ", part) for marker in question.markers[:2]):
        return False
    own = [question.text, *(question.choices[:1] if opens else ())]
    return not any(squeezed(cleaned(each))[-80:] in squeezed(part) for each in own)


def _statements(text: str, question: Question) -> list[_Statement]:
    reader = SelectionReader.of(text, question)
    cued = [*_after_cues(reader, question), *_before_verdicts(reader)]
    found = sorted([*cued, *_at_the_opening(reader)], key=lambda statement: statement.start)
    reached = max((each.selection.end for each in found), default=0)
    return [*found, *_in_the_last_line(reader, reached)]


def _after_cues(reader: SelectionReader, question: Question) -> Iterator[_Statement]:
    text = reader.reply
    for cue in re.finditer(_CUE, text, re.MULTILINE):
        if re.search(_UNCOMMITTED, text[max(cue.start() - 60, 0) : cue.start()]):
            continue
        if cue["asked"] and not re.search(f"(?<!不){cue['asked']}", question.text):
            continue  # "誤っているのは" gives the answer only if that is what was asked.
        begins_line = cue.start() == 0 or text[cue.start() - 1] == "\n"
        if selection := reader.read(cue.end()):
            yield _Statement(cue.start(), selection, bool(cue["final"]))
        elif cue["final"] or (cue["colon"] and begins_line):
            yield _Statement(cue.start(), Selection(frozenset(), cue.end()))


def _before_verdicts(reader: SelectionReader) -> Iterator[_Statement]:
    """Sentences such as "So B is the correct answer"."""
    text, searched = reader.reply, 0
    for words in re.finditer(_VERDICT_WORDS, text):
        earlier = re.compile(_EARLIER_SENTENCES).match(text, searched, words.start())
        if earlier or not searched:  # Otherwise this sentence has been read already.
            sentence = earlier.end() if earlier else 0
            start = _past_conclusion(text, sentence + text.startswith(" ", sentence))
            if selection := reader.in_line(start):
                yield _Statement(start, selection)
        searched = words.end()


def _at_the_opening(reader: SelectionReader) -> Iterator[_Statement]:
    """An answer that opens the reply, unless it begins a walk through the choices or the steps."""
    selection = reader.read(_past_conclusion(reader.reply, 0))
    if not selection or not selection.places:
        return
    is_step = re.match(r"\(?\d+[.)] ", reader.reply) and not selection.has_text
    is_remark = selection.has_text and re.compile("[,、;:]").match(reader.reply, selection.end)
    second = re.compile(rf"(?i)[\n ]\(?(?:option )?{reader.markers[1]}[.):、]")
    is_walk = 0 in selection.places and second.search(reader.reply, selection.end)
    if selection.is_bare or not (is_step or is_remark or is_walk):
        yield _Statement(0, selection)


def _in_the_last_line(reader: SelectionReader, reached: int) -> Iterator[_Statement]:
    """A last line with nothing but an answer, unless it ends a list or answers something else."""
    text = reader.reply
    start = text.rfind("\n") + 1
    if start <= reached or text[:start].endswith(":\n"):
        return
    selection = reader.in_line(_past_conclusion(text, start))
    if not selection or not selection.fills_line:
        return
    earlier = (match.end() for match in re.finditer(r"(?m)^(?=.)", text[:start]))
    listed = (each for line in earlier if line >= reached and (each := reader.in_line(line)))
    if not any(selection.has_text or each.is_bare for each in listed):
        yield _Statement(start, selection)


def _past_conclusion(text: str, start: int) -> int:
    match = re.compile(_CONCLUSION).match(text, start)
    return match.end() if match else start


def _overrules_the_others(statements: list[_Statement], text: str) -> bool:
    """A change of answer counts if the new one is called final, or follows a word like "wait"."""
    readable = [each for each in statements if each.selection.places]
    answer = readable[-1].selection.places
    for later, earlier in pairwise(reversed(readable)):
        if earlier.selection.places != answer:
            is_final = any(each.is_final for each in readable if each.start >= later.start)
            corrected = re.compile(_CORRECTION).search(text, earlier.selection.end, later.start + 1)
            return bool(corrected) or (is_final and not earlier.is_final)
    return True
