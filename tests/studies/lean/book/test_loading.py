from dataclasses import replace

import pytest

from proofmill.studies.lean.book.loading import Cell, load_book
from proofmill.warehouse.query import Snapshot
from tests.support.lean_book import BASE, USES, filled, source_tables

CELL = Cell("demo", "scripted", "stepwise")


@pytest.fixture(scope="module")
def book(tmp_path_factory):
    return load_book(Snapshot(filled(tmp_path_factory.mktemp("book")).store), CELL)


def named(book):
    return {each.name: each for each in book.entries}


def test_everything_comes_after_what_it_uses_with_module_docs_in_place(book):
    assert [chapter.file for chapter in book.chapters] == [BASE, USES]
    assert [getattr(each, "name", None) or each[:9] for each in book.chapters[0].content] == [
        *("# Doublin", "double", "## Lemmas", "double_zero", "todo", "leap")
    ]


def test_links_lead_only_to_entries_and_like_names_get_their_own_anchors(book):
    entries = named(book)

    assert entries["on_todo"].statement_uses == (entries["double"].anchor,)
    assert entries["on_todo"].proof_uses == (entries["todo"].anchor,)
    assert entries["on_todo'"].proof_uses == (entries["leap"].anchor,)
    assert len({each.anchor for each in book.entries}) == len(entries) == 7


def test_the_first_repeats_proof_has_its_tree_of_steps(book):
    entry = named(book)["double_zero"]
    have, last = entry.parts

    assert entry.proof.startswith("Both sides") and entry.shortfall is None
    assert (have.summary, last.explanation, last.line) == ("All.", "Step 4.", 13)
    assert [part.tactic for part in have.parts] == ["skip", "rfl"]


def test_missing_prose_is_explained_and_a_refusal_is_no_proof(book):
    entries = named(book)
    refused = entries["on_todo'"]

    assert (refused.proof, refused.shortfall) == (None, "The model refused.")
    assert (entries["todo"].status, entries["todo"].shortfall) == ("sorry", "Not translated.")
    assert "scripted" in book.notice and "limit" not in book.notice


def test_the_notice_counts_the_theorems_that_limit_leaves_out(tmp_path):
    workspace = filled(tmp_path)
    rows = [{"file": BASE, "theorem": name} for name in ("double_zero", "past_the_limit")]
    workspace.put(("lean.extract", "demo"), {"lean_extracted": rows})
    workspace.publish(marts=False)

    assert "leaves out 1 of its 2 theorems" in load_book(Snapshot(workspace.store), CELL).notice


def test_an_earlier_releases_tables_give_a_book_that_claims_nothing_of_sorry(tmp_path):
    source = source_tables()
    snapshot = Snapshot(filled(tmp_path, {"lean_theorems": source["lean_theorems"]}).store)
    for name in ("lean_definitions", "lean_dependencies", "lean_module_docs"):
        del snapshot.tables[name]
    theorems = snapshot.tables["lean_theorems"]
    old = tuple(each for each in theorems.columns if each.name not in ("rests_on_sorry", "axioms"))
    snapshot.tables["lean_theorems"] = replace(theorems, columns=old)
    book = load_book(snapshot, CELL)

    assert [each.rests_on_sorry for each in book.entries] == [None] * 5
    assert "not known" in book.notice
