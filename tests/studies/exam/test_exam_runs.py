"""The exam through the command line. Expected figures come from what the server was told to say."""

import json
import random
from collections import Counter, defaultdict
from statistics import mean

import pytest

from tests.support.model_server import completion, failure, prompt_of
from tests.support.project import endpoint

pytestmark = pytest.mark.slow

METHODS = ("zero_shot", "few_shot", "zero_shot+verify", "few_shot+verify", "multi_agent")
SUBJECTS = {"kenpo": "constitution", "minpo": "civil", "keiho": "criminal"}
PURPOSE_BY_ENDING = {
    "# 解答": "answer",
    "# 見直した解答": "verify",
    "# 挙げる過去問の番号": "retriever",
    "# 残す過去問の番号": "verifier",
    "# 法のルール": "extractor",
}
AGENTS = {"retriever": "2, 5, 99, 7, 1", "verifier": "1、3", "extractor": "・ある規則"}


def parts(body):
    """What a request is for, and the question that it is about."""
    prompt, _, ending = prompt_of(body).rpartition("\n\n")
    question = prompt.partition("# 問題\n")[2].partition("\n\n# 先ほどの答案")[0]
    return PURPOSE_BY_ENDING[ending], question


def plant(key, chance, skill):
    """An answer with a chosen number of wrong slots, and what the official note gives for it."""
    digits, size = key["answers"][:], len(key["slots"])
    wrong = 0 if chance.random() < skill else chance.choice([1, 1, 2, None])
    if wrong is None:
        return {"reply": "難問です。", "answer": None, "right": 0, "points": 0, "correct": False}
    wrong = min(wrong, size)
    digits[:wrong] = [9] * wrong
    if key["unordered"]:
        digits.reverse()
    answer = "".join(map(str, digits))
    partial = key["partial"] and size - wrong >= key["partial"]["correct"]
    return {
        "reply": chance.choice([answer, f"答えは{'、'.join(answer)}です。"]),
        "answer": answer,
        "right": size - wrong,
        "points": key["points"] if not wrong else key["partial"]["points"] if partial else 0,
        "correct": not wrong,
    }


def effect(first, second):
    if second["answer"] is None:
        return "unreadable"
    if first["answer"] == second["answer"]:
        return "kept"
    return "mended" if second["correct"] else "broke" if first["correct"] else "changed"


def grouped(answers, *columns):
    groups = defaultdict(list)
    for answer in answers:
        groups[tuple(answer[column] for column in columns)].append(answer)
    return groups


def total(answers, column="points"):
    return sum(answer[column] for answer in answers)


def figures(answers):
    sittings = [total(group) for group in grouped(answers, "repeat").values()]
    accuracy = total(answers, "correct") / len(answers)
    return accuracy, mean(sittings), min(sittings), max(sittings), total(answers, "worth") / 3


def passes(sitting):
    floors = {("constitution",): 20, ("civil",): 30, ("criminal",): 20}
    papers = grouped(sitting, "subject")
    return total(sitting) >= 93 and all(total(papers[each]) >= floors[each] for each in floors)


