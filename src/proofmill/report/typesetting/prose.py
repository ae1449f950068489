r"""Reads Markdown with TeX in it as blocks. HTML, links and images stay the text that they are.

The Lean study's prose is read as Markdown with TeX in it. math-core typesets the TeX as MathML,
which browsers draw with a mathematics font of the system, such as STIX Two Math, Cambria Math or
Latin Modern Math.

- `$…$`, `$ … $` and `\(…\)` give a formula in the line. Prices, as in "$5 and $6", stay text.
- `$$…$$`, `\[…\]`, and a bare `align*`, `equation`, `cases` or the like give a displayed formula.
  Only `\tag` gives it a number.
- Emphasis, lists, quotations and code are shown as Markdown has them. The stars of `2*k*m` stay,
  and a reply's heading becomes a bold line.
- HTML, links, images and tables are shown as they were written. So is TeX that cannot be read,
  defines a macro, or has over 4,000 characters.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token

from proofmill.report.parts import Block, block, clipped
from proofmill.report.typesetting.formulas import Formulas
from proofmill.report.typesetting.mathematics import DISPLAYED

_RULES = ["backticks", "blockquote", "emphasis", "fence", "heading", "hr", "list", "newline"]
_MAX_NESTING = 30
_PARSER = MarkdownIt("zero", {"maxNesting": _MAX_NESTING}).enable(_RULES)
_PARAGRAPHS_ONLY = MarkdownIt("zero")
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_MAX_DEPTH = 12


class Heading(NamedTuple):
    level: int
    content: tuple[str | Block, ...]


def prose(label: str, text: str | None, *, is_wrapped: bool = False) -> Block:
    """A reply keeps its line breaks. Those of a wrapped text, such as a docstring, are spaces."""
    return block("prose", label, *map(_without_headings, _read(clipped(text or ""), is_wrapped)))


def with_headings(text: str) -> Iterator[Heading | Block]:
    """Read a wrapped text whose headings are those of the document."""
    for each in _read(text, is_wrapped=True):
        if isinstance(each, Block) and each.label in _HEADINGS:
            yield Heading(_HEADINGS.index(each.label) + 1, each.content)
        else:
            yield block("prose", "", _without_headings(each))


def _without_headings(part: str | Block) -> str | Block:
    if isinstance(part, str) or part.kind != "element":
        return part
    if part.label in _HEADINGS:
        return Block("element", "p", (Block("element", "strong", part.content),))
    return part._replace(content=tuple(map(_without_headings, part.content)))


def _read(text: str, is_wrapped: bool) -> list[str | Block]:
    formulas = Formulas(text)
    tokens = _PARSER.parse(formulas.rest)
    if any(each.level >= _MAX_NESTING - 1 for each in tokens):
        # Past its limit, the parser drops the rest of the text.
        tokens = _PARAGRAPHS_ONLY.parse(formulas.rest)
    open_elements: list[list[str | Block]] = [[]]
    for token in _flat(tokens):
        if token.nesting > 0:
            start = token.attrGet("start")
            open_elements.append([Block("attribute", "start", (str(start),))] if start else [])
        elif token.nesting < 0:
            content = open_elements.pop()
            is_kept = not token.hidden and len(open_elements) <= _MAX_DEPTH
            open_elements[-1] += [block("element", token.tag, *content)] if is_kept else content
        else:
            for each in filter(None, _leaf(token, formulas, is_wrapped)):
                # A displayed formula ends its line by itself.
                if each != "\n" or not any(map(_is_displayed, open_elements[-1][-1:])):
                    open_elements[-1].append(each)
    return open_elements[0]


def _is_displayed(part: str | Block) -> bool:
    return isinstance(part, Block) and DISPLAYED in part.content


def _flat(tokens: Iterable[Token]) -> Iterator[Token]:
    for token in tokens:
        yield from token.children or [token]


def _leaf(token: Token, formulas: Formulas, is_wrapped: bool) -> Iterable[str | Block]:
    match token.type:
        case "code_inline":
            return [block("literal", "", formulas.as_written(token.content))]
        case "fence":
            return [block("element", "pre", formulas.as_written(token.content).rstrip("\n"))]
        case "softbreak" | "hardbreak":
            return [" " if is_wrapped and token.type == "softbreak" else "\n"]
        case _:
            return formulas.typeset(token.content)
