"""Reads the digits that a reply answers with. What is ambiguous gives none."""

import re
from itertools import groupby, takewhile

from proofmill.reading.values import folded

_LABELS = "アイウエオカキクケコ"
_LABEL = rf"(?<![ァ-ヶー])[{_LABELS}](?![ァ-ヶー])"
_FILLER = r"\s,、・;:/=→.。\-*_`$\"'()\[\]{}「」『』【】"

# Numbers that name a slot, a question or an article, or that count something.
_OTHER_NUMBERS = re.compile(
    r"(?:\bno|(?<=[^a-z])no|問題?|第|article|question)[. ]{0,2}[0-9]+"
    r"|(?<![0-9])[0-9]++ ?(?:条の[0-9]+|[条項号年月日点個つ桁問人円歳])"
)
_MARKER = re.compile(
    r"(?P<quoted>元の|あなたの|最初の|当初の|前の|original |your |previous )?"
    r"(?P<final>最終的?な?|修正後の|final )?"
    r"(?:解答|回答|答え|正解|正答|結論|answer|boxed)"
    rf"(?:[{_FILLER}はがを]|is|選択肢|option){{0,12}}+(?=[0-9]|{_LABEL})"
)
_END_OF_CLAUSE = re.compile(r"。|です(?!か)|である|理由|なぜなら|because|\. (?=[a-z])")
_BARE_LINE = re.compile(rf"(?:[0-9{_FILLER}はと]|{_LABEL})+")
_LABELLED = re.compile(rf"({_LABEL})[{_FILLER}はが]{{0,6}}([0-9])(?![0-9])")
_RUN = re.compile(rf"[0-9](?:(?:[{_FILLER}と番]|及び|および|and|選択肢){{0,6}}[0-9])*")
_DOUBT = re.compile(
    r"[0-9][\s*」番]{0,4}(?:か(?!と)|または|又は|あるいは|もしくは|or\b|\?|[~〜]|以外"
    r"|(?:では|じゃ)(?:な|あり)|[はも](?:誤|間違|不正解|正しくな)|is (?:not|wrong|incorrect))"
    r"|\bnot [0-9]"
)


def is_strict(reply: str) -> bool:
    return re.fullmatch("[0-9０-９]+", reply.strip()) is not None


def read_answer(reply: str, slots: int) -> str | None:
    """The reply's `slots` digits.

    They are looked for after a word such as 答え, else on lines of their own, else anywhere.
    The first of these places that holds any must agree on one answer.
    """
    text = _OTHER_NUMBERS.sub(" ", folded(reply))
    readings = {_digits(passage) for passage in _marked(text) or _bare(text) or [text]}
    answer = readings.pop() if len(readings) == 1 else None
    return answer if answer and len(answer) == slots else None


def _marked(text: str) -> list[str]:
    markers = list(_MARKER.finditer(text))
    ends = [*(marker.start() for marker in markers), len(text)][1:]
    passages: dict[bool, list[str]] = {True: [], False: []}
    for marker, end in zip(markers, ends, strict=True):
        clause = _END_OF_CLAUSE.split(text[marker.end() : end], maxsplit=1)[0]
        first, *rest = clause.split("\n")
        passage = "\n".join([first, *takewhile(_is_bare, rest)])
        if not marker["quoted"] and _RUN.search(passage):
            passages[bool(marker["final"])].append(passage)
    return passages[True] or passages[False]


def _bare(text: str) -> list[str]:
    blocks = ("\n".join(group) for bare, group in groupby(text.split("\n"), _is_bare) if bare)
    return [block for block in blocks if _RUN.search(block)]


def _is_bare(line: str) -> bool:
    return not line or _BARE_LINE.fullmatch(line) is not None


def _digits(passage: str) -> str | None:
    if _DOUBT.search(passage):
        return None
    digits = "".join(re.findall("[0-9]", passage))
    labelled = sorted(_LABELLED.findall(passage))
    if len(labelled) == len(digits) > 1:
        in_full = "".join(label for label, _ in labelled) == _LABELS[: len(labelled)]
        return "".join(digit for _, digit in labelled) if in_full else None
    runs = _RUN.findall(passage)
    is_fraction_or_range = len(digits) == 2 and re.search(r"[0-9][.\-][0-9]", passage)
    return digits if len(runs) == 1 and not is_fraction_or_range else None
