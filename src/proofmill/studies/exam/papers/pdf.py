"""Reads the words on a PDF's pages, with their positions.

A scanned, encrypted or damaged file is refused.
"""

import logging
import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import pdfplumber
from pdfminer.ascii85 import ascii85decode
from pdfminer.layout import LTChar, LTComponent, LTContainer, LTImage, LTItem
from pdfminer.pdfdocument import PDFEncryptionError
from pdfminer.pdfpage import PDFPage
from pdfminer.pdftypes import LITERALS_ASCII85_DECODE, LITERALS_FLATE_DECODE, stream_value

from proofmill.errors import BadFile
from proofmill.reading.sources import SourceFile
from proofmill.reading.values import folded
from proofmill.studies.exam.papers.pictures import is_picture

SIZE_LIMIT = 20_000_000
"""Bytes in a PDF."""
PAGE_LIMIT = 100
"""Pages in a PDF."""
_UNPACKED_LIMIT = 8_000_000
"""Bytes of a PDF's page content, once unpacked."""

# As shares of the type size.
_WORD_GAP = 0.3
_SAME_BASELINE = 0.2
_OVERPRINT = 0.1

_FOOTER = re.compile(r"[-‐–—―−ー]([0-9]{1,3})[-‐–—―−ー]")

# What matters is reported as a fault; pdfminer's own remarks would only clutter the terminal.
logging.getLogger("pdfminer").setLevel(logging.CRITICAL)


def damaged(file: str, place: str, message: str) -> BadFile:
    """A fault that a fresh copy of the PDF should not have."""
    return BadFile(file, place, f"{message} Download the Ministry's PDF again.")


class Word(NamedTuple):
    """A run of characters with no space in it, and its position and type size in points."""

    text: str
    left: float
    right: float
    y: float
    """The baseline, which is the same in every font. It grows down the page."""
    size: float

    @property
    def x(self) -> float:
        return (self.left + self.right) / 2


Line = list[Word]


@dataclass(frozen=True)
class PdfPage:
    """A page's lines, with its number in the file and the number that its footer prints."""

    number: int
    lines: list[Line]
    """They run from the top of the page, and leave out the footer."""
    printed_number: int | None
    pictures: frozenset[int] = frozenset()
    """How far down the page the middle of each picture is, measured like `Word.y`."""


@dataclass(frozen=True)
class Document:
    """The text of one PDF."""

    file: str
    pages: list[PdfPage]

    @property
    def lines(self) -> list[Line]:
        return [line for page in self.pages for line in page.lines]


def read_pdf(file: SourceFile) -> Document:
    place = ""
    try:
        if file.path.stat().st_size > SIZE_LIMIT:
            raise _too_large(file, f"{SIZE_LIMIT / 1e6:g} MB")
        with file.path.open("rb") as stream:
            pdf = pdfplumber.open(stream)
            if list(islice(PDFPage.create_pages(pdf.doc), PAGE_LIMIT, PAGE_LIMIT + 1)):
                raise _too_large(file, f"{PAGE_LIMIT} pages")
            pages, remaining = [], _UNPACKED_LIMIT
            for page in pdf.pages:
                place = f"page {page.page_number}"
                remaining -= _unpacked_size(page.page_obj, remaining)
                if remaining <= 0:
                    raise _too_large(file, f"{_UNPACKED_LIMIT / 1e6:g} MB of unpacked pages")
                page.page_obj.rotate = 0  # as typeset, however a viewer has turned it since
                # `layout` spares the dictionary that `chars` builds for every character.
                pages.append(_page(file, page.page_number, list(_leaves(page.layout))))
                page.close()
    except BadFile:
        raise
    except Exception as error:  # pdfminer fails in any way on a broken file
        raise _unreadable(file.name, place, error) from error
    if not any(page.lines for page in pages):
        raise damaged(file.name, "", "holds no text: it is empty or scanned.")
    return Document(file.name, pages)


