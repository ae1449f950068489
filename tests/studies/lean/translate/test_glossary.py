import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from proofmill.files import digest
from proofmill.studies.lean.proofs import Theorem
from proofmill.studies.lean.translate.glossary import Glossary
from proofmill.studies.lean.translate.prose import Prose
from tests.support.model_server import failure, prompt_of
from tests.support.project import Project, endpoint

SIZES = """\
def Low (n : Nat) := n < 3
def Tiny (n : Nat) := Low n ∧ n ≠ 0
def Big (n : Nat) := 9 < n
axiom oracle : Big 99
mutual
def ping : Nat → Bool | 0 => true | n + 1 => pong n
def pong : Nat → Bool | 0 => false | n + 1 => ping n
end
theorem tiny_pos (t : Nat) (h : Tiny t) : t ≠ 0 := by exact h.right
theorem big_ten : Big 10 := by exact Nat.le_refl 10
theorem plain (p : Nat) : p = p := by rfl
"""
DEFINED = ["Big", "Low", "Tiny", "oracle", "ping", "pong"]


def definition(name, *uses, file="A.lean"):
    return Theorem(file=file, name=name, kind="definition", statement="", source="", uses=uses)


def rounds(definitions):
    glossary = Glossary((each.file, each.name) for each in definitions)
    return [[each.name for each in ready] for ready in glossary.in_order(definitions)]


def test_a_cycle_shares_a_round_after_what_any_of_it_uses():
    uses = {"top": "b", "a": "b a", "b": "c", "c": "a base lemma", "base": ""}

    definitions = [definition(name, *used.split()) for name, used in uses.items()]
    assert rounds(definitions) == [["base"], ["a", "b", "c"], ["top"]]


@given(st.dictionaries(st.sampled_from("abcdef"), st.lists(st.sampled_from("abcdef"))))
def test_every_definition_comes_once_and_never_before_what_it_uses(uses):
    order = rounds([definition(name, *used) for name, used in uses.items()])

    place = {name: number for number, names in enumerate(order) for name in names}
    assert sorted(name for names in order for name in names) == sorted(uses)
    assert all(place.get(each, 0) <= place[name] for name in uses for each in uses[name])


def test_a_name_that_two_files_declare_means_the_one_that_is_used():
    keys = [("A", "f"), ("B", "f"), ("B", "g")]
    glossary = Glossary(keys, [("C", "f", "B")])
    glossary.descriptions = {key: Prose("ok", key[0]) for key in keys}

    found = {file: glossary.entries(file, ["f", "g"]) for file in "ACD"}
    assert {file: [each.text for each in found[file].values()] for file in found} == {
        "A": ["A", "B"],
        "C": ["B", "B"],
        "D": ["B"],
    }


def subject(body):
    """The declaration that a request is about. Each reply names it, for the summaries' sake."""
    prompt = prompt_of(body)
    if match := re.search(
        r"^Lean:\s(?:def|axiom|theorem) (\w+)|about (\w+)\.\nNotes", prompt, re.M
    ):
        return match[1] or match[2]
    return "tiny_pos" if "t ≠ 0" in prompt else "big_ten" if "⊢ Big" in prompt else "plain"


def reply(body):
    return f"Text {digest(body['messages'])[:8]} about {subject(body)}."


def glossary_in(body):
    return re.findall(r"^- (\w+): Text \w+ about \1\.$", prompt_of(body), re.M)


@pytest.fixture
def project(tmp_path, server, prefect_api, lean):
    server.script = reply
    experiment = {"source": "proofs", "models": ["a"], "methods": ["stepwise+glossary"]}
    project = Project(tmp_path, {"models.a": endpoint(server, retries=0), "lean.mine": experiment})
    project.write("proofs/Sizes.lean", SIZES)
    return project


def sent_by_a_run(project, server, status=0):
    server.requests.clear()
    project.run(status=status)
    return list(server.requests)


