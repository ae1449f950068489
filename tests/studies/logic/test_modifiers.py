import json
import shutil
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

import proofmill
from proofmill.extend.study import SQL
from proofmill.studies.logic.fol.notation.listing import read_listing
from proofmill.studies.logic.fol.strict_schema import RESPONSE_FORMAT
from tests.support.model_server import completion, failure, prompt_of
from tests.support.project import endpoint

VALID = read_listing("P\n∴ P").to_json()
INVALID = read_listing("P\n∴ Q").to_json()
SCHEMA = RESPONSE_FORMAT["json_schema"]["schema"]


@pytest.fixture
def experiment(project, server):
    project.write("one.csv", "text,label\nIt rains. So it rains.,true\n")
    project.config = {
        "models.a": endpoint(server, concurrency=1, price={"input": 1e6, "output": 1e6}),
        "logic.one": {"source": "one.csv", "models": ["a"]},
    }
    return project.config["logic.one"]


def objects_in(value):
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    for item in value if isinstance(value, list) else ():
        yield from objects_in(item)


def test_the_schema_is_strict_and_admits_every_kind_of_formula():
    for part in objects_in(SCHEMA):
        assert not part.keys() & {"oneOf", "allOf", "prefixItems"}
        if part.get("type") == "object":
            assert part["required"] == list(part["properties"])
            assert part["additionalProperties"] is False
    validator = Draft202012Validator(SCHEMA)
    every = read_listing("∀x (¬F(x) ∧ P → Q ∨ x = a)\n∴ ∃y (F(y) ⊕ P ↔ Q)")
    assert validator.is_valid(json.loads(every.to_json()))
    assert not validator.is_valid({"premises": [], "conclusion": {"and": []}})
    assert not validator.is_valid({"premises": [], "conclusion": {"predicate": "", "args": []}})


@pytest.mark.slow
def test_modifiers_compose_and_their_gains_and_costs_are_counted(project, server, experiment):
    def script(body):
        if "response_format" in body:
            assert json.dumps(body["response_format"]) == json.dumps(RESPONSE_FORMAT)  # in order
            return INVALID
        return VALID if "premises[0]: expected a formula" in prompt_of(body) else '{"premises":[1]}'

    server.script = script
    modified = ["jsonfol+schema", "jsonfol+repair", "jsonfol+vote+repair"]
    experiment |= {"methods": ["jsonfol", *modified], "votes": 3}
    assert project.call("plan").status == 0
    assert not server.requests
    project.run()
    assert len(server.requests) == 1 + 3 * 2
    assert project.rows("""
        select method, modifier, baseline, success_gain, accuracy_gain, extra_requests,
            extra_tokens > 0 and extra_cost_usd = extra_tokens
        from modifier_effects order by method
    """) == [
        ("jsonfol+repair", "repair", "jsonfol", 1, 1, 1, True),
        ("jsonfol+schema", "schema", "jsonfol", 1, 0, 0, True),
        ("jsonfol+vote+repair", "vote", "jsonfol+repair", 0, 0, 4, True),
    ]


@pytest.mark.slow
def test_repairs_are_bounded_and_spare_a_reply_that_was_cut_off(project, server, experiment):
    server.script = lambda body: completion("So", "length") if "step" in prompt_of(body) else ""
    experiment["methods"] = ["fol+repair", "cot+repair"]
    project.run()
    assert sorted(len(body["messages"]) for body in server.requests) == [1, 1, 3, 5]
    assert project.rows("select method, status from logic_answers order by all") == [
        ("cot+repair", "truncated"),
        ("fol+repair", "unparsed"),
    ]


@pytest.mark.slow
def test_junk_abstains_and_a_tie_goes_to_the_earliest_draw(project, server, experiment):
    replies = ["Hm", "False", "True", "Hm", "Hm", "True", failure(400)]
    server.script = lambda body: replies.pop(0)
    experiment["methods"] = ["naive"]
    project.run()
    experiment["methods"] = ["naive+vote"]
    query = "select status, predicted, detail from logic_answers"
    for votes in (2, 3):  # One more draw a run, so that their order is certain.
        experiment["votes"] = votes
        project.run()
    assert project.rows(query) == [("ok", "False", "Votes of 3 draws: False 1, True 1.")]
    experiment["votes"] = 6
    project.run()
    assert project.rows(query) == [("ok", "True", "Votes of 6 draws: True 2, False 1.")]
    experiment["votes"] = 7
    project.run(status=1)
    assert project.rows("select status, correct from logic_answers") == [("error", None)]


@pytest.mark.parametrize(
    ("methods", "message"),
    [
        (["fol+schema"], "fol does not take '+schema'; its modifiers are +repair, +verify, +vote"),
        (["gold+vote"], "write gold alone"),
        (["cot+vote+vote"], "+vote twice"),
        (["cot+vote+repair", "cot+repair+vote"], "the same method"),
        (["jsonfl+vote"], "Did you mean 'jsonfol+vote'?"),
    ],
)
def test_a_wrong_combination_is_explained(project, experiment, methods, message):
    experiment["methods"] = methods
    finished = project.call("plan")
    assert finished.status == 2
    assert message in finished.err


def test_only_gold_does_without_models(project, experiment):
    del experiment["models"]
    experiment["methods"] = ["gold", "cot"]
    assert "'models' is required" in project.call("plan").err


@pytest.mark.slow
def test_an_edit_to_the_grammar_reads_the_cached_replies_again(
    project, server, experiment, tmp_path
):
    package = tmp_path / "edited" / "proofmill"
    shutil.copytree(Path(proofmill.__file__).parent, package)
    shutil.copytree(SQL, package / "sql", dirs_exist_ok=True)
    grammar = package / "studies/logic/fol/notation/grammar.lark"
    grammar.write_text(grammar.read_text("utf-8").replace("[∧", "[⊓∧"), "utf-8")
    server.script = lambda body: "P ⊓ Q\n∴ P"
    experiment |= {"methods": ["fol", "fol+repair"], "repairs": 1}
    project.run()
    assert project.rows("select status from logic_answers") == [("unparsed",)] * 2

    finished = project.spawn("run", env={"PYTHONPATH": package.parent})

    assert finished.status == 0, finished.err
    assert project.rows("select verdict from logic_answers") == [("entailed",)] * 2
    assert "notation.grammar" in project.ran()["logic.generate a fol+repair"]
    assert len(server.requests) == 2
