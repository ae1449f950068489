"""Reads the main provisions of a law in e-Gov's XML, bare or as its API wraps it.

e-Gov's XML may be bare or wrapped by its API, and must have no DOCTYPE. Supplementary provisions
and ruby readings are left out. Each article of a deleted range reads 削除.
"""

from collections.abc import Iterator
from xml.etree.ElementTree import Element, ParseError, fromstring

from proofmill.errors import BadFile, Problem
from proofmill.reading.bad_records import BadRecord
from proofmill.reading.sources import SourceFile
from proofmill.reading.text import read_source
from proofmill.reading.values import composed
from proofmill.studies.exam.statutes.law.article import Article, articles
from proofmill.studies.exam.statutes.numbers import law_title

SIZE_LIMIT = 20_000_000
"""Bytes in an XML file."""

_DIVISIONS = {"Part", "Chapter", "Section", "Subsection", "Division"}
_NOT_TEXT = {"ArticleCaption", "ArticleTitle", "Rt", "SupplNote"}
_SPACED = ("Title", "Num", "Column")
_SENTENCES = {"Sentence", "Ruby", "Line", "Sup", "Sub"}
_FULL_WIDTH = str.maketrans("0123456789", "０１２３４５６７８９")


def read_law_xml(file: SourceFile) -> tuple[list[Article], list[Problem]]:
    text, problems = read_source(file, SIZE_LIMIT)
    found: list[Article] = []
    try:
        for body in _parsed(file, text).iter("LawBody"):
            law = law_title(_text(body.find("LawTitle")))
            if not law:
                raise BadFile(file.name, "", "has a law with no <LawTitle>. Add its title.")
            for element in _articles_in(body.find("MainProvision")):
                number = element.get("Num") or _text(element.find("ArticleTitle"))
                place = f"article {number[:40]}"
                caption = _text(element.find("ArticleCaption"))
                try:
                    found += articles(law, number, caption, _text(element), place)
                except BadRecord as fault:
                    problems.append(Problem(file.name, place, str(fault)))
    except RecursionError:
        raise BadFile(file.name, "", "is nested too deeply for a law. Download it again.") from None
    if not found:
        advice = "Use the XML of a whole law from e-Gov."
        raise BadFile(file.name, "", f"has no <Article> in a law's <MainProvision>. {advice}")
    return found, problems


def _parsed(file: SourceFile, text: str) -> Element:
    # Entities can be declared nowhere else, and the parser gets this very text.
    if "<!DOCTYPE" in text:
        raise BadFile(file.name, "", "has a DOCTYPE, which e-Gov's XML has not. Use a law's XML.")
    try:
        return fromstring(text.lstrip())
    except ParseError as error:
        message = f"is not well-formed XML ({error}). Mend it, or download it again."
        raise BadFile(file.name, "", message) from None


def _articles_in(division: Element | None) -> Iterator[Element]:
    """Only divisions are entered: an article that another one quotes is part of its text."""
    for child in () if division is None else division:
        if child.tag == "Article":
            yield child
        elif child.tag in _DIVISIONS:
            yield from _articles_in(child)


def _text(element: Element | None) -> str:
    lines = "" if element is None else str(composed("".join(_pieces(element))))
    return "\n".join(filter(None, map(str.strip, lines.split("\n"))))


def _pieces(element: Element) -> Iterator[str]:
    """A paragraph, an item or a table's row begins a line, and a proviso goes on in it."""
    yield _unindented(element.text, element)
    for child in element:
        if child.tag not in _NOT_TEXT:
            kind = child.tag.rstrip("0123456789")
            if kind in ("Paragraph", "Item", "Subitem", "List", "Sublist", "TableRow"):
                yield "\n"
            if kind == "ParagraphNum" and not child.text and element.get("Num", "1") != "1":
                yield element.attrib["Num"].translate(_FULL_WIDTH)  # Old laws print no number.
            yield from _pieces(child)
            if kind.endswith(_SPACED):
                yield "\u3000"
            elif kind == "ParagraphCaption":
                yield "\n"
        yield _unindented(child.tail, element)


def _unindented(text: str | None, parent: Element) -> str:
    """Without the white space that only lays the XML out."""
    if text and parent.tag in _SENTENCES and "\n" not in text:
        return text
    return "".join(line.strip(" \t") for line in (text or "").split("\n"))
