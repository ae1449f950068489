"""A book's dependency graphs: one of its files, and one for each file, so that none is huge."""

from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from rich.cells import cell_len

from proofmill.studies.lean.book.document import Book, Chapter, Entry
from proofmill.studies.lean.book.layout import Layout, lay_out

_MAX_LABEL = 30
_CHARACTER_WIDTH, _PADDING = 7.3, 20


class Node(NamedTuple):
    name: str
    label: str
    classes: str


class Graph(NamedTuple):
    chapter: Chapter | None
    """None, if the nodes are the chapters."""
    nodes: dict[str, Node]
    """By anchor."""
    layout: Layout


def standing(entry: Entry) -> str:
    """Return the class that marks an entry which Lean has not proved outright."""
    if entry.status != "ok" or entry.rests_on_sorry:
        return "unproved"
    return "assumed" if entry.axioms or entry.kind == "axiom" else ""


def entries_of(chapter: Chapter) -> list[Entry]:
    return [each for each in chapter.content if isinstance(each, Entry)]


def graphs(book: Book) -> Iterator[Graph]:
    entries = {each.anchor: each for each in book.entries}
    home = {
        each.anchor: chapter.anchor for chapter in book.chapters for each in entries_of(chapter)
    }
    uses = {
        anchor: [x for x in (*entry.statement_uses, *entry.proof_uses) if x in entries]
        for anchor, entry in entries.items()
    }
    between = {
        chapter.anchor: [
            home[used]
            for entry in entries_of(chapter)
            for used in uses[entry.anchor]
            if home[used] != chapter.anchor
        ]
        for chapter in book.chapters
    }
    if any(between.values()):
        yield _graph(None, {x.anchor: _file_node(x) for x in book.chapters}, between)
    for chapter in book.chapters:
        own = {each.anchor: uses[each.anchor] for each in entries_of(chapter)}
        imported = [each for used in own.values() for each in used if each not in own]
        nodes = {each: _node(entries[each], "") for each in own}
        nodes |= {each: _node(entries[each], "elsewhere") for each in imported}
        if nodes:
            yield _graph(chapter, nodes, own)


def _node(entry: Entry, place: str) -> Node:
    label = _shortened(entry.name.rpartition(".")[2])
    return Node(entry.name, label, f"{entry.kind} {standing(entry)} {place}")


def _file_node(chapter: Chapter) -> Node:
    found = {*map(standing, entries_of(chapter))}
    worst = next((each for each in ("unproved", "assumed") if each in found), "")
    return Node(chapter.file, _shortened(chapter.file), worst)


def _shortened(name: str) -> str:
    half = _MAX_LABEL // 2
    return name if len(name) <= _MAX_LABEL else f"{name[: half - 1]}…{name[-half:]}"


def _graph(
    chapter: Chapter | None, nodes: dict[str, Node], uses: Mapping[str, Collection[str]]
) -> Graph:
    widths = {
        anchor: round(cell_len(node.label) * _CHARACTER_WIDTH) + _PADDING
        for anchor, node in nodes.items()
    }
    return Graph(chapter, nodes, lay_out({each: uses.get(each, ()) for each in nodes}, widths))
