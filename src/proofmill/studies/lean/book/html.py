"""A book as one HTML file that has no script, needs nothing else, and may load nothing else."""

from collections import defaultdict
from collections.abc import Iterator
from importlib.resources import files
from typing import NamedTuple

from jinja2 import Environment, StrictUndefined
from markupsafe import Markup

from proofmill.report.markup import asset, markup, policy_hash
from proofmill.report.parts import Block
from proofmill.report.typesetting.prose import Heading, prose, with_headings
from proofmill.studies.lean.book.document import Book, Chapter, Entry
from proofmill.studies.lean.book.graph import entries_of, graphs, standing
from proofmill.studies.lean.book.html_labels import LABELS
from proofmill.studies.lean.book.layout import NODE_HEIGHT
from proofmill.studies.lean.book.proof_view import ProofView

_ASSETS = files("proofmill.studies.lean.book") / "assets"
# A graph of more nodes starts folded.
_FEW_NODES = 40


class _Section(NamedTuple):
    anchor: str
    level: int
    title: Markup


class _Chapter(NamedTuple):
    anchor: str
    file: str
    title: Markup | None
    content: list[Entry | Block | _Section]
    sections: list[_Section]
    entries: list[Entry]


def as_html(book: Book) -> str:
    labels = LABELS[book.language]
    used_by = defaultdict(list)
    for entry in book.entries:
        for used in dict.fromkeys((*entry.statement_uses, *entry.proof_uses)):
            used_by[used].append(entry.anchor)
    style = asset("blocks.css") + (_ASSETS / "book.css").read_text(encoding="utf-8")
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    return environment.from_string(
        (_ASSETS / "book.html").read_text(encoding="utf-8"),
        globals={
            "book": book,
            "labels": labels,
            "chapters": [*map(_chapter, book.chapters)],
            "entries": {each.anchor: each for each in book.entries},
            "named": {each.name: each.anchor for each in book.entries if each.kind == "axiom"},
            "used_by": used_by,
            "graphs": [*graphs(book)],
            "few_nodes": _FEW_NODES,
            "node_height": NODE_HEIGHT,
            "standing": standing,
            "markup": markup,
            "prose": prose,
            "proof_view": ProofView(labels),
            "style": Markup(style),
            "style_hash": policy_hash(style),
        },
    ).render()


def _chapter(chapter: Chapter) -> _Chapter:
    """A file that opens with a top-level heading has that as its title."""
    content, title = [*_content(chapter)], None
    if content and isinstance(content[0], _Section) and content[0].level == 1:
        title, content = content[0].title, content[1:]
    sections = [each for each in content if isinstance(each, _Section)]
    return _Chapter(chapter.anchor, chapter.file, title, content, sections, entries_of(chapter))


def _content(chapter: Chapter) -> Iterator[Entry | Block | _Section]:
    for place, each in enumerate(chapter.content):
        if isinstance(each, Entry):
            yield each
            continue
        for number, part in enumerate(with_headings(each)):
            if isinstance(part, Heading):
                # No anchor of the book has an underscore.
                anchor = f"{chapter.anchor}_{place}_{number}"
                yield _Section(anchor, part.level, markup(*part.content))
            else:
                yield part
