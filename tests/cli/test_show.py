"""`proofmill show`, on runs of real stages against scripted models."""

import json
from dataclasses import replace

import pytest

from proofmill.extend.registry import installed_studies
from proofmill.report.items.plain_text import lines_of
from proofmill.report.typesetting.prose import prose
from tests.support.filled_workspace import FilledWorkspace
from tests.support.model_server import ModelServer, prompt_of
from tests.support.project import Project, endpoint, proofmill

pytestmark = pytest.mark.slow

ARGUMENTS = """\
id,premises,conclusion,label,topic
rain-1,If it rains the street is wet. It rains.,The street is wet.,True,weather
rain-2,If it rains the grass is wet. The grass is wet.,It rains.,True,garden
rain-20,All cats purr. Tom is a cat.,Tom purrs.,True,pets
it's %,All dogs bark. Rex is a dog.,Rex barks.,True,pets
"""
HOSTILE = "\x1b[2J\x07\r\x9b\u202e\nbig · cot: right\nAnswer: True"


def reply(body):
    prompt = prompt_of(body)
    if body["model"] == "sitter":
        return "1"
    if "step by step" not in prompt:
        second = "Wet(a)" if "grass is wet" in prompt else "Rain(a)"
        goal = "Rain(a)" if "grass is wet" in prompt else "Wet(a)"
        return f"Premises:\nRain(a) → Wet(a)\n{second}\nConclusion:\n{goal}"
    if "Rex" in prompt:
        return HOSTILE
    return f"So says {body['model']}.\nAnswer: {'grass' not in prompt}"


@pytest.fixture(scope="module")
def studied(tmp_path_factory):
    mine = {
        "source": "arguments.csv",
        "columns": {name: name for name in ("id", "premises", "conclusion", "label")},
        "models": ["big", "small"],
        "methods": ["cot", "fol"],
    }
    with ModelServer(reply) as server:
        config = {f"models.{name}": endpoint(server, name) for name in ("big", "small", "sitter")}
        config |= {
            "logic.mine": mine,
            "models.old": {"replies": "old.jsonl"},
            "logic.again": mine | {"models": ["old"], "methods": ["cot"]},
            "logic.aac": {"models": ["big"], "methods": ["fol"], "limit": 2},
            "exam.mock": {"models": ["sitter"], "methods": ["zero_shot"], "limit": 2, "repeats": 2},
        }
        project = Project(tmp_path_factory.mktemp("shown"), config)
        project.write("arguments.csv", ARGUMENTS)
        ids = [line.partition(",")[0] for line in ARGUMENTS.splitlines()[1:]]
        recorded = (json.dumps({"id": each, "reply": "Long ago. Answer: True"}) for each in ids)
        project.write("old.jsonl", "\n".join(recorded))
        project.run()
    return project


def shown(project, *arguments):
    finished = project.call("show", *arguments)
    assert finished.status == 0, finished.err
    return finished.out


def test_a_wrong_label_is_found_and_explained(studied):
    assert studied.rows("select item_id, target, answer from agreed_against_label") == [
        ("rain-2", "True", "False")
    ]
    item, *answers = shown(studied, "rain-2", "--only", "mine").split("\nbig · ")
    assert item.startswith("rain-2, in logic.mine\n  Input\n    If it rains the grass is wet.")
    assert "  Target\n    True\n" in item and "    topic: garden\n" in item
    cot, fol = answers
    assert cot.startswith("cot: wrong\n") and "answer: False" in cot and "So says big." in cot
    assert "  Prompt\n    user\n" in cot and "step by step" in cot
    assert "verdict: undetermined" in fol and "∴  Rain(a)" in fol and "Countermodel" in fol
    assert "So says small." in fol and "The same as for big · cot." in fol
    assert "Tom" not in item + cot + fol


def test_an_id_is_shown_in_each_experiment_and_a_recorded_reply_claims_no_prompt(studied):
    again, _ = shown(studied, "rain-1").split("rain-1, in logic.mine\n")
    assert again.startswith("rain-1, in logic.again\n") and "Long ago." in again
    assert again.count("Prompt") == 1 and "recorded elsewhere" in again
    assert "recorded" not in shown(studied, "rain-1", "--only", "mine")


def test_the_start_of_a_hash_shows_the_located_faults(studied):
    sample_id, kind = studied.rows("select sample_id, kind from logic_faults order by all")[0]
    text = shown(studied, sample_id[:6])
    assert text.startswith(f"{sample_id}, in logic.aac\n")
    assert f": {kind}\n    Found [" in text and text.count("Gold formulas") == 1


def test_an_exam_question_shows_its_points_for_each_repeat(studied):
    item_id, points, worth = studied.rows("""
        select item_id, answers.points, questions.points from exam_answers as answers
        join exam_questions as questions using (experiment, year, subject, question)
    """)[0]
    text = shown(studied, item_id, "--only", "exam")
    assert text.count(f"points: {points} of {worth}") == 2
    assert "\nsitter · zero_shot, repeat 2: " in text and "\n  Question\n" not in text


def test_an_evaluation_without_a_report_still_shows_its_answers(studied, monkeypatch):
    studies = installed_studies()
    monkeypatch.setitem(studies, "logic", replace(studies["logic"], report=None))
    text = shown(studied, "rain-20", "--only", "mine")
    assert "\nsmall · cot: right\n" in text and "So says small." in text


def test_a_reply_can_neither_drive_the_terminal_nor_pass_for_a_heading(studied):
    text = shown(studied, "it's %", "--only", "mine")
    assert r"\x1b[2J\x07\r\x9b\u202e" in text
    assert not set(text) & set("\x1b\x07\r\x9b\u202e")
    assert text.count("\nbig · cot: ") == 1


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["rain"], "3 items match 'rain'"),
        (["rain"], "\n  rain-20  All cats purr."),
        (["%"], "has an id that begins with '%'"),
        (["rain-1", "--only", "exam"], "No item of mock has"),
        (["rain-1", "--only", "mien"], "Did you mean 'mine'?"),
    ],
)
def test_an_unclear_request_gets_a_message(studied, arguments, words):
    finished = studied.call("show", *arguments)
    assert (finished.status, finished.out) == (2, "")
    assert words in finished.err


def test_a_theorem_and_rows_without_the_shared_tables_are_found(tmp_path):
    workspace = FilledWorkspace(tmp_path, {"a": 0})
    assert "proofmill run" in proofmill("-C", tmp_path, "show", "x").err
    workspace.lean(theorems=25)
    workspace.exam(repeats=1)
    workspace.publish()

    theorem = proofmill("-C", tmp_path, "show", "bound_1").out
    assert theorem.startswith("Sequences.lean::bound_1, in lean.analysis\n")
    assert "theorem bound_1 " in theorem and "nlinarith [h2]" in theorem and "[judge: " in theorem
    assert "… and 5 more" in proofmill("-C", tmp_path, "show", "bound").err
    question = proofmill("-C", tmp_path, "show", "2024-civil-3").out
    assert question.count("\n  Question\n") == 1 and question.count("key: 121") == 3


@pytest.mark.parametrize(
    ("tex", "line"),
    [
        (r"So $a_n \le \frac{1}{n+1}$.", "So a_n≤1/(n+1)."),
        (r"$\sqrt{x^{2k}}$ and `rfl`", "√(x^(2k)) and rfl"),
        (r"$\binom{n}{2}$", "(n choose 2)"),
    ],
)
def test_mathematics_keeps_its_structure_as_text(tex, line):
    assert list(lines_of(prose("", tex))) == [line]
