"""Reads a question booklet into whole questions."""

import re
from bisect import bisect
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise, takewhile
from statistics import median

from proofmill.errors import BadFile
from proofmill.reading.values import folded
from proofmill.studies.exam.papers.paragraphs import PrintedLine, paragraphs
from proofmill.studies.exam.papers.pdf import Document, Line, compact, damaged
from proofmill.studies.exam.question import Subject

SUBJECT_NAMES: dict[str, Subject] = {"憲法": "constitution", "民法": "civil", "刑法": "criminal"}

_LENGTH_LIMIT = 20_000
"""Characters in a question."""
_RAGGED_MARGIN = 5  # characters by which a full line may fall short
_RUBY_SIZE = 0.7

_HEADING = re.compile(r"[〔\[［(（【] ?第 ?(\d(?: ?\d){0,2}) ?問 ?[〕\]］)）】] ?")
_POINTS = re.compile(r"[（(\[［〔] ?配 ?点 ?[：:]? ?(\d{1,2}) ?点? ?[）)\]］〕] ?")
_TITLE = re.compile(r"[\[〔【]([^\[\]〔〕【】]{0,30}[憲民刑]法[^\[\]〔〕【】]{0,30})[\]〕】]")
_SLOT = r"[［\[] ?(?:[NＮ] ?[oｏOＯ]|№) ?[.．]? ?(\d(?: ?\d){0,2}) ?[］\]]"
_SLOTS = re.compile(rf"{_SLOT}(?: ?(?:から|[~～〜]) ?{_SLOT})?")
_CLOSING_SLOT = re.compile(rf"(?<=[。」）)])\s?{_SLOT}$", re.MULTILINE)
_INSTRUCTION = re.compile(r"\s?[（(] ?解答欄は[^（）()]{1,200}[）)]")
_PROMISED_ITEMS = re.compile(r"(?:後記|次の)(?:1から([2-9])まで|アから([イ-コ])までの各記述)")
_HIRAGANA = re.compile("[ぁ-ゖ]+")


@dataclass(frozen=True)
class BookletQuestion:
    """A question as the booklet prints it, without its answer."""

    number: int
    text: str
    points: int
    slots: tuple[int, ...]
    any_order: bool


@dataclass(frozen=True)
class Booklet:
    """The questions of one subject in one year."""

    file: str = field(compare=False)
    subject: Subject
    questions: tuple[BookletQuestion, ...]
    mock: bool
    pictured: frozenset[int] = frozenset()
    """The numbers of the questions that hold a picture."""


def booklet_subject(document: Document) -> Subject | None:
    """The booklet's subject, or None if `document` is not a booklet of just one subject."""
    if not any(_POINTS.search(compact(line)) for line in document.lines):
        return None
    titles = set(_TITLE.findall(_cover(document)))
    return SUBJECT_NAMES.get(titles.pop()) if len(titles) == 1 else None


def parse_booklet(document: Document) -> Booklet:
    subject = booklet_subject(document)
    sections = _sections(_body(document)) if subject else []
    if subject is None or not sections:
        message = "is not the short-answer booklet of 憲法, 民法 or 刑法. Check the file."
        raise BadFile(document.file, "", message)
    _check_pages(document)
    questions: dict[int, BookletQuestion] = {}
    for number, lines in sections:
        if number in questions:
            raise damaged(document.file, f"question {number}", "is printed twice.")
        questions[number] = _question(document.file, number, lines)
    mock = "模擬" in _cover(document)
    return Booklet(document.file, subject, tuple(questions.values()), mock, _pictured(document))


def _pictured(document: Document) -> frozenset[int]:
    """A picture belongs to the heading before it, unless it is on every page, as a logo is."""
    pages = document.pages
    logos = frozenset.intersection(*(page.pictures for page in pages)) if pages[1:] else ()
    headings = {
        (page.number, line[0].y): _number(heading[1])
        for page in pages
        for line in page.lines
        if (heading := _heading(_spaced(line)))
    }
    places = [*headings]
    pictures = ((page.number, y) for page in pages for y in page.pictures if y not in logos)
    return frozenset(headings[places[at - 1]] for each in pictures if (at := bisect(places, each)))


