"""The articles that a question, a statute or a reply names."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from proofmill.studies.exam.statutes.numbers import article_number, law_title, numeral

# NFKC would join a circled number to the article after it, so only the widths are mended.
_NARROW = str.maketrans("０１２３４５６７８９（），～\u3000", "0123456789(),〜 ")
_REACH = 100
"""How far a pattern looks back or ahead, which keeps the time linear."""

_KANJI_DIGITS = "〇一二三四五六七八九十百千"
_LETTER = "[一-鿿々〇ァ-ヶー]"
_NUMBER = f"(?:1,0[0-9]{{2}}|[0-9]{{1,5}}|[{_KANJI_DIGITS}]{{1,9}})(?![0-9])"
# Branches start at two, and a number that counts something is none: 95条の1項, 709条の4要件.
_BRANCH = (
    f"の(?![1一][^0-9{_KANJI_DIGITS}]|[1一]$)(?>{_NUMBER})"
    f"(?:(?![つか]所|[つ%％]|[/／.][0-9]|か[月国]| [項号年月日割分]|{_LETTER})"
    "|(?=[第及又並若乃前後本各但柱等違所参適]|類推))"
)
_TOKEN = re.compile(
    f"(?:(?<![0-9{_KANJI_DIGITS}])(?P<ordinal>第 ?)?(?P<number>{_NUMBER}) ?"
    f"|(?P<relative>[前次同])(?P<count>{_NUMBER})?)"
    f"条(?![件文例約理]|項(?<!同条項))(?P<branches>(?:{_BRANCH}){{0,3}})"
    "|(?P<kind>法律(?!第.{1,9}号)|法(?![律人定的益廷])典?"
    "|条例|条約|規則|規約|規程|憲章|典範|附則|協定|令(?!和))"
)
_NAME = re.compile(f"(?:(?:{_LETTER}|[A-Za-z]){{0,30}}(?:に関する)?)$")
# Everyday words that end like a title.
_NO_TITLE = re.compile(
    "(?:^(?:[合手用公私]?法|法律|令|規則|規約|条例|条約)|[違適不方司立]法|[法命]令)$"
)
# Words that may stand before a title without making it another law.
_FILLER = re.compile(
    "^(?:現行法?|改正後|(?:改正|新)(?=[民刑])|日本(?!国)|[上前後]記|当該|場合|[以同]上|原則"
    "|結果|本件|一方|他方|本来|当然|通常|判例上?|根拠|条文|参照|解説|理由|[ア-オ](?![ァ-ヶー]))+"
)
_NOT_IN_FORCE = re.compile("(?:改正前|当時|旧|[ァ-ヶー]{3}|[米英独仏韓中外]国)の[「『]?$")
_ASIDE = r"\([^()]*\)"
_PART = f"第?{_NUMBER} ?[項号]|[前後]段|本文|ただし書き?|但し?書き?|各[項号]|柱書き?|{_ASIDE}"
# What may lie between a title and its article, and between the articles of one list.
_ATTACHED = re.compile(rf"(?:[」』*_ \nの]|{_ASIDE}|第?{_NUMBER}[、,・〜])*[(「]?")
_LISTED = re.compile(
    f"(?:{_PART}|[、,・*とやの ]|及び|および|並びに|又は|または|若しくは"
    "|から|まで|ないし|乃至|[〜~])*"
)
_RANGE = re.compile(f"(?:{_PART})* ?(?:(?P<open>から)|ないし|乃至|[〜~]) ?")
_RANGE_END = re.compile(f"(?:{_PART})*まで")
_SAME_LAW = re.compile("同(?:法律?|令|規則|規約|条例|条約)?")


class Reference(NamedTuple):
    law: str | None
    """The law's title, or None if the text leaves it open."""
    article: str


def find_references(
    text: str,
    laws: Mapping[str, Sequence[str]] | None = None,
    *,
    law: str | None = None,
    article: str | None = None,
) -> list[Reference]:
    """The articles that `text` names, each once, in its order. They need not exist.

    `laws` has each law's article numbers in order. Without them a range gives only its two ends.
    `law` is what a bare number means, such as the code of a question's subject. If the text is an
    article of that law, `article` is its number, from which 前条 and 次条 are counted.
    """
    reader = _Reader(text.translate(_NARROW), laws or {}, law, article)
    return list(dict.fromkeys(reader.references()))


