"""The terms by which a statement and an article are compared."""

import re

from proofmill.reading.unicode import normalize

_KANJI = "[一-鿿々]"
_RUN = re.compile(f"{_KANJI}+")
_PAIR = re.compile(rf"(?=({_KANJI}\w|\w{_KANJI}))")
_SMALL_NUMBER = re.compile("(?<![0-9])([1-9]?)([0-9])(?![0-9])")
_MONTHS = re.compile("(?<=[0-9])[かヶケカ]月")
_DIGITS = ["", *"一二三四五六七八九"]
_NUMERAL = "[0-9一二三四五六七八九十百千]{1,12}"

_CITATION = f"第{_NUMERAL}[条項号](?:の{_NUMERAL})?"
_PARTIES = "その所有する|[A-Z](?:が所有する|の?所有(?:する|の))|[甲乙丙丁](?:土地|建物)?|[A-Z]"
_NARRATION = "この場合|その後|において"
_INSTRUCTION = (
    r"に関する次の|次の|[ア1]から.までの|【?各?記述】?(?:のうち|について)?|\(解答欄[^()]{0,80}\)"
    "|判例の(?:趣旨に照らし|立場に従って検討し)|(?:正しい|誤っている)(?:もの|場合)|組み?合わ?せ"
    "|後記.から.までの(?:うち|中)|どれか|個数|選びなさい"
)
_NOISE = re.compile("|".join([_CITATION, _INSTRUCTION, _PARTIES, _NARRATION]))


def terms(text: str) -> list[str]:
    """Each kanji, each run of kanji, and each pair of characters that holds a kanji.

    Japanese has no spaces to split words at, and in the law, kana alone are mostly grammar.
    """
    text = _NOISE.sub(" ", _MONTHS.sub("箇月", normalize("NFKC", text)))
    text = _SMALL_NUMBER.sub(_in_kanji, text)
    runs = _RUN.findall(text)
    return [*_PAIR.findall(text), *"".join(runs), *(f"<{run}>" for run in runs)]


def _in_kanji(number: re.Match[str]) -> str:
    """The exam writes 20年 where a statute has 二十年."""
    tens, ones = int(number[1] or 0), int(number[2])
    return (_DIGITS[tens] if tens > 1 else "") + ("十" if tens else "") + _DIGITS[ones]
