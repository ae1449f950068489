"""The stages that an evaluation derives, through whole runs of studies made on the spot."""

import itertools
from fractions import Fraction

import pytest

from proofmill.extend import Contents, Dataset, Evaluation, Item, Method, Scorer
from proofmill.extend.registry import installed_studies
from tests.support.model_server import prompt_of
from tests.support.project import endpoint

ITEMS = [Item(name, f"Say {name}.", name) for name in "abc"]


async def plainly(item, ask):
    return await ask(item.input)


def first_word(reply, item):
    return next(iter(reply.split()), None)


@pytest.fixture
def toy(project, server, monkeypatch):
    """Puts an evaluation in the place of the exam study, and gives its experiment's keys."""
    server.script = lambda body: prompt_of(body)[-2]

    def toy(items=ITEMS, method=None, scorer=None, **keys):
        methods = {"m": method or Method(plainly, first_word)}
        study = Evaluation("toy", Dataset(lambda job: items), methods, scorer or Scorer()).study()
        monkeypatch.setitem(installed_studies(), "exam", study)
        experiment = {"models": ["a"], "methods": ["m"], **keys}
        project.config = {"models.a": endpoint(server, concurrency=1), "exam.x": experiment}
        return experiment

    return toy


def test_a_corrected_target_is_scored_again_and_not_asked_again(project, toy):
    toy()
    project.run()
    toy([*ITEMS[:2], Item("c", "Say c.", "z")])
    project.run()
    stages = {name.split()[0] for name in project.ran() if name.startswith("exam.")}
    assert stages == {"exam.ingest", "exam.check"}
    assert project.rows("select n, round(overall_accuracy, 2) from toy_accuracy") == [(3, 0.67)]


def test_repeated_ids_are_kept_once_or_left_out_with_a_message(project, toy):
    toy(
        [
            *ITEMS,
            ITEMS[0],
            Item("b", "Say b.", "z"),
            Item("c", "Another.", "c", file="f", place="line 9"),
        ]
    )
    said = project.run(status=2).err
    assert project.rows("select item_id from toy_items") == [("a",)]
    assert "item a: repeats the text" in said
    assert "item b: this text is labelled z here and b at item b" in said
    assert "f, line 9: another text has the same id" in said


def test_a_scorer_that_fails_on_one_item_costs_only_that_item(project, toy):
    toy(scorer=Scorer(lambda item, answer: 1 / (answer != "b")))
    assert "item b: it could not be scored: ZeroDivisionError" in project.run(status=2).err
    assert project.rows("select n, errors, overall_accuracy from toy_accuracy") == [(2, 1, 1)]
    assert project.value("select status from runs") == "partial"


def test_votes_never_share_a_reply_with_a_methods_own_samples(project, server, toy):
    async def twice(item, ask):
        await ask(item.input)
        return await ask(item.input, sample=1)

    toy(ITEMS[:1], Method(twice, first_word), methods=["m+vote"], votes=3)
    project.run()
    assert len(server.requests) == 6


def test_each_draw_is_reviewed_before_the_vote(project, server, toy):
    reviews = itertools.cycle(["a", "a", "q"])
    server.script = lambda body: next(reviews) if len(body["messages"]) > 1 else "z"
    toy(ITEMS[:1], methods=["m+vote+verify"], votes=3)
    project.run()
    assert project.rows("select answer, first_answer, verification, correct from toy_answers") == [
        ("a", "z", "mended", True)
    ]


def test_a_method_sees_the_targets_of_its_examples_alone(project, server, toy):
    async def shown(item, ask):
        return await ask(f"{[each.target for each in item.examples]} {item.target}.")

    method = Method(shown, first_word, examples=lambda solved, items: [solved] * len(items))
    toy(Contents(ITEMS[:1], examples=ITEMS[1:]), method)
    project.run()
    assert [prompt_of(body) for body in server.requests] == ["['b', 'c'] None."]

    toy(method=method)
    assert "the data set has none" in project.run(status=2).err


@pytest.mark.parametrize("target", [(1, 2), {"a"}, {1: "a"}, Fraction(1, 2)])
def test_a_target_that_json_would_change_is_refused(project, toy, target):
    toy([Item("a", "Say a.", target)])
    assert "item a: its target" in project.run(status=2).err


def test_a_study_that_maps_no_table_refuses_the_keys(project, toy):
    toy(labels={"a": "b"})
    assert "this study maps no table" in project.run(status=2).err
