"""Removes from a reply the numbers that cannot be its answer."""

import re
from operator import ne

from proofmill.reading.patterns import regex
from proofmill.reading.values import folded

LABELS = "アイウエオカキクケコ"
LABEL = rf"(?<![ァ-ヶー])[{LABELS}](?![ァ-ヶー])"
FILLER = r"\s,、・;:/=→.。\-−–*_`$|&>\"'()\[\]{}「」『』【】"
_VERDICT = "(?:正しい|誤り|誤っている|[○〇×])"

# Numbers that name a slot, a question, an article or a topic, or that count something.
_OTHER_NUMBERS = regex(
    r"(?:\bno|(?<=[^a-z])no|問題?|第|見解|事例|下線部?|空欄|資料|ステップ|図|配点[:は]?"
    r"|令和|平成|昭和|article|question|step|view|passage)[. (]{0,2}[0-9]+"
    r"|(?<![0-9])[0-9]++ ?(?:[条分]の[0-9]+|[条項号年月週日点個つ桁問人万円歳]|\)?について)"
    rf"|^[#*( ]{{0,5}}[0-9][.)]\s?(?={LABEL}[はにの]|まず|はじめに|概要|問題|事案)",
    re.MULTILINE,
)
_SLOT_NUMBER = regex(r"([①-⑨])(?=[:： ]{0,2}\d)|^\(?([1-9])[.):] (?=\d *$)", re.MULTILINE)
_GLOSS = regex(
    rf"({LABEL})(?:の(?:解答|答え)|について|[:. は]{{0,3}}{_VERDICT})"
    r"|(?<=[0-9]) ?\([^0-9()?\n]{1,60}\)"
)
_REJECTED = regex(
    r"[0-9](?:[、,と]?[0-9]){0,9}[*」番]{0,3}(?:では?|じゃ)(?:なく[、,て]{0,2}|ありません。(?=[0-9]+です))"
    r"|\bnot [0-9]{1,9},? but"
)
# A supposition lasts until its sentence ends or turns. "によれば" only cites, so it is not matched.
# The group `granted` keeps what only looks like one: following the case law, a rule of law given
# as a reason, and "if I had to choose".
_SUPPOSED = regex(
    r"(?P<granted>(?<!旧)判例(?:の立場|の趣旨)?に(?:従う|立て|照らし)[^、。\n]{0,8}、"
    r"|(?<!正し|誤り)(?:ければ|であれば)[^、。\n0-9]{1,20}?(?:[るいだた]から|ず、)"
    r"|(?:選ぶ|答える)(?:なら|と(?:すると|すれば|したら))|\bif i had to\b)"
    r"|(?:[0-9][*」]{0,3}(?:[がはを](?:正し|正解|誤り|誤って))?)?"
    r"(?:ければ(?!な|い)|であれば|[だか]ったら|の場合(?=.{0,2}(?:答え|正解))"
    r"|(?<!なぜ)なら(?![なず])|仮に|(?<!か)もし(?![くて])"
    r"|だ?と(?:すると|すれば|したら|仮定)|に立てば|[採と]れば|一見"
    r"|(?:正しい|誤りの|誤っている|とした|考えた|説の|採[るっ]た?)場合(?!に[あ当該])|(?:反対|少数)説"
    r"|\b(?:if|(?<![a-z] )had|unless|suppos(?:e|ing)|otherwise|tempting|at first)\b)"
    r"(?:(?!したがって|よって|ので|ため|しかし|が[、,]|実際|正しくは|ものの"
    r"|\. |\b(?:but|so)\b)[^。;\n)])*+"
    r"|(?<![0-9])[0-9]{1,9}[*」]{0,3}(?:と(?:思い|考え)がち|に見え|になりそう|と(?:なる|なりそう)はず)"
)
_STATEMENT = regex(
    rf"^(?=[-#*【( ]{{0,8}}+(?:(?:記述|選択肢|肢) ?(?:{LABEL}|[1-9])|{LABEL}|[1-9][.)]))",
    re.MULTILINE,
)
_WORDED_MARK = r"(?<!最終)(?<!最終的な)(?:結論|[解回]答|答え|正解)[*:】は ]{1,6}+[12](?![0-9])"
_BARE_MARK = r"^[-*→ ]{0,6}+[12][* ]{0,4}+$"


def _without_marks(text: str, mark: str) -> str:
    """Drops the 1 or 2 that closes the discussion of each statement, since it is not the answer."""
    opening, *statements = _STATEMENT.split(text)
    unmarked = [re.sub(mark, "…", each, count=1, flags=re.MULTILINE) for each in statements]
    # A single mark may be the answer, so both of the first two statements must have one.
    is_marked = len(statements) > 1 and all(map(ne, statements[:2], unmarked))
    return "".join([opening, *unmarked]) if is_marked else text


def without_other_numbers(text: str) -> str:
    """`text` without numbers that name or count something, or that it supposes or rejects."""
    meant = _SUPPOSED.sub(lambda found: found["granted"] or "…", _REJECTED.sub("", text))
    return _OTHER_NUMBERS.sub(" ", meant)


def plain(reply: str, slots: int) -> str:
    """The folded reply, with each slot's number or heading as a label such as ア.

    Marks for single statements are left out, unless they may be the digits of the slots.
    """
    if slots == 1:
        return _without_marks(folded(reply), f"{_WORDED_MARK}|{_BARE_MARK}")
    labelled = _GLOSS.sub(r"\1 ", folded(_SLOT_NUMBER.sub(_as_label, reply)))
    return _without_marks(labelled, _WORDED_MARK)


def _as_label(slot_number: re.Match[str]) -> str:
    return f" {LABELS[int(folded(slot_number[1] or slot_number[2])) - 1]} "
