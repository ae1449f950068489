import json
import re
from collections import Counter
from random import Random

import pytest

from proofmill.report.figures import sections
from proofmill.report.items import replies
from proofmill.report.items.context import context_of
from proofmill.report.items.packing import pack
from proofmill.report.items.sampling import Candidate, in_turn, sample_of
from proofmill.report.opening.overview import what_changed
from proofmill.report.page import MAX_ANSWERS, build_page
from proofmill.warehouse.query import Snapshot


def candidates(model, count, outcome, status="ok", moved=False):
    ids = (f"{outcome} {status} {moved} {number}" for number in range(count))
    return [Candidate("aac", model, "cot", 1, each, outcome, status, moved) for each in ids]


def test_cells_and_kinds_take_turns_and_unchanged_right_answers_wait():
    every = [
        *candidates("a", 900, "right"),
        *candidates("a", 400, "wrong"),
        *candidates("a", 3, "wrong", "unparsed"),
        *candidates("a", 12, "right", moved=True),
        *candidates("b", 60, "wrong"),
    ]
    first = [every[at] for at in in_turn(every)[:100]]
    assert Counter((each.model, *each[5:]) for each in first) == {
        ("a", "right", "ok", False): 5,
        ("a", "wrong", "ok", False): 40,
        ("a", "wrong", "unparsed", False): 3,
        ("a", "right", "ok", True): 12,
        ("b", "wrong", "ok", False): 40,
    }
    Random(0).shuffle(every)
    assert [every[at] for at in in_turn(every)[:100]] == first


@pytest.fixture(scope="module")
def sampled(sample):
    """Gives the snapshot, its sample of at most so many answers, and what they stand beside."""
    snapshot = Snapshot(sample.store)
    found = [section for _, section in sections(snapshot)]
    _, moved = what_changed(snapshot, snapshot.manifest)

    def of_at_most(most):
        chosen = sample_of(snapshot, found, moved, most)
        contexts = {
            each.experiment: context_of(snapshot, each, chosen.lists[each.experiment], moved)
            for each in found
        }
        return snapshot, chosen, contexts

    return of_at_most


def packed(snapshot, chosen, contexts, most_bytes=10**9):
    wanted = [(name, chosen.lists[name][place]) for name, place in chosen.queue]
    return pack(chosen, replies.opened(snapshot, wanted), contexts, most_bytes)


@pytest.mark.slow
def test_a_sample_is_the_start_of_the_whole_queue_and_opens_alike(sampled):
    (snapshot, whole, of_all), (_, some, of_some) = sampled(MAX_ANSWERS), sampled(200)
    assert some.totals == whole.totals
    assert len(some.lists["aac"]) + len(some.lists["bar"]) == 200
    start = whole._replace(queue=whole.queue[:200])
    assert packed(snapshot, some, of_some) == packed(snapshot, start, of_all)


@pytest.mark.slow
def test_the_size_of_a_batch_of_replies_changes_nothing(sampled, monkeypatch):
    at_once = packed(*sampled(100))
    monkeypatch.setattr(replies, "BYTES_A_BATCH", 20_000)
    assert packed(*sampled(100)) == at_once


@pytest.mark.slow
@pytest.mark.parametrize(("most", "most_bytes"), [(100, 10**9), (MAX_ANSWERS, 50_000)])
def test_what_is_listed_and_what_is_left_out_add_up(sampled, most, most_bytes):
    snapshot, chosen, contexts = sampled(most)
    result = packed(snapshot, chosen, contexts, most_bytes)
    listed = dict(json.loads(result.json)["lists"])
    assert len(result.json) < most_bytes + 20_000
    for name, table in {"aac": "logic_answers", "bar": "exam_answers"}.items():
        [(count,)] = snapshot.query(f"select count(*) from {table}").rows
        assert 0 < len(listed[name]) == count - result.left_out[name].total() < count


@pytest.mark.slow
def test_the_page_says_what_it_left_out(sample):
    assert "is a sample" not in sample.file.read_text(encoding="utf-8")
    page = build_page(Snapshot(sample.store), "small", most_bytes=sample.file.stat().st_size)
    assert len(page.html.encode()) < sample.file.stat().st_size
    [count] = re.findall(r"(\d+) right answers of aac", page.left_out)
    assert f"leaves out {count} right answers. The figures count all 852." in page.html
