import asyncio
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from proofmill.config.settings import Model
from proofmill.extend.registry import prompt_library
from proofmill.llm.asking import Asker
from proofmill.llm.gateway import Gateway
from proofmill.llm.identity import resolve
from proofmill.llm.prompts import Prompts
from proofmill.llm.reply import Reply
from proofmill.progress import Meter, Reporter
from proofmill.studies.lean.proofs import Step, Theorem
from proofmill.studies.lean.translate.examples import Library
from proofmill.studies.lean.translate.prose import Prose, read_prose, split_proof
from proofmill.studies.lean.translate.stages import PROMPTS, library_files
from proofmill.studies.lean.translate.translator import Translator
from tests.support.model_server import completion, failure, prompt_of
from tests.support.project import endpoint


def proof_with(*parents):
    """Step n has the tactic `exact t<n>`, and hangs under the nth of `parents`."""
    steps = [
        Step(
            step=number,
            parent_step=parent,
            tactic=f"exact t{number}",
            kind="exact",
            goals_before="⊢ P",
            goals_after="no goals",
        )
        for number, parent in enumerate(parents, 1)
    ]
    return Theorem(
        file="A.lean", name="p", statement="theorem p : P", source="theorem p : P := q", steps=steps
    )


NESTED = proof_with(None, 1, 2, 2, 1, None)


def echo(prompt):
    """A reply that shows what it was made from."""
    notes = " ".join(re.findall("^- (.*)", prompt, re.M))
    if prompt.endswith("Proof:"):
        return f"proof({notes})"
    if prompt.endswith("Paragraph:"):
        return f"{re.search('Opening: (.*)', prompt)[1]}({notes})"
    step = re.search(r"^Step: exact t(\d+)", prompt, re.M)
    return f"s{step[1]}" if step else "P holds."


def translator(method, root):
    library = prompt_library(root)
    prompts = Prompts({name: library.text(name) for name in PROMPTS[method]})
    return Translator(method, prompts, Library(library_files(method, None, root)))


@pytest.fixture
def translate(server, tmp_path):
    """`instead` maps a text in a prompt to the server's answer."""

    def translate(theorem, method="stepwise", instead=None):
        def script(body):
            prompt = prompt_of(body)
            special = (answer for text, answer in (instead or {}).items() if text in prompt)
            return next(special, echo(prompt))

        async def run():
            settings, cache = Model(**endpoint(server, retries=0)), tmp_path / "cache"
            async with Gateway(tmp_path, cache, {"a": settings}, Reporter()) as gateway:
                asker = Asker(gateway, [resolve("a", settings, tmp_path, cache, None)], Meter(""))
                [outcome] = await asker.each({"p": theorem}, translator(method, tmp_path).translate)
            return outcome.value

        server.script = script
        server.requests.clear()
        return asyncio.run(run())

    return translate


@pytest.mark.parametrize("method", ["stepwise", "templated"])
def test_subtrees_are_summarized_from_the_inside_out(translate, server, method):
    result = translate(NESTED, method)

    assert result.statement == ("ok", "P holds.")
    assert result.proof == ("ok", "proof(s1(s2(s3 s4) s5) s6)")
    assert result.summaries == {2: ("ok", "s2(s3 s4)"), 1: ("ok", "s1(s2(s3 s4) s5)")}
    assert [body["temperature"] for body in server.requests] == [0.4] * 7 + [1.0] * 3
    roles = ["".join(turn["role"][0] for turn in body["messages"]) for body in server.requests]
    assert sorted(roles) == ["uau"] * 3 + ["uauau"] * 6 + ["uauauau"], "examples are earlier turns"
    assert not any("max_tokens" in body for body in server.requests)


def test_flat_shares_the_steps_and_ignores_the_tree(translate, server):
    translate(NESTED)

    assert translate(NESTED, "flat").proof.text == "proof(s1 s2 s3 s4 s5 s6)"
    assert len(server.requests) == 1


def test_one_plain_child_costs_no_summary(translate):
    result = translate(proof_with(None, 1, None, 3, 4))

    assert result.proof.text == "proof(s1 s2 s3(s4 s5))"
    assert list(result.summaries) == [3]


def test_no_prompt_depends_on_where_a_proof_stands(translate, server):
    translate(NESTED)
    steps = [
        step.model_copy(
            update={
                "step": step.step + 7,
                "parent_step": step.parent_step and step.parent_step + 7,
                "line": 90,
                "column": 4,
            }
        )
        for step in NESTED.steps
    ]
    moved = NESTED.model_copy(update={"file": "B.lean", "line": 89, "steps": steps})

    assert translate(moved).status == "ok"
    assert server.requests == []


def test_a_failed_step_holds_back_the_summaries_until_it_is_answered(translate, server):
    result = translate(NESTED, instead={"exact t3": failure(500)})

    assert result.status == "error"
    assert [each.status for each in result.steps.values()] == ["ok"] * 2 + ["error"] + ["ok"] * 3
    assert len(server.requests) == 7
    assert translate(NESTED).status == "ok"
    assert len(server.requests) == 1 + 3


