"""A book as one Markdown file, in GitHub's dialect for formulas and graphs.

In Markdown, formulas stand between dollar signs, and the graph is in Mermaid. If the graph of
declarations has too many arrows, the graph of files is shown instead, and if that has too many it
is left out. A model's reply cannot become HTML, a link or a heading. The project's own
documentation keeps its links.
"""

import re
from collections.abc import Iterator, Mapping

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from proofmill.report.typesetting.formulas import Formula, Formulas
from proofmill.studies.lean.book.document import Book, Entry
from proofmill.studies.lean.book.html_labels import LABELS, Labels
from proofmill.studies.lean.book.wording import WORDING, kinds, marks
from proofmill.studies.lean.quoting import fenced, one_line
from proofmill.studies.lean.translate.markdown import inert

_MARKDOWN = MarkdownIt("commonmark")
# It would make a code block of what follows.
_INDENT_AFTER_DISPLAY = re.compile(r"(?<=\$\$\n\n)\s+")
_MAX_ARROWS = 150  # A graph with more cannot be read, and Mermaid refuses one with over 500.
"""Arrows in the Markdown book's graph."""


def as_markdown(book: Book) -> str:
    labels = LABELS[book.language]
    links = {each.anchor: _link(each.name, each.anchor) for each in book.entries}
    blocks = [
        f"# {inert(one_line(book.title))}",
        f"> {inert(one_line(book.notice))}",
        f"## {labels.contents}",
        "\n".join(f"1. {_link(each.file, each.anchor)}" for each in book.chapters),
    ]
    if graph := _graph(book):
        blocks += [f"## {labels.graph}", WORDING[book.language].dashed, fenced(graph, "mermaid")]
    for chapter in book.chapters:
        blocks += [_target(chapter.anchor), f"## {_code(chapter.file)}"]
        for each in chapter.content:
            blocks += _documentation(each) if isinstance(each, str) else _entry(each, links, labels)
    return "\n\n".join(blocks)


def _entry(entry: Entry, links: Mapping[str, str], labels: Labels) -> Iterator[str]:
    yield _target(entry.anchor)
    yield f"**{kinds(labels)[entry.kind]}** {_code(entry.name)}"
    if warning := marks(entry, labels):
        yield f"**⚠ {inert(one_line(warning))}**"
    if entry.doc:
        quoted = "\n\n".join([f"*{labels.docstring}:*", *_documentation(entry.doc)])
        yield re.sub("(?m)^", "> ", quoted)
    if entry.statement:
        yield _reply(entry.statement)
    if entry.proof:
        yield f"*{labels.proof}.*"
        yield _reply(entry.proof)
    if entry.shortfall:
        yield f"*{entry.shortfall}*"
    if uses := [links[each] for each in (*entry.statement_uses, *entry.proof_uses)]:
        yield f"{labels.uses}: {', '.join(uses)}"
    yield fenced(entry.source, "lean")


def _reply(text: str) -> str:
    """The reply, with each formula on one line and between dollars."""
    formulas = Formulas(text)
    pieces = formulas.untypeset(formulas.rest, keep_escapes=True)
    joined = "".join(x if isinstance(x, str) else _between_dollars(x) for x in pieces)
    return inert(_INDENT_AFTER_DISPLAY.sub("", joined).strip())


def _between_dollars(formula: Formula) -> str:
    tex = one_line(formula.tex)
    return f"\n\n$${tex}$$\n\n" if formula.is_display else f"${tex}$"


def _documentation(text: str) -> Iterator[str]:
    """The project's own Markdown. Its headings go below the chapter's, and nothing stays open."""
    lines = re.split(r"\r\n?|\n", text)
    for node in SyntaxTreeNode(_MARKDOWN.parse(text)).children:
        written = "\n".join(lines[slice(*node.map or (0, 0))]).rstrip()
        if node.type == "heading":
            yield f"{'#' * min(int(node.tag[1]) + 2, 6)} {one_line(node.children[0].content)}"
        elif node.type == "fence":
            yield fenced(node.content.rstrip("\n"), re.sub(r"\W.*", "", node.info.strip()))
        else:
            yield inert(written) if node.type == "html_block" else written


def _graph(book: Book) -> str | None:
    """The declarations that use or are used, or else the files, if either are few enough."""
    arrows = [
        (used, each.anchor)
        for each in book.entries
        for used in (*each.statement_uses, *each.proof_uses)
    ]
    labels = {each.anchor: each.name for each in book.entries}
    unsound = {each.anchor for each in book.entries if each.status != "ok" or each.rests_on_sorry}
    if len(arrows) > _MAX_ARROWS:
        within = {
            each.anchor: chapter.anchor
            for chapter in book.chapters
            for each in chapter.content
            if isinstance(each, Entry)
        }
        arrows = sorted({(within[a], within[b]) for a, b in arrows if within[a] != within[b]})
        labels = {chapter.anchor: chapter.file for chapter in book.chapters}
        unsound = {within[each] for each in unsound}
    if not 0 < len(arrows) <= _MAX_ARROWS:
        return None
    shown = {anchor for arrow in arrows for anchor in arrow}
    nodes = {anchor: f"n{place}" for place, anchor in enumerate(labels) if anchor in shown}
    lines = ["flowchart LR", "classDef unsound stroke-dasharray: 4 4"]
    for anchor, node in nodes.items():
        label = re.sub(r"[^\w./' ]", lambda sign: f"#{ord(sign[0])};", labels[anchor])
        lines.append(f'{node}["{label}"]{":::unsound" if anchor in unsound else ""}')
    return "\n  ".join([*lines, *(f"{nodes[used]} --> {nodes[user]}" for used, user in arrows)])


def _code(text: str) -> str:
    ticks = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    space = " " if "`" in text else ""
    return f"{ticks}{space}{one_line(text)}{space}{ticks}"


def _link(name: str, anchor: str) -> str:
    return f"[{_code(name)}](#{anchor})"


def _target(anchor: str) -> str:
    return f'<a id="{anchor}"></a>'
