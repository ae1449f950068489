"""Reads the digits that a reply gives as its answer. An ambiguous reply gives none.

Full-width digits, separators, labels (`ア1イ2ウ1`) and a sentence around the answer are all read.
Hidden reasoning is ignored. So are suppositions (`イが誤りなら…`), rejected digits (`1ではなく`),
and any question that the reply invents after answering. The answer is the first of these that the
reply has:

1. Digits after 最終解答 or a correction. If 最終解答 gives no digits, the reply has no answer.
2. Digits that follow a word such as 答え, or that open the reply.
3. Digits on lines of their own.
4. Digits that an opening or closing sentence states (`よって2と5。`), or the chosen options with
   their wording.
5. The only digits in the reply, if its words offer them as the answer.

A conflicting, hedged or retracted answer is `unparsed`. The reader goes by patterns, so unusual
prose can mislead it.
"""

# Every repetition in the patterns is bounded or possessive, so that reading takes linear time.

import re
from enum import IntEnum
from itertools import groupby, takewhile

from proofmill.reading.patterns import regex
from proofmill.studies.exam.answers.text import FILLER, LABEL, LABELS, plain, without_other_numbers

_NEW_QUESTION = regex(
    r"(?:^[ \t*#]{0,8}+[〔【]?|(?<=[0-9。]) ?(?=問題:))"
    r"(?:(?P<turn>user|human|ユーザー?|指示|instruction|次の問題(?:です。)?|類題|練習問題)"
    r"|問題?文?|質問|設問|question|q|第[0-9]{1,3}問) ?[0-9]{0,3}+\**(?:[:.〕】 ]|\r?$|(?<=。))"
    r"(?!\s?[0-9]\r?$)(?P<task>(?=(?s:.{0,400}?)(?:どれか|選びなさい|選べ)))?",
    re.MULTILINE,
)
_ANSWER = "(?:解答|回答|答え|正解|正答|answer)"
_FINAL_HEADING = regex(
    rf"{_ANSWER}[*】]{{0,3}}(?::|(?<=最終..)は)[\s*]{{0,4}}"
    r"(?P<none>不明|(?:該当)?なし|ありません|[分わ]か[りら]|判断でき|none|unknown|cannot)"
    rf"|(?:最終的?な?|final ){_ANSWER}[*]{{0,2}}[:】\n]"
)
_MARKER = regex(
    r"(?P<quoted>(?:元|あなた|最初|当初|前回?|先ほど|先程|仮)の|暫定的?[なの]?"
    r"|original |your |previous |initial )?"
    r"(?P<wrong>不|誤った|incorrect |wrong )?"
    r"(?P<final>最終的?な?|(?:修正|訂正|見直し)(?:後の|した|た)|final |(?=正しくは|修正後:))?"
    rf"(?:{_ANSWER}|(?P<interim>結論)|修正後:|boxed"
    rf"|正しくは(?=[0-9{FILLER}と]{{1,20}}(?:です|である|。|$)))"
    rf"(?:[{FILLER}はがを]|is|選択肢|の?番号|option|\\text){{0,12}}+(?=[0-9]|{LABEL})"
)
_END_OF_CLAUSE = regex(
    r"。|です(?!か)|であ[るっり]|(?<=[0-9])で[、,]|理由|解説|なぜなら"
    r"|because|[,(] ?not |\. (?=[a-z])|…|, ?\"[a-z]"
)
_CHANGE = "(?:訂正|修正|変更)(?:しま[すし]|いたし)"
_RETRACTION = r"すみません|失礼しました|間違えました|よく考えると|(?<=[、。\n])違います"
_SECOND_THOUGHTS = regex(
    rf"(?:(?:いや|wait|actually)[、,]|{_CHANGE}|{_RETRACTION})[^0-9]{{0,40}}[0-9]"
    rf"|[0-9]」?に{_CHANGE}"
)
_REVISION = regex(
    r"いや[、,]|訂正|修正|変更|見直|再検討|再考|考えると|やはり|失礼|すみません"
    r"|\b(?:wait|actually)\b"
)
# Followed by "but", "because" or "where", these are a hedge or a point of law, not a refusal.
_REFUSAL = regex(
    r"(?:(?:解答|回答|答え|判断|判定|特定|選択|決定|確認|助言|対応|応じ)(?:する|を出す)?(?:こと)?[がはを]?"
    r"(?:でき(?:ません|ない|かね)|(?:いた|致)?しかね|られ(?:ません|ない)|不能|困難|控え)"
    r"|[分わ]かりません|[がはも]不明|(?:示され|記載され|含まれ)ていません|見当たりません"
    r"|[解選絞][けべれ]ません|不完全です|不足(?:しています|です)|(?:教えて|お送り|提示して|提供して)ください)"
    r"(?!(?:ます|です)?[がけ]|(?<=[^答]できない)(?:ため|ので|から)|[のな]?(?:場合|とき))"
    r"|\b(?:cannot|can['’]t|unable to) (?:answer|determine|tell|help|see)"
    r"|\b(?:please (?:provide|share|send|paste|give)|(?<!you )need)\b"
    r"|\bi do(?: not|n['’]t) (?:have|know)\b"
)
_BARE_LINE = regex(rf"(?:[0-9{FILLER}はと]|{LABEL})+")
_LABELLED = regex(rf"({LABEL})[{FILLER}はが]{{0,6}}([0-9])(?![0-9])")
_RUN = regex(rf"[0-9](?:(?:[{FILLER}と番]|及び|および|and|選択肢){{0,8}}[0-9])*")
_DOUBT = regex(
    r"[0-9][\s*」番]{0,4}(?:か(?!と)|または|又は|あるいは|もしくは|or\b|\?|[~〜]|以外"
    r"|(?:です|でしょう|だろう)か|でしたが|とは[限言い思考]"
    r"|(?:[はがを](?:正解|正しい|選ぶ)|は(?:適切|妥当|該当))(?:わけ|べき)?"
    r"(?:で[はも]?(?:な|あり)|とは|し(?:な|ませ))"
    r"|(?:では|じゃ)(?:な|あり)|[はも](?:誤|間違|不正解|正しくな)|is (?:not|wrong|incorrect))"
    r"|\bnot [0-9]"
)
_THEREFORE = "(?:よって|したがって|従って|以上(?:より|から)|ゆえに|therefore|thus)"
_SUMMARY = regex(rf"(?:^|[。\s、]){_THEREFORE}([^。\n]*)")
_SENTENCE_START = regex(rf"(?:[。\n]|\. |{_THEREFORE}[、,]?)[ *#【]*(?:the )?\Z")
# "よって3は正しい" judges one option of several, where "3が正しい" picks it.
_ONE_OF_MANY = regex(r"[0-9][はも]")
_OPENING = regex(r"[0-9][0-9、,と ]{0,20}+番?(?:(?:が正解)?(?:です|である))?。")
_CHOICE = regex(r"[-*・ ]{0,4}(?:選択肢)?([0-9])[:.)* ][^0-9]+")
_JUDGEMENT = regex(r"正し|(?<!錯)誤|[○〇×?]")
_JUDGED_OPTION = regex(r"[0-9][ :.がは]{0,2}(?:正し|誤|適切)")
# In a sentence, digits are an answer only if the words after them offer them as one.
_OFFERED = regex(
    rf"[0-9][{FILLER}番]{{0,4}}?(?:$|[\n。.:、,!(]| [^a-z]"
    r"|で(?:す|しょう|ある|正|よ|問題|間違い[あな])|のまま|だ|を選|に[なし該]"
    r"|か?と(?:思|考|な|判断|し)"
    r"|(?:の(?:記述|組み?合わ?せ|肢))?[がは](?:正|誤|最も|適切|妥当|答|該当)"
    r"|(?:is|are) (?:the )?(?:correct|right|answer))"
)