def test_a_failed_summary_keeps_the_steps_and_sends_nothing_above_it(translate, server):
    result = translate(NESTED, instead={"Opening: s2": failure(500)})

    assert result.status == "error"
    assert {each.status for each in result.steps.values()} == {"ok"}
    assert len(server.requests) == 8


@pytest.mark.parametrize(
    ("answer", "status", "note"),
    [
        (completion("Half a", "length"), "truncated", "Half a"),
        (" \n", "unparsed", "exact t1"),
        (None, "unparsed", "exact t1"),
        (completion("No.", "content_filter"), "refused", "exact t1"),
        (failure(400, {"error": {"code": "context_length_exceeded"}}), "too_long", "exact t1"),
    ],
)
def test_a_poor_step_does_not_stop_the_proof(translate, answer, status, note):
    result = translate(proof_with(None, None), instead={"Step: exact t1": answer})

    assert result.steps[1].status == status
    assert result.proof == ("ok", f"proof({note} s2)")


def test_an_empty_summary_gives_way_to_its_notes(translate):
    assert translate(NESTED, instead={"Opening: s2": ""}).proof.text == "proof(s1(s2 s3 s4 s5) s6)"


def test_a_theorem_is_as_good_as_the_worse_of_statement_and_proof(translate, server):
    result = translate(NESTED, instead={"Lean: theorem p :": ""})

    assert (result.status, result.proof.status) == ("unparsed", "ok")
    assert "Theorem: theorem p : P" in prompt_of(server.requests[-1])


def test_direct_sends_the_source_once(translate, server):
    result = translate(NESTED, "direct", instead={NESTED.source: "P holds.\n\nProof. By q."})

    assert (result.statement.text, result.proof.text, result.steps) == ("P holds.", "By q.", {})
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("parents", "requests"), [([None, *range(1, 1500)], 3000), ([None] + [1] * 1499, 1503)]
)
def test_deep_and_wide_trees_keep_prompts_linear_even_if_no_reply_helps(
    tmp_path, parents, requests
):
    sizes = []

    async def ask(messages, **options):
        sizes.append(sum(len(message["content"]) for message in messages))
        return Reply("")

    asyncio.run(translator("stepwise", tmp_path).translate(proof_with(*parents), ask))

    assert len(sizes) == requests
    assert sum(sizes) < 2500 * requests


@pytest.mark.parametrize(
    ("text", "statement", "proof"),
    [
        ("**Theorem.** A.\n\n**Proof.** B.\n\nC.", "A.", "B.\n\nC."),
        ("## Statement\nA.\n\nStill A.\n### Proof\nB.", "A.\n\nStill A.", "B."),
        ("Theorem: A. Proof: B.", "A.", "B."),
        ("A.\r\n\r\n**Proof**: B.", "A.", "B."),
        ("A.\r\n## Proof\r\nB.", "A.", "B."),
        ("A.\n\nProof by cases gives B.", "A.", "Proof by cases gives B."),
        ("A.\n\nB. This ends the proof.", "A.", "B. This ends the proof."),
        ("Proof. B.\n\nC.", None, "B.\n\nC."),
        ("Only B.", None, "Only B."),
        ("定理. 甲。\n\n証明. 乙。", "甲。", "乙。"),
        ("**定理**：甲。証明：乙。", "甲。", "乙。"),
        ("【定理】甲．\n\n丙．\n【証明】乙．（証明終）", "甲．\n\n丙．", "乙．（証明終）"),
        ("命題\u3000甲。\n証明\u3000乙。", "甲。", "乙。"),
        ("日本語：\n## 定理\n甲。\n## 証明\n乙。", "甲。", "乙。"),
        ("**定理** 甲。\n**証明** 乙。", "甲。", "乙。"),
        (
            "定理は甲。\n\n証明は帰納法による。以上で証明。",
            "定理は甲。",
            "証明は帰納法による。以上で証明。",
        ),
    ],
)
def test_a_whole_reply_is_split_leniently(translate, text, statement, proof):
    result = translate(NESTED, "direct", instead={NESTED.source: text})

    assert (result.statement, result.proof) == (("ok", statement), ("ok", proof))


def test_a_statement_without_its_proof_is_not_ok():
    assert split_proof(Prose("ok", "A.\nProof.")) == (("ok", "A."), ("unparsed", None))


def test_a_repeated_cue_is_dropped():
    assert read_prose(Reply("**Proof:** Clear. ")) == ("ok", "Clear.")
    assert read_prose(Reply("段落：\u3000明らかである。")) == ("ok", "明らかである。")


@given(st.lists(st.sampled_from(["Proof", "Theorem", "証明", "定理", "**", *".:# \n7。：【】"])))
def test_splitting_loses_only_headings(pieces):
    text = "".join(pieces)
    parts = split_proof(read_prose(Reply(text)))

    assert sum((part.text or "").count("7") for part in parts) == text.count("7")
