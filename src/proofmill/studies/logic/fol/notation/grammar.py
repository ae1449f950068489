r"""Runs the parser that `grammar.lark` defines, and explains its errors.

A formula may mix these spellings. The operators are listed from the tightest to the loosest, and
implication groups to the right.

| Operator | Unicode | ASCII, NLTK, Prover9 | LaTeX |
|---|---|---|---|
| equality | `=` `≠` | `==` `!=` `/=` `<>` | `\neq` |
| not | `¬` `∼` | `-` `~` `!` `not` | `\neg` `\lnot` |
| for all | `∀` | `all` `forall` `for all` | `\forall` |
| exists (as tight as for all) | `∃` `∃!` `∄` | `exists` `some` | `\exists` `\nexists` |
| and | `∧` `•` | `&` `&&` `^` `/\` `and` | `\land` `\wedge` |
| or, exclusive or | `∨` `⊕` `⊻` | `\|` `\|\|` `v` `\/` `or` `xor` | `\lor` `\vee` `\oplus` |
| implies | `→` `⟶` `⇒` `⊃` | `->` `=>` `implies` | `\to` `\rightarrow` `\implies` |
| if and only if | `↔` `⟷` `⇔` `≡` | `<->` `<=>` `iff` | `\leftrightarrow` `\iff` |

Brackets are `( )`, `[ ]` or `{ }`, and `⊤`, `⊥`, `True` and `False` are truth values. A term may
apply a function, as in `Owl(mother(pim))`. Arithmetic, `<`, `∈`, sorts (`∀x:Owl`), prefix
connectives (`And(…)`) and atoms without brackets (`∀x Fx`) are faults. So is a predicate that is
used as a term, as in `Owl(x) = Bird(x)`.
"""

from __future__ import annotations

import json
import re
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from proofmill.reading.patterns import regex
from proofmill.studies.logic.fol.jsonfol import MAX_DEPTH, TOO_DEEP, Malformed
from proofmill.studies.logic.fol.notation.markup import QUOTED

if TYPE_CHECKING:  # Lark is slow to import, so that waits until a formula is parsed.
    from lark import Lark, ParseTree, Token

QUOTES = ('"', "'", "“")

_MAX_STACK = 5 * MAX_DEPTH  # A level takes up to four places on the parser's stack.
_FOUND = regex(rf"\w[\w\u0300-\u036f.’'-]*|{QUOTED}|\S")
_LATEX = regex(r"(?<!/)\\[a-zA-Z]{2}")

# An error names the first of these terminals that the parser would accept. `+repair` sends these
# words to the model, so a change makes users pay for those turns again.
_WANTED = {
    "$END": "a connective or the end",
    "NOT": "a formula",
    "VARIABLE": "a variable",
    "NAME": "a name",
    "COMMA": "',' or ')'",
    "RPAR": "a connective or ')'",
    "RSQB": "a connective or ']'",
    "RBRACE": "a connective or '}'",
}


class Unreadable(Malformed):
    """A fault in one formula, `offset` characters from its start."""

    def __init__(self, offset: int | None, message: str) -> None:
        self.offset = offset or 0
        super().__init__(f"column {self.offset + 1}", message)


def parse(text: str, *, tight_dots: bool = False) -> ParseTree:
    """With `tight_dots`, a dotted quantifier reaches no further than an undotted one."""
    from lark import UnexpectedInput, UnexpectedToken

    parser = _parser().parse_interactive(text)
    is_latex = _LATEX.search(re.sub(QUOTED, "", text))
    try:
        for token in parser.iter_parse():
            if len(parser.parser_state.state_stack) > _MAX_STACK:
                raise Unreadable(token.start_pos, TOO_DEEP)
            if is_latex and token == "~":
                raise Unreadable(token.start_pos, r"in LaTeX, ~ is a space; write \neg or a space")
            if token.startswith(QUOTES):
                name_in(token)  # An unclosed quote is named before the faults that it causes.
            if tight_dots and token.type == "DOT":
                token.type = "_TIGHT_DOT"
        tree: ParseTree = parser.feed_eof()
    except UnexpectedInput as error:
        is_end = isinstance(error, UnexpectedToken) and error.token.type == "$END"
        accepted = parser.accepts()
        wanted = next((_WANTED[name] for name in _WANTED if name in accepted), "'='")
        raise expected(wanted, text, len(text) if is_end else error.pos_in_stream) from None
    return tree


def name_in(token: Token) -> str:
    if not token.startswith('"'):
        return token[1:-1] if token.startswith(QUOTES) else str(token)
    try:
        name: str = json.loads(token).encode().decode()  # refuses lone surrogates
    except ValueError:
        name = ""
    if not name:
        wanted = "a quoted name, written as a JSON string"
        raise Unreadable(token.start_pos, f"expected {wanted}, found {token[:40]!r}")
    return name


def expected(wanted: str, text: str, offset: int | None) -> Unreadable:
    match = _FOUND.search(text, offset or 0)
    found = repr(match[0][:40]) if match else "the end"
    return Unreadable(offset, f"expected {wanted}, found {found}")


@cache
def _parser() -> Lark:
    """Lark's own cache is a pickle in a shared folder, so it stays off."""
    from lark import Lark

    grammar = Path(__file__).with_suffix(".lark").read_text("utf-8")
    return Lark(grammar, parser="lalr")
