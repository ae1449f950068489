r"""A book as the sources of a blueprint, which leanblueprint builds for the web and for print.

A blueprint uses leanblueprint's commands as follows:

- `\lean` is written for each plain Lean name. An `example`, a private declaration, a proof inside a
  definition and a name in `«»` get none.
- `\uses` stands in the statement for what the statement uses, and in the proof for the rest. Mutual
  declarations lose the link that would close a cycle.
- A theorem gets `\leanok` unless it has an error, or a `sorry` in its statement. A proof,
  definition or axiom gets it only if it is known to rest on no `sorry`.

In the PDF, a character that the font lacks is left out, and is named in the build's output.
"""

import re
from collections.abc import Iterator, Sequence

from proofmill.studies.lean.book.document import Book, Entry
from proofmill.studies.lean.book.html_labels import LABELS, Labels
from proofmill.studies.lean.book.tex_prose import as_latex, code_block, escaped
from proofmill.studies.lean.book.wording import kinds, marks

_LEAN_NAME = re.compile(r"[\w.'!?]+")
_EXAMPLE = re.compile(r"(?:^|\.)example_[0-9a-f]+$")

_WEB = r"""\documentclass{report}
\usepackage{amsmath, amssymb, amsthm}
\usepackage{hyperref}
\usepackage[showmore, dep_graph, thms=theorem+definition+axiom]{blueprint}
"""
_PRINT = r"""\documentclass[a4paper]{report}
\usepackage[margin=25mm]{geometry}
\usepackage{amsmath, amssymb, amsthm}
\usepackage{unicode-math}
\usepackage[hidelinks]{hyperref}
% Lean's symbols need wide fonts. A character that a font lacks is named in the build's output.
\tracinglostchars=2
\IfFontExistsTF{DejaVu Serif}{\setmainfont{DejaVu Serif}[Scale=0.9]}{}
\IfFontExistsTF{DejaVu Sans Mono}{\setmonofont{DejaVu Sans Mono}[Scale=0.85]}{}
\AtBeginDocument{\renewcommand{\setminus}{\mathbin{\backslash}}}
\sloppy
% These mean something only on the web.
\newcommand{\lean}[1]{\ignorespaces}
\newcommand{\uses}[1]{\ignorespaces}
\newcommand{\leanok}{\ignorespaces}
"""
_JAPANESE_PRINT = r"""\setmainfont{IPAexMincho}
\XeTeXlinebreaklocale "ja"
\XeTeXlinebreakskip=0pt plus 1pt
"""
_PLASTEX = """[general]
renderer = HTML5
plugins = plastexdepgraph plastexshowmore leanblueprint

[files]
directory = ../web/
split-level = 0

[document]
toc-depth = 2
toc-non-files = True
"""
_LATEXMK = """@default_files = ('print.tex');
$pdf_mode = 5;
$xelatex = 'xelatex -no-shell-escape -interaction=nonstopmode %O %S';
"""


def as_blueprint(book: Book) -> dict[str, str]:
    """The text of each file, by its path within the blueprint's folder."""
    labels = LABELS[book.language]
    fonts = _JAPANESE_PRINT if book.language == "ja" else ""
    document = _document(book, labels)
    return {
        "src/content.tex": "\n\n".join(_content(book, labels)),
        "src/web.tex": _WEB + document,
        "src/print.tex": _PRINT + fonts + document,
        "src/plastex.cfg": _PLASTEX,
        "src/latexmkrc": _LATEXMK,
    }


def _document(book: Book, labels: Labels) -> str:
    names = kinds(labels)
    lines = [
        r"\theoremstyle{definition}",
        rf"\newtheorem{{theorem}}{{{names['theorem']}}}[chapter]",
        rf"\newtheorem{{definition}}[theorem]{{{names['definition']}}}",
        rf"\newtheorem{{axiom}}[theorem]{{{names['axiom']}}}",
        rf"\renewcommand{{\proofname}}{{{labels.proof}}}",
        rf"\title{{{escaped(book.title)}}}",
        r"\author{}",
        r"\date{}",
        r"\begin{document}",
        r"\maketitle",
        r"\input{content}",
        r"\end{document}",
    ]
    return "\n".join(lines)


def _content(book: Book, labels: Labels) -> Iterator[str]:
    yield rf"\emph{{{escaped(book.notice)}}}"
    uses = _uses_without_cycles(book.entries)
    for chapter in book.chapters:
        yield rf"\chapter{{{escaped(chapter.file)}}}\label{{{chapter.anchor}}}"
        for each in chapter.content:
            if isinstance(each, str):
                yield as_latex(each, sections=True)
            else:
                yield from _entry(each, uses[each.anchor], labels)


def _entry(entry: Entry, linked: set[str], labels: Labels) -> Iterator[str]:
    is_theorem = entry.kind == "theorem"
    in_statement = entry.statement_uses + (() if is_theorem else entry.proof_uses)
    # An unknown foundation is not a sound one.
    is_sound = entry.status == "ok" and entry.rests_on_sorry is False
    is_stated = is_sound or (
        is_theorem and entry.status != "error" and not entry.has_sorry_in_statement
    )
    remarks = ". ".join(filter(None, [marks(entry, labels), entry.shortfall]))
    statement = [
        as_latex(entry.statement) if entry.statement else code_block(entry.source),
        rf"\emph{{{labels.docstring}:}} {as_latex(entry.doc)}" if entry.doc else "",
        rf"\emph{{{escaped(remarks)}}}" if remarks else "",
    ]
    commands = [rf"\label{{{entry.anchor}}}"]
    if entry.is_public and _LEAN_NAME.fullmatch(entry.name) and not _EXAMPLE.search(entry.name):
        commands.append(rf"\lean{{{entry.name}}}")
    commands += _progress(in_statement, linked, is_stated)
    yield _environment(entry.kind, rf"[\texttt{{{escaped(entry.name)}}}]", commands, statement)
    if is_theorem:
        proof = as_latex(entry.proof or "") or r"\ldots"
        yield _environment("proof", "", _progress(entry.proof_uses, linked, is_sound), [proof])


def _progress(uses: Sequence[str], linked: set[str], is_done: bool) -> list[str]:
    anchors = ", ".join(each for each in uses if each in linked)
    return [rf"\uses{{{anchors}}}"] * bool(anchors) + [r"\leanok"] * is_done


def _environment(name: str, title: str, commands: list[str], paragraphs: list[str]) -> str:
    body = "\n\n".join(filter(None, paragraphs))
    return "\n".join([rf"\begin{{{name}}}{title}", *commands, body, rf"\end{{{name}}}"])


def _uses_without_cycles(entries: Sequence[Entry]) -> dict[str, set[str]]:
    """What each entry uses. Mutual ones lose a link, since leanblueprint fails on cycles."""
    kept: dict[str, set[str]] = {}
    forward = []
    for entry in entries:
        used = {*entry.statement_uses, *entry.proof_uses}
        forward += [(entry.anchor, each) for each in sorted(used) if each not in kept]
        kept[entry.anchor] = {each for each in used if each in kept}
    for user, used_later in forward:
        reached, frontier = set[str](), {used_later}
        while frontier:
            reached |= frontier
            frontier = {each for anchor in frontier for each in kept[anchor]} - reached
        if user not in reached:
            kept[user].add(used_later)
    return kept