class _Rank(IntEnum):
    """How firmly an answer is announced: as a conclusion (結論), an answer, or a final answer."""

    INTERIM = 0
    PLAIN = 1
    FINAL = 2


def is_strict(reply: str) -> bool:
    """Whether the reply is nothing but digits, as the prompt asks."""
    return re.fullmatch("[0-9０-９]+", reply.strip()) is not None


def read_answer(reply: str, slots: int) -> str | None:
    """The reply's `slots` digits.

    They are looked for after a word such as 答え, else on lines of their own, else in prose.
    The first of these places that holds any must agree on one answer.
    """
    text = without_other_numbers(_own_answer(plain(reply, slots), slots))
    # If the final answer has no digits, no earlier answer may take its place.
    for heading in list(_FINAL_HEADING.finditer(text))[-1:]:
        if heading["none"]:
            return None
        text = text[heading.start() :]
    passages = _marked(text, slots)
    if passages is None:
        passages = _bare(text) or _in_prose(text, slots)
    readings = {reading for passage in passages for reading in _readings(passage, slots)}
    answer = readings.pop() if len(readings) == 1 else None
    return answer if answer and len(answer) == slots else None


def _own_answer(text: str, slots: int) -> str:
    """Cuts the reply where it has answered or declined, and goes on to invent another question."""
    start = 0
    for heading in _NEW_QUESTION.finditer(text):
        passage, start = without_other_numbers(text[start : heading.start()]), heading.start()
        if (
            (start and heading["turn"])
            or (heading["task"] is not None and _JUDGED_OPTION.search(passage))
            or _marked(passage, slots)
            or _bare(passage)
            or _stated_in_prose(passage)
            or (_REFUSAL.search(passage) and not re.search(LABEL, passage))
        ):
            return text[:start]
    return text


