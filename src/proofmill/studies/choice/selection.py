"""Reads the choices that are named at the start of a text, as in "B and D, because…"."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from proofmill.studies.choice.question import Question, narrowed

_MARKUP = r"\*\*|__|`|\$|\\(?:text|math)[a-z]{0,2}\b|\\[()\[\]]"
_LINE_MARKUP = r"^(?:#+|[-*•・>]) "

# The parts of a selection. Patterns are compiled on first use, so that importing them is cheap.
_OPENING = r"(?i: ?(?:both )?(?:(?:options?|choices?|letters?|選択肢) ?)?[(\[{「【\"'*]{0,3})"
_CLOSING = r"[)\]}」】\"'*]{0,3}番?"
_BRACKETS = r" ?[(\[{「\"'*]{0,3}"
_NAME = r"[A-Za-z]+|[0-9]+|[ァ-ー]+"
_LONE_NAME = rf"(?![Aa] (?!is|could|might)[a-z]|I )(?<![A-Za-z0-9'])(?:{_NAME})"
_WORD_GOES_ON = r"(?<=[A-Za-z0-9])[.,]?[A-Za-z0-9]"
_BEFORE_TEXT = r"[.:、,の]? ?(?:[-–—] )?[(「\"'*]?"
_JOINER = r"(?i:,? and |\.? ?(?:[,、・&+;]|と、?|および|及び) ?| |(?<=[)\]」】])(?=[(\[「【]))"

# What may follow a selection.
_COPULA = r" ?(?:の[2-9二三]つ)?(?:です|である|だ(?!ろ)|[とに]な(?:ります|る))(?!か|が|と)"
_VERDICT = (
    r"(?i: (?:is|are) (?:the )?(?:correct|right|best)(?: (?:answer|option|choice)s?)?)"
    r"| ?が(?:正解|正答|答え)(?:です|である)?"
)
_LINE_END = r"[.。!]?(?:\n|$)"
_SENTENCE_END = r"(?i:,? (?:because|since|as(?! well))\b)|[。!]|\.(?![A-Za-z0-9]| [a-z])"
_ASIDE = r"[,、;:](?![0-9])| ?[(「—–]| - |(?<=[)\]」】]) (?!is\b|are\b)"

# What puts it in doubt.
_ALTERNATIVE = r"(?i),? ?\(?(?:or\b|and/or|/|\?|か|または|又は|もしくは|あるいは)"
_AFTERTHOUGHT = (
    r"(?i)[.。]?\n(?:but |however, )?"
    r"(?:or|maybe|perhaps|(?:it|\w) (?:could|might|may) also be|\w is also possible)\b"
)
_DOUBT = (
    r"(?i)\b(?:or|also|maybe|perhaps|possibl[ey]|could|might|equally|too|as well)\b"
    r"|\b(?:is|are) (?:correct|right)\b|かも|または|可能性|も正"
    r"|(?:\band |と|[,、] ?)\(?\w(?: ?[(:)]|\. )"
)
_DENIAL = r"[ ,:(—–-]{0,3}(?i:(?:is )?(?:wrong|incorrect)\b|no\b|not sure|誤り|不正解|×)"
_STRAY_MARKER = r"[,、:;] ?(?![AaI] [a-z])[A-Za-z0-9ァ-ー](?![A-Za-z0-9ァ-ー'])"


def cleaned(text: str) -> str:
    """The text without Markdown, LaTeX, full-width forms, blank lines or runs of spaces."""
    lines = (" ".join(line.split()) for line in re.sub(_MARKUP, "", narrowed(text)).splitlines())
    return "\n".join(re.sub(_LINE_MARKUP, "", line) for line in lines if line)


class Selection(NamedTuple):
    """Choices that a reply names together."""

    places: frozenset[int]
    """Empty if they are hedged, or are at odds with the words beside them."""
    end: int
    fills_line: bool = False
    has_text: bool = False

    @property
    def is_bare(self) -> bool:
        """Whether it is markers and nothing else, to the end of the line."""
        return self.fills_line and not self.has_text

    @property
    def is_quoted(self) -> bool:
        """Whether it ends the line with a choice's text."""
        return self.fills_line and self.has_text


class _Entry(NamedTuple):
    """One marker, one run of markers, or one choice's text."""

    places: frozenset[int]
    end: int
    has_text: bool


