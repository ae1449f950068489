import random
from dataclasses import replace
from itertools import combinations

import pytest

from proofmill.studies.lean.book.graph import graphs
from proofmill.studies.lean.book.layout import NODE_HEIGHT, lay_out
from tests.support.made_up_book import made_up_book


def laid_out(uses):
    return lay_out(uses, {name: 40 + 7 * len(name) for name in uses})


def reached(edges):
    pairs = set(edges)
    while more := {(a, d) for a, b in pairs for c, d in edges if b == c} - pairs:
        pairs |= more
    return pairs


@pytest.mark.parametrize("seed", range(10))
def test_nodes_do_not_overlap_and_arrows_lead_right_and_lose_no_dependency(seed):
    rng = random.Random(seed)
    names = [f"n{number}" for number in range(40)]
    uses = {x: rng.sample(names[:n], min(n, rng.randrange(4))) for n, x in enumerate(names)}
    width, height, boxes, arrows = laid_out(dict(rng.sample(sorted(uses.items()), len(uses))))
    for a, b in combinations(boxes.values(), 2):
        assert abs(a.y - b.y) > NODE_HEIGHT or a.x + a.width < b.x or b.x + b.width < a.x
    for box in boxes.values():
        assert 0 < box.x < width - box.width and NODE_HEIGHT / 2 < box.y < height - NODE_HEIGHT / 2
    assert all(boxes[used].x < boxes[user].x for used, user in arrows)
    assert reached(arrows) == reached([(used, user) for user in uses for used in uses[user]])


def test_an_arrow_that_follows_from_others_is_left_out():
    assert [*laid_out({"a": [], "b": ["a"], "c": ["a", "b"]}).arrows] == [("a", "b"), ("b", "c")]


def test_mutual_definitions_are_drawn():
    layout = laid_out({"even": ["odd", "even"], "odd": ["even"]})
    assert (len(layout.boxes), len(layout.arrows)) == (2, 1)


def test_each_file_has_a_graph_with_what_it_takes_from_others():
    files, limits, bounds = graphs(made_up_book())
    assert [*files.layout.arrows] == [("limits", "bounds")]
    assert [each.classes for each in files.nodes.values()] == ["", "unproved"]
    assert len(limits.nodes) == 3
    imported = {anchor for anchor, node in bounds.nodes.items() if "elsewhere" in node.classes}
    assert imported == set(limits.nodes)


def test_a_single_file_has_one_graph():
    book = made_up_book()
    assert [each.chapter for each in graphs(replace(book, chapters=book.chapters[1:]))] == [
        book.chapters[1]
    ]