def _marked(text: str, slots: int) -> list[str] | None:
    """The passages that follow the firmest marker of an answer, such as 答え.

    Returns None if there is no marker, and no passage if the answer is retracted, declined or
    called wrong.
    """
    markers = list(_MARKER.finditer(text))
    ends = [*(marker.start() for marker in markers), len(text)][1:]
    opening = _opening_line(text, slots)
    passages: dict[_Rank, list[str]] = {}
    taken_back = False
    for marker, end in zip(markers, ends, strict=True):
        following = text[marker.end() : end]
        first, *rest = _END_OF_CLAUSE.split(following, maxsplit=1)[0].split("\n")
        passage = _choices(following, slots) or "\n".join([first, *takewhile(_is_bare, rest)])
        if marker["quoted"] or marker["wrong"] or not _RUN.search(passage):
            continue
        rank = _rank(marker)
        # After the answer, an explanation names other answers in passing.
        lead = text[max(0, marker.start() - 20) : marker.start()]
        if opening and rank != _Rank.FINAL and not _SENTENCE_START.search(lead):
            continue
        passages.setdefault(rank, []).append(passage)
        taken_back = bool(_SECOND_THOUGHTS.search(following) or _REFUSAL.search(passage))
    if not passages:
        return [] if any(marker["wrong"] for marker in markers) and not opening else None
    if opening:
        passages.setdefault(_Rank.PLAIN, []).append(opening)
    return [] if taken_back else passages[max(passages)]


def _rank(marker: re.Match[str]) -> _Rank:
    if marker["final"] is not None:
        return _Rank.FINAL
    return _Rank.INTERIM if marker["interim"] else _Rank.PLAIN


def _opening_line(text: str, slots: int) -> str | None:
    """The digits that open the reply, as the prompt asks, unless they are revised later."""
    line, rest = [*re.split("[\n。]", text, maxsplit=1), ""][:2]
    digits = re.sub("[^0-9]", "", line)
    next_number = re.search(r"^([0-9]+)\.?$", rest, re.MULTILINE)
    starts_a_list = digits == "1" and next_number and len(next_number[1]) == 1
    is_answer = _is_bare(line) and len(digits) == slots and not starts_a_list
    return line if is_answer and not _REVISION.search(rest) else None


def _bare(text: str) -> list[str]:
    """The runs of lines that hold only digits and labels.

    All labelled lines make one passage, since reasons often stand between them.
    """
    blocks = ["\n".join(group) for bare, group in groupby(text.split("\n"), _is_bare) if bare]
    labelled = "\n".join(filter(_LABELLED.search, blocks))
    unlabelled = [block for block in blocks if not _LABELLED.search(block)]
    passages = list(filter(_RUN.search, [labelled, *unlabelled]))
    if passages and _SECOND_THOUGHTS.search(text.rpartition(passages[-1])[2]):
        return [text]
    return passages


def _is_bare(line: str) -> bool:
    return not line or _BARE_LINE.fullmatch(line) is not None


def _in_prose(text: str, slots: int) -> list[str]:
    """Finds an opening or closing statement, or else quoted options, or else offered digits."""
    if stated := _stated_in_prose(text):
        return [] if _SECOND_THOUGHTS.search(text.rpartition(stated[-1])[2]) else stated
    if _REFUSAL.search(text):
        return []
    if digits := _choices(text, slots):
        return [digits]
    return [text] if _OFFERED.search(text) else []


def _choices(text: str, slots: int) -> str | None:
    """The digits of a text that is nothing but one chosen option a line, with its wording."""
    choices = [_CHOICE.fullmatch(line) for line in text.split("\n") if line.strip()]
    if slots == 1 or len(choices) != slots or not all(choices) or _JUDGEMENT.search(text):
        return None
    digits = "".join(choice[1] for choice in choices if choice)
    # Lines that count up from 1 may be a numbered list of anything.
    return None if "123456789".startswith(digits) else digits


def _stated_in_prose(text: str) -> list[str]:
    """The digits that are the first sentence, and the last sentence if it sums up with digits."""
    opening = _OPENING.match(text)
    stated = [opening[0]] if opening else []
    for summary in list(_SUMMARY.finditer(text))[-1:]:
        is_last = not re.search("[0-9]", text[summary.end() :])
        if is_last and _OFFERED.search(summary[1]) and not _ONE_OF_MANY.search(summary[1]):
            stated.append(summary[1])
    return stated


def _readings(passage: str, slots: int) -> set[str | None]:
    """The answer by labels and the answer as a run of digits, where the passage gives them."""
    if _DOUBT.search(passage):
        return {None}
    readings: set[str | None] = set()
    pairs = sorted(set(_LABELLED.findall(passage)))
    if slots > 1 and len(pairs) > 1:
        labels, digits = map("".join, zip(*pairs, strict=True))
        readings.add(digits if LABELS.startswith(labels) else None)
        passage = _LABELLED.sub("#", passage)
    if runs := _RUN.findall(passage):
        is_fraction_or_range = re.fullmatch(r"[0-9][.\-−–][0-9]", runs[0])
        sure = len(runs) == 1 and not is_fraction_or_range
        readings.add(re.sub("[^0-9]", "", runs[0]) if sure else None)
    return readings