def in_lines(words: Iterable[Word]) -> list[Line]:
    """Groups `words` into lines, in reading order."""
    lines: list[Line] = []
    for word in sorted(words, key=lambda word: word.y):
        if lines and word.y - lines[-1][0].y <= _SAME_BASELINE * word.size:
            lines[-1].append(word)
        else:
            lines.append([word])
    return [sorted(line, key=lambda word: word.left) for line in lines]


def compact(words: Iterable[Word]) -> str:
    """The words' text for matching, without spaces or differences of width and letter case."""
    return folded("".join(word.text for word in words))


def _too_large(file: SourceFile, limit: str) -> BadFile:
    return damaged(file.name, "", f"is over the limit of {limit} for an exam PDF.")


def _unreadable(file: str, place: str, error: Exception) -> BadFile:
    if isinstance(error, OSError) and error.filename:
        return BadFile(file, place, f"cannot be read: {error.strerror}.")
    if any(isinstance(cause, PDFEncryptionError) for cause in (error, *error.args)):
        return BadFile(file, place, "is encrypted. Save a copy without the password.")
    return damaged(file, place, "is damaged, or is not a PDF.")


def _unpacked_size(page: PDFPage, limit: int) -> int:
    """The size of the page's content once it is decompressed, counted up to `limit`.

    It raises on a corrupt stream, of which pdfminer would silently read a part.
    """
    size = 0
    for stream in map(stream_value, page.contents):
        data = stream.rawdata
        if data is None:  # shared with an earlier page
            size += len(stream.get_data())
            continue
        if stream.decipher:
            data = stream.decipher(stream.objid or 0, stream.genno or 0, data, stream.attrs)
        for name, _ in stream.get_filters():
            if name in LITERALS_ASCII85_DECODE:
                data = ascii85decode(data)
            elif name in LITERALS_FLATE_DECODE:
                unpacker = zlib.decompressobj()
                data = unpacker.decompress(data, limit)
                if data and not unpacker.eof and len(data) < limit:
                    raise zlib.error("the stream is cut short")
            else:
                break
        size += len(data)
        if size >= limit:
            break
    return size


def _leaves(item: LTItem) -> Iterator[LTItem]:
    if isinstance(item, LTContainer):
        for child in item:
            yield from _leaves(child)
    else:
        yield item


def _page(file: SourceFile, number: int, items: Sequence[LTItem]) -> PdfPage:
    glyphs = [
        Word(item.get_text(), item.x0, item.x1, -item.matrix[5], item.size)
        for item in items
        if isinstance(item, LTChar)
    ]
    if any(glyph.text.startswith(("(cid:", "\0", "\ufffd")) for glyph in glyphs):
        message = "has characters that its fonts do not map to text."
        raise damaged(file.name, f"page {number}", message)
    lines = [words for line in in_lines(glyphs) if (words := _words(line))]
    footer = _FOOTER.fullmatch(compact(lines[-1])) if lines else None
    if footer:
        lines.pop()
    if not lines and any(isinstance(item, LTImage) for item in items):
        raise damaged(file.name, f"page {number}", "is a scanned image without text.")
    drawn = (item for item in items if isinstance(item, LTComponent) and is_picture(item))
    pictures = frozenset(round(-(item.y0 + item.y1) / 2) for item in drawn)
    return PdfPage(number, lines, int(footer[1]) if footer else None, pictures)


def _words(glyphs: Line) -> Line:
    runs: list[Line] = [[]]
    for glyph in glyphs:
        last = runs[-1][-1] if runs[-1] else None
        if not glyph.text.strip():
            runs.append([])
        elif last and glyph.text == last.text and glyph.left - last.left < _OVERPRINT * glyph.size:
            continue  # bold, made by printing twice
        elif last and glyph.left - last.right > _WORD_GAP * glyph.size:
            runs.append([glyph])
        else:
            runs[-1].append(glyph)
    return [
        run[0]._replace(text="".join(glyph.text for glyph in run), right=run[-1].right)
        for run in runs
        if run
    ]
