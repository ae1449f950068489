import asyncio
import json
from types import SimpleNamespace

import pytest

from proofmill.errors import UserError
from proofmill.extend import Item
from proofmill.extend.job import Job
from proofmill.extend.training_set import TRAINING_SET
from proofmill.llm.prompts import Prompt, Prompts
from proofmill.reading.sources import SourceFile, find_sources
from proofmill.studies.exam.methods import ask_once
from proofmill.studies.exam.study import STUDY, mock_exam
from proofmill.studies.exam.training.sets import training_set
from proofmill.warehouse.manifest import StageId

PROMPTS = Prompts({path.stem: path.read_text("utf-8") for path in STUDY.prompts.glob("*.txt")})
EACH = (
    "次のアからイまでの各記述について、正しい場合には１を、誤っている場合には２を選びなさい。"
    "\nア．甲は走る。\nイ．乙は歩く。"
)


def row(text, year=2020, answer="3", **more):
    return {"question": text, "answer": answer, "point": 2, "type": "民法", "year": year, **more}


@pytest.fixture
def build(tmp_path):
    def build(rows=(), format="original", *, files=None, test_years=(2024,), mock=False):
        path = tmp_path / "q.jsonl"
        path.write_text("\n".join(map(json.dumps, rows)))
        files = files or [SourceFile(path, path.name)]
        job = Job(StageId(stage="exam.training", experiment="x"), tmp_path, {}, [], files, PROMPTS)
        tables = training_set(job, format=format, test_years=test_years, mock=mock)
        examples = {
            each["item_id"]: tuple(turn["content"] for turn in json.loads(each["messages"]))
            for each in tables[TRAINING_SET]
        }
        return examples, job.problems

    return build


def test_original_is_what_zero_shot_sends(build):
    async def echo(prompt, **_):
        return SimpleNamespace(text=prompt)

    parts = {"format": Prompt("exam_format", PROMPTS.texts["exam_format"])}
    prompt = Prompt("exam_zero_shot", PROMPTS.texts["exam_zero_shot"], parts)
    sent = asyncio.run(ask_once(Item("1", EACH), echo, prompt=prompt)).text
    examples, _ = build([row(EACH, answer="21")])
    assert list(examples.values()) == [(sent, "21")]


@pytest.mark.parametrize("test_years", [[2024], [2025, 2024]])
def test_only_sound_earlier_questions_are_used_and_the_rest_is_reported(build, test_years):
    rows = [
        row("残る問い"),
        row("取り消された問い", answer="", note="全員正解"),
        row("また出た問い"),
        row("壊れた問い", answer="ア"),
        row("また出た問い", 2024),
        row("後の問い", 2025),
    ]
    examples, problems = build(rows, test_years=test_years)
    ((prompt, _),) = examples.values()
    assert "残る問い" in prompt
    assert [problem.place for problem in problems if not problem.warning] == ["line 2", "line 4"]


def test_a_source_with_no_earlier_year_is_refused(build):
    with pytest.raises(UserError, match="from before 2020"):
        build([row("問い")], test_years=None)


def test_decomposed_has_a_statement_each_and_counts_the_gaps(build):
    rows = [row(EACH, answer="21"), row("空欄を埋めよ。")]
    whole = next(iter(build(rows)[0]))
    examples, (problem,) = build(rows, "decomposed")
    assert {name: answer for name, (_, answer) in examples.items()} == {
        f"{whole}#ア": "2",
        f"{whole}#イ": "1",
    }
    prompt, _ = examples[f"{whole}#ア"]
    assert "甲は走る" in prompt
    assert "乙は歩く" not in prompt
    assert problem.warning
    assert "2 statements from 2 questions. It leaves out 1 question entirely" in problem.message


@pytest.mark.parametrize(
    ("role", "shown"), [("retriever", 8), ("verifier", 3), ("extractor", 0), ("reasoner", 0)]
)
def test_a_role_is_never_shown_the_key_that_it_must_give(build, role, shown):
    others = [row(f"売買の問い{name}") for name in "甲乙丙丁戊己庚辛壬"]
    rows = [row("賃貸借の問い", 2019, "7"), row("賃貸借の問い", 2021, "7"), *others]
    examples, _ = build(rows, role)
    prompt, answer = next(iter(examples.values()))
    assert examples.keys() == build(rows)[0].keys()
    assert prompt.splitlines()[0] == PROMPTS.texts[f"exam_{role}"].splitlines()[0]
    assert (prompt.count("賃貸借"), prompt.count("正解：3"), answer) == (1, shown, "7")
    assert "正解：7" not in prompt


def test_candidates_that_do_not_fit_are_left_out_whole(build):
    examples, _ = build([row(name * 1500) for name in "甲乙丙丁"], "retriever")
    assert {prompt.count("正解：") for prompt, _ in examples.values()} == {1}


def test_the_mock_exam_trains_with_a_warning(build):
    examples, problems = build(format="decomposed", files=mock_exam(), test_years=None, mock=True)
    assert {answer for _, answer in examples.values()} == {"1", "2"}
    assert "mock exam" in problems[0].message


def test_the_real_exam_of_2024_has_383_earlier_questions(build, reference_data):
    sources = ["exam/questions-2019-2023.jsonl", "exam/2024"]
    examples, _ = build(files=find_sources(sources, reference_data, (".pdf", ".jsonl")))
    assert len(examples) == 383
