"""The released test set through the command line, with planted faults.

Expected figures come from what was planted and from the outside files, not from the product.
"""

import json
import random
from collections import Counter, defaultdict

import pytest

from tests.support.intervals import estimate
from tests.support.model_server import completion, prompt_of
from tests.support.project import endpoint

pytestmark = pytest.mark.slow

FAULTS = ["none"] * 6 + ["wrong", "wrong", "junk", "null", "cut"]
STATUS = {"none": "ok", "wrong": "ok", "junk": "unparsed", "null": "unparsed", "cut": "truncated"}
METHOD_BY_PHRASE = {"one word": "naive", "step by step": "cot", "written as JSON": "jsonfol"}
GROUPINGS = {
    "logic_accuracy": [],
    "schema_variant_accuracy": ["schema", "variant"],
    "scheme_accuracy": ["schema", "variant", "scheme_id"],
    "term_count_accuracy": ["term_group"],
    "opening_accuracy": ["opening"],
}
OPENINGS = (
    "Here comes a perfectly valid argument:",
    "Consider the following argument:",
    "Some dinos are carnivores.",
    "Greek philosophers have carefully studied each others' work.",
)


def lines_of(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def read_samples(folder):
    schemes = lines_of(folder / "schemes.expected.jsonl")
    two = {scheme["scheme_id"] for scheme in schemes if scheme["two_term"]}
    groups = {(s["base_scheme_group"], s["scheme_variant"]) for s in schemes if s["two_term"]}
    samples = {}
    for record in lines_of(folder / "aac-test-domains.jsonl"):
        group = (record["base_scheme_group"], record["scheme_variant"])
        one = "one_term" if group in groups else None
        valid = record["premise"] + record["conclusion"]
        invalid = valid.removesuffix(record["split_extended"]) + record["split_inversed"]
        for text, label in ((valid, "True"), (invalid, "False")):
            samples[text] = {
                "schema": group[0],
                "variant": group[1],
                "scheme_id": record["scheme_id"],
                "term_group": "two_term" if record["scheme_id"] in two else one,
                "opening": next(opening for opening in OPENINGS if text.startswith(opening)),
                "label": label,
                "pair": valid,
            }
    return samples


def plant(sample, method, chance):
    fault = chance.choice(FAULTS)
    claim = (sample["label"] == "True") != (fault == "wrong")
    predicted = str(claim) if STATUS[fault] == "ok" else "none"
    return {**sample, "method": method, "fault": fault, "claim": claim, "predicted": predicted}


def reply_to(answer):
    def fact(name, term):
        return {"predicate": name, "args": [term]}

    rule = {"if": fact("F", {"var": "x"}), "then": fact("G", {"var": "x"})}
    goal = fact("G", {"const": "a"})
    argument = {
        "premises": [
            {"quantifier": "forall", "variable": "x", "formula": rule},
            fact("F", {"const": "a"}),
        ],
        "conclusion": goal if answer["claim"] else {"not": goal},
    }
    text = {
        "naive": f"**{answer['claim']}**",
        "cot": f"It may look {not answer['claim']}.\nAnswer: {answer['claim']}",
        "jsonfol": f"Here it is:\n```json\n{json.dumps(argument)}\n```",
    }[answer["method"]]
    return {
        "junk": "I like turtles {",
        "null": completion(None, reasoning=text),
        "cut": completion(text[: len(text) // 2], "length"),
    }.get(answer["fault"], text)


def share(answers, is_hit, names):
    scores = [(answer["pair"], is_hit(answer)) for answer in answers]
    return dict(zip(names, estimate(scores), strict=True))


def figures(answers):
    def is_right(answer):
        return answer["predicted"] == answer["label"]

    ok = [answer for answer in answers if answer["predicted"] != "none"]
    return {
        "n": len(answers),
        "errors": 0,
        **share(answers, is_right, ["overall_accuracy", "ci_low", "ci_high"]),
        **share(
            answers,
            lambda answer: answer["predicted"] != "none",
            ["success_rate", "success_ci_low", "success_ci_high"],
        ),
        **share(
            ok, is_right, ["conditional_accuracy", "conditional_ci_low", "conditional_ci_high"]
        ),
        "true_share": sum(a["predicted"] == "True" for a in ok) / len(ok) if ok else None,
    }


def test_every_figure_equals_what_was_planted(project, server, reference_data):
    samples = read_samples(reference_data / "aac")
    assert len(samples) == 1420
    chance = random.Random(2)
    planted = {
        (method, text): plant(sample, method, chance)
        for method in METHOD_BY_PHRASE.values()
        for text, sample in samples.items()
    }

    def script(body):
        prompt = prompt_of(body)
        text = prompt.rpartition("\nArgument: ")[2].partition("\n")[0]
        [method] = [name for phrase, name in METHOD_BY_PHRASE.items() if phrase in prompt]
        return reply_to(planted[method, text])

    server.script = script
    project.config = {
        "models.a": endpoint(server, concurrency=32),
        "logic.aac": {"source": reference_data / "aac/aac-test-domains.jsonl", "models": ["a"]},
    }
    project.run()

    assert len(server.requests) == project.value("select count(*) from llm_calls") == 4260
    assert server.peak_in_flight <= 32
    answers = project.rows("""
        select method, text, status
        from logic_answers inner join logic_samples using (experiment, sample_id)
    """)
    assert {(method, text): status for method, text, status in answers} == {
        key: STATUS[answer["fault"]] for key, answer in planted.items()
    }

    for table, columns in GROUPINGS.items():
        groups = defaultdict(list)
        for answer in planted.values():
            groups[tuple(answer[column] for column in ["method", *columns])].append(answer)
        rows = project.sql(f"select * exclude (experiment, model) from {table}")
        found = {tuple(row.pop(column) for column in ["method", *columns]): row for row in rows}
        assert set(found) == {key for key in groups if None not in key}
        for key, row in found.items():
            expected = figures(groups[key])
            assert row["overall_accuracy"] == pytest.approx(expected["overall_accuracy"], abs=1e-9)
            assert len(row) >= len(expected) - 1
            assert row == pytest.approx({name: expected[name] for name in row}, abs=2e-3), key

    squares = Counter(
        (answer["method"], answer["scheme_id"], answer["label"], answer["predicted"])
        for answer in planted.values()
    )
    confusion = project.rows(
        "select method, scheme_id, label, predicted, answers from logic_confusion"
    )
    assert len(confusion) == 3 * 71 * 2 * 3
    assert {row[:4]: row[4] for row in confusion if row[4]} == squares


def test_repeats_do_not_narrow_the_interval(project):
    query = "select n, overall_accuracy, ci_low, ci_high from logic_accuracy"
    project.run()
    [(_, *once)] = project.rows(query)
    project.config["logic.aac"]["repeats"] = 3
    project.run()
    assert project.rows(query) == [(18, *once)]


def test_odd_translations_keep_their_status_and_the_path_of_the_fault(project, server):
    fact = {"predicate": "P", "args": []}
    replies = [
        json.dumps({"premises": [fact, {"not": fact}], "conclusion": fact}),
        json.dumps({"premises": [fact, {"not": 3}], "conclusion": fact}),
        json.dumps({"premises": [], "conclusion": fact}),
        completion(None, refusal="No."),
    ]
    server.script = lambda body: replies.pop()
    project.config["logic.aac"] |= {"methods": ["jsonfol"], "limit": 4}
    project.run()
    assert project.rows("""
        select status, verdict, predicted, fault_path, countermodel is not null
        from logic_answers order by all
    """) == [
        ("ok", "inconsistent", "False", None, False),
        ("ok", "undetermined", "False", None, True),
        ("refused", None, None, None, False),
        ("unparsed", None, None, "premises[1].not", False),
    ]
