"""Judges a label's lead, the words before it: do they assert the label, or only suppose it?

The lead has a fixed length, so that reading a reply takes linear time.
"""

import re
from collections.abc import Iterator

from proofmill.reading.cues import CuedText, matches_at
from proofmill.reading.patterns import regex

_MARKUP_SIGNS = r"""*_`$"'“”‘’「」【】{}()\[\]<>#|"""
_ORNAMENTS = r"\t✅❌✓✔✗➡👉\ufe0f"
MARKUP = f"[{_MARKUP_SIGNS}]"
NOISE = f"[ {_MARKUP_SIGNS}{_ORNAMENTS}]"
THEREFORE = (
    r"\b(?:so|therefore|thus|hence|consequently|in (?:conclusion|summary|short)|overall)\b"
    r"|したがって|従って|よって|ゆえに|以上(?:より|から)"
)
LEAD_LENGTH = 300


def caseless(pattern: str) -> re.Pattern[str]:
    return regex(pattern, re.IGNORECASE)


SECOND_THOUGHTS = caseless(
    r"\b(?:wait|actually|correction|on reflection|on second thoughts?|on closer \w+|sorry"
    r"|I (?:was wrong|misread|made an? (?:mistake|error))|my mistake)\b|いや|訂正"
)
_SECOND_THOUGHT_CUES = (
    *("wait", "actually", "correction", "on reflection", "on second", "on closer", "sorry"),
    *("i was wrong", "i misread", "i made", "my mistake", "いや", "訂正"),
)
_QUOTATION = caseless(r'"[^"\n]{12,}+"(?= {0,2}\**(?: is|must|does|follows|can))|“[^”\n]{12,}+”')
_NOISE = caseless(rf"[{_MARKUP_SIGNS}{_ORNAMENTS}](?<![a-z]['’](?=[st]\b))")
_SPACES = regex("  +")
_SUMMING_UP = caseless(THEREFORE)

_EARLIER_SENTENCES = regex(r"(?s:.*)(?:[.!?;]\s|[。\n])")
_TURN = caseless(rf"(?=(?<!true )(?<!true, )\b(?:but|however)\b|{THEREFORE}|ので|ため)")
_CLAUSE_BREAK = caseless(r"[,:、]|\b(?:then|and)\b")
_SPELLED_OUT = caseless(r"\b(the (?:conclusion|statement|claim)) that [^,]*(?= is \w* ?$)")
# These set up a case for the rest of the sentence. Taking the premises as true is no such case.
_SUPPOSING = caseless(
    r"(?:^|[,:]|\b(?:but|so|and|only|however)\b)[\s\d.-]{0,6}"
    r"(?:if|unless|when(?! we)|suppos(?:e|ing)|assum(?:e|ing)|imagine|had|were|otherwise|without)\b"
    r"(?! (?:we \w+ |that |all |both |the |two ){0,4}premises(?: are| as| to be| hold|,))"
    r"|\b(?:in|under|for) (?:\w+ ){1,2}(?<!this )(?<!every )(?<!either )(?<!any )"
    r"(?:case|world|model|scenario|reading|interpretation|assumption)\b"
    r"|\b(?:where|in which|premises(?: \w+){0,3} true,? (?:and|but|while|yet))\b[^,]*+$"
    r"|\b(?:tempt\w+|at first|first glance|initially|naive(?:ly)?|mistakenly)\b"
    r"|\bfor (?:\w+ ){1,3}to be\b"
    r"|\b(?:wrong|incorrect|initial|tentative|preliminary|intuitive) $"
    r"|ければ(?!な)|であれば|(?<!なぜ)なら(?![なず])|と(?:すると|すれば)|と仮定|仮に|場合|一見"
)
_UNASSERTED = caseless(
    r"\b(?:if|whether|unless|when|where|suppos\w+|assum\w+|not|never|neither|nor|cannot|no"
    r"|hardly|whose|(?<!\w )either(?! way)|(?:true|false) or"
    r"|may|might|could|seems?|possible|perhaps|sometimes|claims"
    r"|(?:some|many|people|you|one|they) (?:\w+ )?(?:say|think|claim))\b"
    r"|n['’]t\b|\bdoubt\b|\bfalse that\b"
    r"|\bto (?:say|show|see|check|prove|verify|test)\b|\blet(?:['’]s| us| me)\b"
)
_CASE = caseless(r"^[ -]{0,4}(?:case|scenario|world) \w{1,3}\b")
_PLAIN_LEAD = caseless(
    rf"(?:[\W\d]|{THEREFORE}|\b(?:but|wait|no|yes|actually|now|finally|I (?:think|believe)"
    r"|here|is|the|my|our|final|correct(?:ed|ion)?|revised|updated|new|short)\b|最終的?な?)*+"
    r"(?:$|(?:since|as|because|given|based on|after|from|on reflection)\b)"
)
_STEP = caseless(r"\b(?:step|premise|check|row) ?\d")
_AFTER_QUESTION = caseless(r"\s*+(?:(?:answer|a) ?:\s*)?")
_ABOUT_THE_ARGUMENT = caseless(r"\b(?:follows?|valid|conclu(?:de|sion)|infer|entail\w*)\b|…")


def lead_of(text: str, position: int) -> str:
    """The words before `position`, without markup or the sentences that they quote."""
    window = text[max(0, position - LEAD_LENGTH) : position]
    return _SPACES.sub(" ", _NOISE.sub(" ", _QUOTATION.sub(" ", window)))


def second_thoughts(reply: CuedText, start: int = 0) -> Iterator[int]:
    """Yields each place from `start` on where the reply doubts what it has said."""
    places = reply.find(_SECOND_THOUGHT_CUES, start)
    return (doubt.start() for doubt in matches_at(SECOND_THOUGHTS, reply.text, places))


def last_clause(lead: str) -> str:
    """The last clause of `lead`, without the words that only spell out the conclusion."""
    scope = _SPELLED_OUT.sub(r"\1 ", _scope(lead))
    return _CLAUSE_BREAK.split(scope.rstrip(" :、"))[-1]


def question_before(lead: str) -> str:
    """The question that a label here would answer, if `lead` ends with one."""
    asked, mark, rest = lead.rpartition("?")
    return _sentence(asked) if mark and _AFTER_QUESTION.fullmatch(rest) else ""


def is_about_the_argument(question: str) -> bool:
    return bool(_ABOUT_THE_ARGUMENT.search(question))


def is_supposed(lead: str) -> bool:
    return bool(_SUPPOSING.search(_scope(lead)) or _CASE.match(lead.rpartition("\n")[2]))


def is_asserted(lead: str) -> bool:
    return not (is_supposed(lead) or _UNASSERTED.search(last_clause(lead)))


def is_plain(lead: str) -> bool:
    """Whether `lead` only connects or gives a reason, unlike a restriction such as "In speech"."""
    return bool(_PLAIN_LEAD.match(_scope(lead)))


def sums_up(lead: str) -> bool:
    return bool(_SUMMING_UP.search(_sentence(lead)))


def is_in_step(lead: str) -> bool:
    line = lead.rpartition("\n")[2]
    return bool(_STEP.search(line)) and "final" not in line.lower()


def _sentence(lead: str) -> str:
    earlier = _EARLIER_SENTENCES.match(lead)
    return lead[earlier.end() :] if earlier else lead


def _scope(lead: str) -> str:
    """The last sentence of `lead`, from its last "but" or "therefore" on."""
    return _TURN.split(_sentence(lead))[-1]