@dataclass(frozen=True)
class SelectionReader:
    """Reads selections in one cleaned reply. The work for each does not grow with the reply."""

    reply: str
    markers: list[str]
    texts: list[str]

    @classmethod
    def of(cls, reply: str, question: Question) -> "SelectionReader":
        texts = [cleaned(choice).rstrip(".。") for choice in question.choices]
        return cls(reply, [marker.lower() for marker in question.markers], texts)

    def read(self, start: int) -> Selection | None:
        """The selection at `start`, which may go on over several lines with a choice on each."""
        if not (found := self.in_line(start)):
            return None
        while found.places and (more := self._in_next_line(found)):
            places = found.places | more.places
            is_later = bool(more.places) and min(more.places) > max(found.places)
            if found.is_quoted and more.is_quoted and is_later and len(places) < len(self.texts):
                found = more._replace(places=places)
                continue
            is_discussion = (found.is_bare and not more.is_bare) or not (
                is_later or more.fills_line
            )
            if is_discussion or more.places == found.places:
                break
            return Selection(frozenset(), more.end)
        return found

    def in_line(self, start: int) -> Selection | None:
        """The longest list of entries at `start` that ends as an answer does."""
        entries: list[_Entry] = []
        position: int | None = start
        while position is not None and len(entries) <= len(self.texts):
            if not (entry := self._entry(position)):
                break
            entries.append(entry)
            position = self._after(_JOINER, entry.end)
        # The last entry may be a word of the next clause, as in "B, a kind of fish".
        for count in range(len(entries), max(len(entries) - 2, 0), -1):
            if found := self._ended(entries[:count]):
                return found
        return None

    def _in_next_line(self, found: Selection) -> Selection | None:
        end = self.reply.find("\n", found.end, found.end + 400)
        return self.in_line(end + 1) if end >= 0 and self._marker(end + 1) else None

    def _entry(self, start: int) -> _Entry | None:
        """A choice's text, or else a marker with or without its text."""
        marker = self._marker(start)
        for position in (start, self._after(_BRACKETS, start) or start):
            places, end = self._text(position)
            end = self._after(_CLOSING, end) or end
            # The prompt asks for a marker, so a marker is never taken for a choice of one letter.
            is_marker = marker and len(marker.places) == 1 and end <= marker.end
            if places and not is_marker:
                return _Entry(places if len(places) == 1 else frozenset(), end, True)
        return self._with_its_text(marker) if marker else None

    def _with_its_text(self, marker: _Entry) -> _Entry:
        """The marker with any text after it. Another choice's text leaves it no places."""
        gap = self._after(_BEFORE_TEXT, marker.end) or marker.end
        # The gap's last character may be the bracket that opens the text.
        for position in (gap, gap - 1) if gap > marker.end else (gap,):
            places, end = self._text(position)
            is_listed = (
                self._after(_JOINER, marker.end)
                and (after := self._marker(position))
                and after.end >= end
            )
            if places and not is_listed:
                return _Entry(places & marker.places, self._after(_CLOSING, end) or end, True)
        return marker

    def _marker(self, start: int) -> _Entry | None:
        """One marker, or a run of them in order: "be" is two, but "bad" is a word."""
        match = re.compile(rf"{_OPENING}({_NAME}){_CLOSING}").match(self.reply, start, start + 60)
        if not match:
            return None
        name = match[1].lower()
        is_run = name not in self.markers and not (name.isdigit() and len(self.markers) > 9)
        names = [*name] if is_run else [name]
        places = [self.markers.index(each) for each in names if each in self.markers]
        is_word = places != sorted(set(places)) or (is_run and match[1].istitle())
        if is_word or len(places) < len(names):
            return None
        return _Entry(frozenset(places), match.end(), False)

    def _text(self, start: int) -> tuple[frozenset[int], int]:
        """The choices with the longest text that stands here, and where it ends."""
        found = {
            place: text
            for place, text in enumerate(self.texts)
            if text
            and self.reply[start : start + len(text)].lower() == text.lower()
            and self._after(_WORD_GOES_ON, start + len(text)) is None
        }
        length = max(map(len, found.values()), default=0)
        places = {place for place, text in found.items() if len(text) == length}
        exact = {place for place in places if self.reply.startswith(found[place], start)}
        return frozenset(exact or places), start + length

    def _ended(self, entries: list[_Entry]) -> Selection | None:
        """The entries as a selection, if what follows them lets them be one."""
        last = entries[-1]
        places = frozenset(place for entry in entries for place in entry.places)
        end = self._after(f"{_COPULA}|{_VERDICT}", last.end) or last.end
        fills_line = self._after(_LINE_END, end) is not None
        if self._after(_ALTERNATIVE, end) or not all(entry.places for entry in entries):
            return Selection(frozenset(), end) if self._is_over(end) else None
        if fills_line and self._after(_AFTERTHOUGHT, end):
            return Selection(frozenset(), end)
        if fills_line:
            return Selection(places, end, True, last.has_text)
        if not self._after(f"{_SENTENCE_END}|{_ASIDE}", end):
            return None
        if self._after(f"{_DENIAL}|{_STRAY_MARKER}", end) or self._offers_another(end, places):
            return Selection(frozenset(), end)
        return Selection(places, end, False, last.has_text)

    def _is_over(self, end: int) -> bool:
        endings = (_ALTERNATIVE, _LINE_END, _SENTENCE_END, _ASIDE)
        return any(self._after(ending, end) is not None for ending in endings)

    def _offers_another(self, end: int, places: frozenset[int]) -> bool:
        """Whether the rest of the line adds a choice or holds one open: "B, but D could be"."""
        rest = self.reply[end : end + 200].partition("\n")[0]
        words = re.findall(_LONE_NAME, rest)
        others = {name for place, name in enumerate(self.markers) if place not in places}
        names_another = not others.isdisjoint(map(str.lower, words))
        return names_another and re.search(_DOUBT, rest) is not None

    def _after(self, pattern: str, start: int) -> int | None:
        match = re.compile(pattern).match(self.reply, start)
        return match.end() if match else None