def _spaced(line: Line) -> str:
    return " ".join(word.text for word in line)


def _heading(text: str) -> re.Match[str] | None:
    """Matches a question's heading, but not a wrapped line that begins by referring to one."""
    match = _HEADING.match(text)
    is_heading = match and (match.end() == len(text) or text[match.end()] in "（(［[〔")
    return match if is_heading else None


def _cover(document: Document) -> str:
    """The text before the first question."""
    lines = takewhile(lambda line: not _heading(_spaced(line)), document.lines)
    return "".join(map(compact, lines))


def _body(document: Document) -> Iterator[PrintedLine]:
    lines = document.lines
    size = median(line[0].size for line in lines)
    margin = sorted(line[-1].right for line in lines)[len(lines) * 19 // 20]
    for line in lines:
        text = compact(line)
        is_ruby = line[0].size < _RUBY_SIZE * size and _HIRAGANA.fullmatch(text)
        is_title = _TITLE.fullmatch(text) and text[1:-1] in SUBJECT_NAMES
        if not is_ruby and not is_title:
            yield PrintedLine(_spaced(line), line[-1].right > margin - _RAGGED_MARGIN * size)


def _sections(lines: Iterator[PrintedLine]) -> list[tuple[int, list[PrintedLine]]]:
    sections: list[tuple[int, list[PrintedLine]]] = []
    for line in lines:
        if heading := _heading(line.text):
            rest = line.text[heading.end() :]
            sections.append((_number(heading[1]), [line._replace(text=rest)] if rest else []))
        elif sections:
            sections[-1][1].append(line)
    return sections


def _check_pages(document: Document) -> None:
    printed = [(page.number, page.printed_number) for page in document.pages if page.printed_number]
    for (earlier, before), (number, after) in pairwise(printed):
        if not 0 <= after - before <= number - earlier:
            message = f"is numbered {after} but follows {before}: pages are lost or out of order."
            raise damaged(document.file, f"page {number}", message)


def _question(file: str, number: int, lines: list[PrintedLine]) -> BookletQuestion:
    def fault(message: str) -> BadFile:
        return damaged(file, f"question {number}", message)

    if sum(len(line.text) for line in lines) > _LENGTH_LIMIT:
        raise fault(f"is over the limit of {_LENGTH_LIMIT:,} characters.")
    points = _POINTS.match(lines[0].text) if lines else None
    if not points:
        raise fault("has no points (配点) after its heading.")
    lines = [lines[0]._replace(text=lines[0].text[points.end() :]), *lines[1:]]
    text = "\n".join(paragraphs(line for line in lines if line.text))
    instruction = "".join(_INSTRUCTION.findall(text))
    slots = _slots(instruction or text)
    if not slots:
        raise fault("names no answer slot, such as ［No.１］.")
    if stray := [slot for slot in _slots(text) if slot not in slots]:
        raise fault(f"marks slot No.{stray[0]}, which its instruction (解答欄は…) does not list.")
    # A mark inside a sentence stays: there it is the blank to be filled.
    text = _CLOSING_SLOT.sub("", _INSTRUCTION.sub("", text)).strip()
    if missing := _missing_item(text):
        raise fault(f"is cut short: it announces an item {missing} that is not there.")
    return BookletQuestion(number, text, int(points[1]), slots, "順不同" in instruction)


def _slots(text: str) -> tuple[int, ...]:
    spans = [(_number(first), _number(last or first)) for first, last in _SLOTS.findall(text)]
    return tuple(dict.fromkeys(slot for first, last in spans for slot in range(first, last + 1)))


def _missing_item(text: str) -> str | None:
    lead, _, rest = folded(text).partition("\n")
    last_labels = (digit or kana for digit, kana in _PROMISED_ITEMS.findall(lead))
    return next((label for label in last_labels if not re.search(rf"{label} ?\.", rest)), None)


def _number(digits: str) -> int:
    return int(digits.replace(" ", ""))