def test_five_methods_sit_2024_three_times(project, server, reference_data):
    folder = reference_data / "exam"
    keys = {
        (SUBJECTS[key["subject"]], key["question"]): key
        for key in map(json.loads, (folder / "answer-keys.jsonl").read_text().splitlines())
        if key["year"] == 2024
    }
    times_asked, said = Counter(), {}

    def script(body):
        purpose, question = parts(body)
        if purpose in AGENTS:
            return AGENTS[purpose]
        place, prompt = places[question], prompt_of(body)
        times_asked[prompt] += 1
        chance = random.Random(f"{prompt}{times_asked[prompt]}")
        # The few-shot answers are good enough in total, but fall short in one subject.
        skill = {"constitution": 0.05, "civil": 0.9, "criminal": 0.9}[place[0]]
        planted = plant(keys[place], chance, skill if "# 過去問5" in prompt else 0.55)
        said[place, planted["reply"]] = planted
        return planted["reply"]

    sources = [folder / "2024", folder / "questions-2019-2023.jsonl"]
    project.config = {
        "models.a": endpoint(server, concurrency=32),
        "exam.r6": {"source": sources, "models": ["a"], "test_years": "令和6年"},
    }
    project.config["models.a"]["params"] = {"seed": 1}
    project.run()  # Only to learn the texts by which the server tells questions apart.
    tests = project.rows("select text, subject, question from exam_questions where year = 2024")
    places = {text: (subject, question) for text, subject, question in tests}
    assert set(places.values()) == set(keys)
    server.requests.clear()
    server.script = script
    del project.config["models.a"]["params"]
    project.config["exam.r6"] |= {"methods": list(METHODS), "repeats": 3}
    project.run()

    assert project.value("select count(*) from exam_questions") == 460
    asked = Counter(parts(body)[0] for body in server.requests)
    assert asked["answer"] == 3 * 77 * 3, "a first answer is shared with its plain method"
    assert asked["extractor"] < 2 * 77 * 3, "questions share extracts"
    assert {body["temperature"] for body in server.requests} == {0.4}

    # No leak: apart from its own question, a prompt holds training questions alone.
    past = {json.loads(line)["question"].strip() for line in sources[1].read_text().splitlines()}
    shots = set()
    for body in server.requests:
        purpose, question = parts(body)
        rest = prompt_of(body).replace(question, "", 1)
        assert not any(text in rest for text in places)
        shown = [part.partition("\n")[2] for part in rest.split("\n# 過去問")[1:]]
        shown = tuple(part.partition("\n正解：")[0] for part in shown)
        assert set(shown) <= past
        assert len(shown) == {"retriever": 8, "verifier": 3, "extractor": 1}.get(
            purpose, len(shown)
        )
        if purpose == "answer" and shown:
            shots.add(shown)
    assert [len(each) for each in shots] == [5]

    replies = project.rows("""
        select method, repeat, item_id, max(reply) filter (purpose in ('answer', 'reasoner')),
            max(reply) filter (purpose = 'verify')
        from llm_calls group by all
    """)
    answers = []
    for method, repeat, item_id, reply, review in replies:
        _, subject, number = item_id.split("-")
        place = subject, int(number)
        key, first = keys[place], said[place, reply]
        second = said[place, review] if review else None
        final = second if second and second["answer"] else first
        slots = len(key["slots"])
        form = "any_order" if key["unordered"] else "sequence" if slots > 1 else "single"
        answers.append(
            {"method": method, "repeat": repeat, "subject": subject, "form": form, **final}
            | {"worth": key["points"], "slots": slots, "gain": final["points"] - first["points"]}
            | {"effect": second and effect(first, second)}
        )
    assert len(answers) == 5 * 3 * 77

    def check(mart, columns, values, expect, among=answers):
        rows = project.rows(f"select {', '.join(columns)}, {values} from {mart}")
        found = {row[: len(columns)]: row[len(columns) :] for row in rows}
        groups = grouped(among, *columns)
        assert found == {key: pytest.approx(expect(group)) for key, group in groups.items()}

    def results(group):
        sittings = grouped(group, "repeat").values()
        strict = mean(each["reply"].isdigit() for each in group)
        return *figures(group), 93, mean(map(passes, sittings)), strict

    def by_form(group):
        shares = total(group, "right") / total(group, "slots"), total(group) / total(group, "worth")
        return figures(group)[0], *shares

    def effects(group):
        counts, gains = Counter(each["effect"] for each in group), [each["gain"] for each in group]
        won = sum(gain for gain in gains if gain > 0)
        return *(counts[name] for name in names), won, won - sum(gains)

    points = "accuracy, points_avg, points_min, points_max, max_points"
    names = ["kept", "mended", "broke", "changed", "unreadable"]
    check("subject_points", ["method", "subject"], points, figures)
    check("exam_results", ["method"], f"{points}, pass_mark, pass_rate, strict_rate", results)
    check("form_accuracy", ["method", "form"], "accuracy, slot_accuracy, points_share", by_form)
    check(
        "(from slot_accuracy select method, subject, sum(n * accuracy) as hits group by all)",
        ["method", "subject"],
        "hits",
        lambda group: (total(group, "right"),),
    )
    verified = [each for each in answers if each["effect"]]
    values = ", ".join([*names, "points_gained", "points_lost"])
    check("verification_effects", ["method"], values, effects, verified)
    assert project.rows("""
        select points_min >= 93, pass_rate from exam_results where method = 'few_shot'
    """) == [(True, 0)]
    assert project.value("select max(pass_rate) from exam_results") > 0


def test_the_mock_exam_with_faults_roles_and_another_scoring(project, server):
    faults = {}

    def script(body):
        purpose, question = parts(body)
        if purpose in AGENTS:
            return "2つ見たが、3条に関わる過去問1だけ" if purpose == "retriever" else "1"
        fault = faults.setdefault(question, len(faults))
        if purpose == "verify":
            return "さあ"
        return {0: failure(400), 1: completion("1", "length")}.get(fault, "1")

    server.script = script
    project.config = {
        "models.a": endpoint(server, retries=0),
        "models.b": endpoint(server, "other"),
        "exam.mock": {
            "models": ["a"],
            "methods": ["zero_shot+verify", "multi_agent"],
            "roles": {"extractor": "b"},
        },
    }
    printed = project.run(status=1).out
    assert "subject_points" in printed
    size = len(faults)
    verifying = [prompt_of(body) for body in server.requests if parts(body)[0] == "verifier"]
    assert {prompt.count("\n# 過去問") for prompt in verifying} == {1}
    assert project.rows("select distinct mock, year, split from exam_questions order by year") == [
        (True, 2000, "train"),
        (True, 2001, "test"),
    ]
    assert project.rows("select distinct n, errors, pass_mark, pass_rate from exam_results") == [
        (size - 1, 1, None, None)
    ]
    spoilt, whole = (1, True, True, True), (0, False, False, False)
    for mart, expected in {"exam_results": [spoilt], "subject_points": [spoilt, whole]}.items():
        assert (
            project.rows(f"""
            select distinct errors, points_avg is null, points_min is null, points_max is null
            from {mart} order by errors desc
        """)
            == expected
        ), "a failed request is not a lost point"
    assert project.rows("select errors, skipped, unreadable from verification_effects") == [
        (1, 1, size - 2)
    ]
    assert project.rows("""
        select distinct answer, first_answer from exam_answers
        where status = 'ok' and verification = 'unreadable'
    """) == [("1", "1")]
    assert project.rows("select distinct purpose from llm_calls where asked_model = 'b'") == [
        ("extractor",)
    ]

    server.script = lambda body: "1"
    project.run()
    project.config["exam.mock"]["scoring"] = "paper"
    project.run()
    assert {name.split()[0] for name in project.ran() if name.startswith("exam.")} == {"exam.check"}