class _Reader:
    def __init__(
        self, text: str, laws: Mapping[str, Sequence[str]], law: str | None, article: str | None
    ) -> None:
        self.text, self.laws, self.home, self.own = text, laws, law, article
        self.topic = law
        """The law that was named last, with or without an article."""
        self.named: set[str | None] = set()
        self.title: tuple[str | None, int] | None = None
        self.last: tuple[Reference, int] | None = None

    def references(self) -> Iterator[Reference]:
        for token in _TOKEN.finditer(self.text):
            if token["kind"]:
                self._note_title(token)
                continue
            found = self._relative(token) if token["relative"] else self._numbered(token)
            if found:
                yield from self._between(found[0], token)
                yield from found
                self.last = found[-1], token.end()

    def _before(self, end: int) -> str:
        return self.text[max(0, end - _REACH) : end]

    def _word_before(self, end: int) -> str:
        word = _NAME.search(self.text, max(0, end - 34), end)
        return word[0] if word else ""

    def _gap(self, pattern: re.Pattern[str], start: int, end: int) -> re.Match[str] | None:
        return pattern.fullmatch(self.text, start, end) if end - start <= _REACH else None

    def _note_title(self, token: re.Match[str]) -> None:
        written = self._word_before(token.start()) + token["kind"]
        # A title with kana in it is longer than the word that was found.
        whole = (each for each in self.laws if self.text.endswith(each, 0, token.end()))
        written = max(written, *whole, "", key=len)
        name = written if written in self.laws else _FILLER.sub("", written).removesuffix("典")
        before = self._before(token.end() - len(written))
        title: str | None
        if _SAME_LAW.fullmatch(name):
            # The Constitution is seldom called 同法, so an act that was named earlier may be meant.
            title = None if self.topic == law_title("憲法") and len(self.named) > 1 else self.topic
        elif _NO_TITLE.search(name) or name.startswith("に関する"):
            # Such a word is a title only if an article follows at once, as in 法5条.
            if name.startswith("に関する"):
                self.topic = None
            if not name.endswith(("違法", "適法", "方法")):
                self.title = None, token.end()
            return
        elif other := _NOT_IN_FORCE.search(before[-8:]):
            title = other[0].rstrip("「『") + name
        else:
            title = law_title(name)
        self.topic, self.title = title, (title, token.end())
        self.named.add(title)

    def _numbered(self, token: re.Match[str]) -> list[Reference]:
        start = token.start()
        word = _FILLER.sub("", self._word_before(start - self.text.endswith(" ", 0, start)))
        if self.title and (gap := self._gap(_ATTACHED, self.title[1], start)):
            law = self.topic = None if re.search("改正前|旧", gap[0]) else self.title[0]
        elif self.last and self._gap(_LISTED, self.last[1], start):
            law = self.last[0].law
        elif not token["ordinal"] and not token["number"].isascii():
            return []  # 四条 and 九条 are also names.
        elif word == "同":
            law = self.topic
        elif self.own is not None:
            law = self.home
        elif word or _NOT_IN_FORCE.search(self._before(start)[-8:]):
            law = self.topic = None  # It may be a short title, as in 民訴114条.
        else:
            law = self.topic if self.home in (None, self.topic) else None
        number = article_number((token["number"] + token["branches"]).replace(",", ""))
        return [Reference(law, number)] if number else []

    def _relative(self, token: re.Match[str]) -> list[Reference]:
        if token["relative"] == "同":
            return [self.last[0]] if self.last else []
        order = self.laws.get(self.home or "", ())
        if self.own is None or self.own not in order:
            return []
        here, count = order.index(self.own), numeral(token["count"] or "1") or 0
        first = here + 1 if token["relative"] == "次" else here - count
        return [Reference(self.home, name) for name in order[max(0, first) : first + count]]

    def _between(self, end: Reference, token: re.Match[str]) -> list[Reference]:
        """The articles inside the range that ends at `token`, if one does."""
        if not self.last or self.last[0].law != end.law:
            return []
        start, gap = self.last[0], self._gap(_RANGE, self.last[1], token.start())
        closed = _RANGE_END.match(self.text, token.end(), token.end() + _REACH)
        order = self.laws.get(end.law or "", ())
        if not gap or (gap["open"] and not closed) or not {start.article, end.article} <= {*order}:
            return []
        inside = order[order.index(start.article) + 1 : order.index(end.article)]
        return [Reference(end.law, name) for name in inside]
