"""Turns untrusted Markdown into LaTeX. Only checked formulas pass, and all else is escaped.

No reply, docstring or name can run a command or read a file when the LaTeX is built. Each formula
is parsed, and written anew from a fixed list of commands that only typeset. A formula with anything
else, such as your own macro, is printed as it was written. All other text is escaped, and its
emphasis, lists and code become LaTeX's.
"""

import re
import unicodedata
from collections.abc import Sequence

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from proofmill.report.typesetting.formulas import Formula, Formulas
from proofmill.studies.lean.book.tex_formulas import safe_formula

_RULES = ["backticks", "blockquote", "emphasis", "fence", "heading", "hr", "list", "newline"]
_MARKDOWN = MarkdownIt("zero").enable(_RULES)
_ESCAPES = {
    **{each: f"\\{each}" for each in "{}&#%_"},
    # Within a title, plasTeX counts even the brackets that stand in braces.
    **{each: rf"\char{ord(each)}{{}}" for each in "[]"},
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "`": r"\textasciigrave{}",
    # On the web each of these gets an element of its own, so MathJax finds no formula there.
    "\\": r"\texttt{\textbackslash{}}",
    "$": r"\texttt{\$}",
}
_LIGATURE = re.compile(r"([-'])(?=\1)")
# plasTeX puts some text, such as titles, into its pages without escaping it.
_TAG = re.compile(r"<(?=[A-Za-z/!?])")
_SYMBOLS = re.compile("[\u2070-\u2bff]+")
_SECTIONS = ("section", "subsection", "subsubsection")
_ENVIRONMENTS = {"bullet_list": "itemize", "ordered_list": "enumerate", "blockquote": "quote"}
_MAX_NESTING = 3  # LaTeX stops at lists that are nested much deeper.


def escaped(text: str) -> str:
    """LaTeX that prints `text`, on one line."""
    shown = (_ESCAPES.get(each) or _printable(each) for each in _TAG.sub("< ", text))
    return _LIGATURE.sub(r"\1{}", "".join(shown))


def code_block(text: str) -> str:
    """Escaped lines, and no `verbatim`, which a text could end."""
    lines = (escaped(line.expandtabs(4)) for line in text.strip("\n").split("\n"))
    indented = (re.sub("^ +|^$", lambda run: "~" * max(1, len(run[0])), line) for line in lines)
    body = "\\\\\n".join(rf"\mbox{{}}\texttt{{{line}}}" for line in indented)
    return f"\\begin{{flushleft}}\n{body}\n\\end{{flushleft}}"


def as_latex(text: str, *, sections: bool = False) -> str:
    """With `sections`, headings begin sections. Otherwise they are only bold."""
    formulas = Formulas(text)
    tree = SyntaxTreeNode(_MARKDOWN.parse(formulas.rest))
    return _Converter(formulas, sections).blocks(tree.children, 0)


def _printable(character: str) -> str:
    if character.isspace():
        return " "
    return "\ufffd" if unicodedata.category(character) in ("Cc", "Cf", "Cs", "Co") else character


class _Converter:
    def __init__(self, formulas: Formulas, sections: bool) -> None:
        self._formulas = formulas
        self._sections = sections

    def blocks(self, nodes: Sequence[SyntaxTreeNode], depth: int) -> str:
        return "\n\n".join(filter(None, (self._block(node, depth) for node in nodes)))

    def _block(self, node: SyntaxTreeNode, depth: int) -> str:
        if node.type == "fence":
            return code_block(self._formulas.as_written(node.content))
        if node.type == "heading":
            return self._heading(node, depth)
        if node.type == "paragraph":
            return self._inline(node)
        if node.type not in _ENVIRONMENTS or depth >= _MAX_NESTING:
            return self.blocks(node.children, depth)
        if node.type == "blockquote":
            body = self.blocks(node.children, depth + 1)
        else:
            # A list that goes on after a formula keeps its numbers.
            resumed = "start" in node.attrs
            body = "\n".join(
                (rf"\item[{int(each.info)}.] " if resumed else r"\item ")
                + self.blocks(each.children, depth + 1)
                for each in node.children
            )
        name = _ENVIRONMENTS[node.type]
        return f"\\begin{{{name}}}\n{body}\n\\end{{{name}}}"

    def _heading(self, node: SyntaxTreeNode, depth: int) -> str:
        title = self._inline(node, displays=False)
        if not self._sections or depth:
            return rf"\textbf{{{title}}}"
        # The contents and the PDF's bookmarks take plain text only.
        plain = self._formulas.as_written(node.children[0].content).replace("`", "")
        command = _SECTIONS[min(int(node.tag[1]), len(_SECTIONS)) - 1]
        return rf"\{command}[{escaped(plain)}]{{{title}}}"

    def _inline(self, node: SyntaxTreeNode, *, displays: bool = True) -> str:
        if node.type == "text":
            return "".join(
                _words(each) if isinstance(each, str) else _typeset(each, displays)
                for each in self._formulas.untypeset(node.content)
            )
        if node.type == "code_inline":
            return rf"\texttt{{{escaped(self._formulas.as_written(node.content))}}}"
        if node.type in ("softbreak", "hardbreak"):
            return " "
        inner = "".join(self._inline(each, displays=displays) for each in node.children)
        if node.type in ("em", "strong"):
            return rf"\{'emph' if node.type == 'em' else 'textbf'}{{{inner}}}"
        return inner


def _words(text: str) -> str:
    """Symbols are set in the font for code, since one for text lacks many and TeX drops those."""
    return _SYMBOLS.sub(lambda run: rf"\texttt{{{run[0]}}}", escaped(text))


def _typeset(formula: Formula, displays: bool) -> str:
    if (tex := safe_formula(formula.tex)) is None:
        return rf"\texttt{{{escaped(formula.written)}}}"
    return rf"\[ {tex} \]" if formula.is_display and displays else rf"\( {tex} \)"