@pytest.mark.slow
def test_each_prompt_gets_what_it_uses_and_an_edit_asks_only_for_what_depends_on_it(
    project, server
):
    project.write("proofs/Only.lean", "def Uno := 1\ndef Dos := Uno + Uno\n")
    project.config["lean.mine"]["repeats"] = 2
    planned = project.call("plan").out
    sent = sent_by_a_run(project, server)

    assert len(sent) == 8 + 2 * 3 * 3
    assert re.search(rf"\b{len(sent)} requests", planned)
    assert {(subject(body), *glossary_in(body)) for body in sent if glossary_in(body)} == {
        ("Dos", "Uno"),
        ("Tiny", "Low"),
        ("oracle", "Big"),
        ("tiny_pos", "Tiny"),
        ("tiny_pos", "Tiny", "Low"),
        ("big_ten", "Big"),
    }
    rows = project.rows("select name, description from informal_definitions where status = 'ok'")
    assert sorted(name for name, text in rows if name in text) == sorted([*DEFINED, "Uno", "Dos"])

    project.write("proofs/Sizes.lean", SIZES.replace("n < 3", "n < 4"))
    again = sent_by_a_run(project, server)
    assert [subject(body) for body in again] == ["Low", "Tiny", *["tiny_pos"] * 6]

    project.config["lean.mine"]["methods"].append("stepwise")
    plain = sent_by_a_run(project, server)
    assert {subject(body) for body in plain} == {"Dos", "Tiny", "oracle", "tiny_pos", "big_ten"}
    assert not any(map(glossary_in, plain))


@pytest.mark.slow
def test_what_needs_a_failed_description_waits_for_it(project, server):
    server.script = lambda body: failure(500) if subject(body) == "Low" else reply(body)
    first = sent_by_a_run(project, server, status=1)

    assert {"Tiny", "tiny_pos"}.isdisjoint(map(subject, first))
    assert project.rows("""
        select name from informal_definitions where status = 'error' union all
        select theorem from informal_proofs where status = 'error' order by all
    """) == [("Low",), ("Tiny",), ("tiny_pos",)]

    server.script = lambda body: "" if subject(body) == "Low" else reply(body)
    second = sent_by_a_run(project, server)
    assert [subject(body) for body in second] == ["Low", "Tiny", *["tiny_pos"] * 3]
    assert {name for body in second for name in glossary_in(body)} == {"Tiny"}
    assert sent_by_a_run(project, server) == []


@pytest.mark.slow
def test_japanese_with_a_users_own_prompts_and_a_glossary(project, server):
    project.write("prompts/lean_glossary_ja.txt", project.call("prompts", "lean_glossary_ja").out)
    project.write("prompts/lean_statement_ja.txt", "述べよ。\nLean: {{ statement }}")
    project.write("whole.txt", "訳せ。\nLean: {{ source }}")
    project.config["methods.own"] = {"like": "direct", "prompt": "whole.txt", "system": "簡潔に。"}
    methods = ["stepwise", "templated", "own+glossary"]
    project.config["lean.mine"] |= {"language": "ja", "methods": methods}
    server.script = lambda body: "【定理】甲。【証明】乙。" if "訳せ" in prompt_of(body) else "丙。"
    sent = sent_by_a_run(project, server)

    for body in sent:
        assert re.search("[ぁ-ん]", body["messages"][0]["content"])
        examples = [each["content"] for each in body["messages"] if each["role"] == "assistant"]
        assert all(each.endswith("。") for each in examples)
    prompts = [prompt_of(body) for body in sent]
    assert sum(each.startswith("述べよ") for each in prompts) == 3
    assert sum("ひな形: [用いる事実] により" in each for each in prompts) == 2
    assert sum(bool(re.match(r"用語集.*\n- Big: 丙。\n\n訳せ", each)) for each in prompts) == 1
    assert project.rows(
        "select distinct statement, proof from informal_proofs where method = 'own+glossary'"
    ) == [("甲。", "乙。")]
