"""Reads the digits that a reply answers with. What is ambiguous gives none."""

import re
from itertools import groupby, takewhile

from proofmill.reading.values import folded

_LABELS = "アイウエオカキクケコ"
_LABEL = rf"(?<![ァ-ヶー])[{_LABELS}](?![ァ-ヶー])"
_FILLER = r"\s,、・;:/=→.。\-−–*_`$|&>\"'()\[\]{}「」『』【】"
_VERDICT = "(?:正しい|誤り|誤っている|[○〇×])"

# Numbers that name a slot, a question, an article or a topic, or that count something.
_OTHER_NUMBERS = re.compile(
    r"(?:\bno|(?<=[^a-z])no|問題?|第|article|question)[. ]{0,2}[0-9]+"
    r"|(?<![0-9])[0-9]++ ?(?:[条分]の[0-9]+|[条項号年月週日点個つ桁問人万円歳]|\)?について)"
    rf"|^[0-9]\.\s?(?={_LABEL}[はにの])",
    re.MULTILINE,
)
_SLOT_NUMBER = re.compile(r"([①-⑨])(?=[:： ]{0,2}\d)|^\(?([1-9])[.):] (?=\d *$)", re.MULTILINE)
_GLOSS = re.compile(
    rf"({_LABEL})(?:の(?:解答|答え)|[:. は]{{0,3}}{_VERDICT})|(?<=[0-9]) ?\({_VERDICT}\)"
)
_MARKER = re.compile(
    r"(?P<quoted>(?:元|あなた|最初|当初|前回?|先ほど|先程)の|original |your |previous )?"
    r"(?P<wrong>不|incorrect |wrong )?"
    r"(?P<final>最終的?な?|(?:修正|訂正|見直し)(?:後の|した|た)|final |(?=正しくは|修正後:))?"
    r"(?:解答|回答|答え|正解|正答|結論|修正後:|answer|boxed"
    rf"|正しくは(?=[0-9{_FILLER}と]{{1,20}}(?:です|である|。|$)))"
    rf"(?:[{_FILLER}はがを]|is|選択肢|の?番号|option|\\text){{0,12}}+(?=[0-9]|{_LABEL})"
)
_END_OF_CLAUSE = re.compile(
    r"。|です(?!か)|である|(?<=[0-9])で[、,]|理由|解説|なぜなら|because|\. (?=[a-z])"
)
_CHANGE = "(?:訂正|修正|変更)(?:しま[すし]|いたし)"
_SECOND_THOUGHTS = re.compile(
    rf"(?:(?:いや|wait|actually)[、,]|{_CHANGE})[^0-9]{{0,40}}[0-9]|[0-9]」?に{_CHANGE}"
)
_BARE_LINE = re.compile(rf"(?:[0-9{_FILLER}はと]|{_LABEL})+")
_LABELLED = re.compile(rf"({_LABEL})[{_FILLER}はが]{{0,6}}([0-9])(?![0-9])")
_RUN = re.compile(rf"[0-9](?:(?:[{_FILLER}と番]|及び|および|and|選択肢){{0,8}}[0-9])*")
_DOUBT = re.compile(
    r"[0-9][\s*」番]{0,4}(?:か(?!と)|または|又は|あるいは|もしくは|or\b|\?|[~〜]|以外"
    r"|(?:です|でしょう)か|でしたが|とは[限言い]"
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
    if slots > 1:
        reply = _GLOSS.sub(r"\1 ", folded(_SLOT_NUMBER.sub(_as_label, reply)))
    text = _OTHER_NUMBERS.sub(" ", folded(reply))
    passages = _marked(text)
    if passages is None:
        passages = _bare(text) or [text]
    readings = {reading for passage in passages for reading in _readings(passage, slots)}
    answer = readings.pop() if len(readings) == 1 else None
    return answer if answer and len(answer) == slots else None


def _as_label(slot_number: re.Match[str]) -> str:
    return f" {_LABELS[int(folded(slot_number[1] or slot_number[2])) - 1]} "


def _marked(text: str) -> list[str] | None:
    """None if no answer is announced, and empty if it is taken back or called wrong."""
    markers = list(_MARKER.finditer(text))
    ends = [*(marker.start() for marker in markers), len(text)][1:]
    passages: dict[bool, list[str]] = {True: [], False: []}
    taken_back = False
    for marker, end in zip(markers, ends, strict=True):
        following = text[marker.end() : end]
        first, *rest = _END_OF_CLAUSE.split(following, maxsplit=1)[0].split("\n")
        passage = "\n".join([first, *takewhile(_is_bare, rest)])
        if not marker["quoted"] and not marker["wrong"] and _RUN.search(passage):
            passages[marker["final"] is not None].append(passage)
            taken_back = _SECOND_THOUGHTS.search(following) is not None
    if found := passages[True] or passages[False]:
        return [] if taken_back else found
    return [] if any(marker["wrong"] for marker in markers) else None


def _bare(text: str) -> list[str]:
    """Labelled lines make one passage, since reasons often stand between them."""
    blocks = ["\n".join(group) for bare, group in groupby(text.split("\n"), _is_bare) if bare]
    labelled = "\n".join(filter(_LABELLED.search, blocks))
    plain = [block for block in blocks if not _LABELLED.search(block)]
    return list(filter(_RUN.search, [labelled, *plain]))


def _is_bare(line: str) -> bool:
    return not line or _BARE_LINE.fullmatch(line) is not None


def _readings(passage: str, slots: int) -> set[str | None]:
    """The answer by labels and the answer as a run of digits, where the passage gives them."""
    if _DOUBT.search(passage):
        return {None}
    readings: set[str | None] = set()
    pairs = sorted(set(_LABELLED.findall(passage)))
    if slots > 1 and len(pairs) > 1:
        labels, digits = map("".join, zip(*pairs, strict=True))
        readings.add(digits if _LABELS.startswith(labels) else None)
        passage = _LABELLED.sub("#", passage)
    if runs := _RUN.findall(passage):
        is_fraction_or_range = re.fullmatch(r"[0-9][.\-−–][0-9]", runs[0])
        sure = len(runs) == 1 and not is_fraction_or_range
        readings.add(re.sub("[^0-9]", "", runs[0]) if sure else None)
    return readings
