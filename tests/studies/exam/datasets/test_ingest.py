import json
from functools import partial

import polars as pl
import pytest

from proofmill.errors import UserError
from proofmill.extend.evaluation.dataset import Item, ingest
from proofmill.extend.job import Job
from proofmill.extend.tables import EXAMPLES, INPUTS
from proofmill.reading.sources import SourceFile
from proofmill.studies.exam.datasets.ingest import load as load_exam
from proofmill.studies.exam.datasets.question_table import derive_rule, read_dataset
from proofmill.studies.exam.examples import Index
from proofmill.studies.exam.settings import ExamExperiment
from proofmill.studies.exam.study import mock_exam
from proofmill.studies.exam.tables import QUESTIONS, YEARS
from proofmill.warehouse.manifest import StageId

DEFAULTS = {"test_years": None, "pass_marks": {}}
WHOLE = [("憲法", 50), ("民法", 75), ("刑法", 50)]


def row(text, year, subject="民法", point=2, **more):
    return {"question": text, "answer": 1, "point": point, "type": subject, "year": year, **more}


@pytest.fixture
def load(tmp_path):
    def load(rows, *others, needs_examples=False, limit=None, **settings):
        path = tmp_path / "q.jsonl"
        path.write_text("\n".join(map(json.dumps, rows)))
        files = [SourceFile(path, path.name), *others]
        job = Job(StageId(stage="exam.ingest", experiment="x"), tmp_path, {}, [], files, None)
        read = partial(load_exam, **DEFAULTS | settings, mock=False, needs_examples=needs_examples)
        found = ingest(job, load=read, limit=limit, seed=0, by=(), items=None)
        tables = {
            table: rows.to_dicts() if isinstance(rows, pl.DataFrame) else list(rows)
            for table, rows in found.items()
        }
        return tables, [str(problem) for problem in job.problems]

    return load


def ids(rows):
    return [each["item_id"] for each in rows]


def test_a_spreadsheet_is_read_and_a_bad_row_shifts_no_number(tmp_path):
    path = tmp_path / "q.csv"
    lines = [
        "問題;正解;配点;科目;年度",
        "甲;2,1,2;３;憲法;令和６年",
        "乙;ア;2;kenpo;R6",
        "２個選べ;25.0;3.0;Constitution;2024",
        "丁;1;2;商法;2024",
    ]
    path.write_bytes("\r\n".join(lines).encode("cp932"))
    questions, problems = read_dataset(SourceFile(path, "q.csv", encoding="cp932"))
    assert [(q.year, q.question, q.answer, q.rule.any_order) for q in questions] == [
        (2024, 1, "212", False),
        (2024, 3, "25", True),
    ]
    assert [(each.place, each.message.split(".")[0]) for each in problems] == [
        ("line 3", "'answer' is 'ア'"),
        ("line 5", "'type' is '商法'"),
    ]


@pytest.mark.parametrize(
    ("text", "slots", "any_order"),
    [
        ("二つ選びなさい", 2, True),
        ("２つを選べ", 2, True),
        ("３個選べ（順不同）", 3, True),
        ("２個選んだ甲について", 3, False),
        ("順不同", 1, False),
        ("誤っているものを２個、選べ。", 2, True),
        ("適切なものを「二つ」だけ\n選択しなさい。", 2, True),
        ("正しいものをふたつ挙げよ。", 2, True),
        ("正しいものが２つある。どれか。", 2, True),
        ("正しいものを選びなさい。（２個）", 2, True),
        ("正しいものを３つ，選びなさい。", 3, True),
        ("番号を答えよ（順序は問わない）。", 2, True),
        ("Choose two of the statements.", 2, True),
        ("ア，イについて，正しい場合には１を，誤っている場合には２を選びなさい。", 2, False),
        ("ア，イについて，２つの選択肢から選びなさい。", 2, False),
        ("空欄は２個。選ぶ語は下にある。", 2, False),
        ("１２個選んだ甲について", 2, False),
    ],
)
def test_the_wording_tells_whether_order_counts(text, slots, any_order):
    assert derive_rule(text, slots, 3).any_order == any_order


def test_a_question_may_be_a_list_of_lines_in_one_cell(tmp_path):
    path = tmp_path / "q.tsv"
    path.write_text("question\tanswer\tpoint\ttype\tyear\n['甲か。', '１．乙']\t1\t2\t民法\t2024\n")
    [question], problems = read_dataset(SourceFile(path, "q.tsv"))
    assert (question.text, problems) == ("甲か。\n１．乙", [])


def test_slots_follow_the_numbers_of_a_table_sorted_otherwise(load):
    tables, _ = load([row("乙", 2024, number=2), row("甲", 2024, number=1, answer=212)])
    assert {q["question"]: q["slots"] for q in tables[QUESTIONS]} == {1: [1, 2, 3], 2: [4]}


def test_a_table_without_rows_is_named(load, tmp_path):
    path = tmp_path / "empty.csv"
    path.write_text("question,answer,point,type,year\n")
    _, problems = load([row("甲", 2024)], SourceFile(path, path.name))
    assert problems == ["empty.csv: has no rows. Fill it in."]


def test_years_are_split_and_a_question_set_again_is_no_example(load):
    rows = [row("甲は，〇か。", 2022), row("乙", 2022), row("丙", 2025)]
    rows.append(row("甲は、○か。（解答欄は、［No.４］）", 2024, number=7))
    tables, problems = load(rows, test_years=[2024])
    assert [each["split"] for each in tables[QUESTIONS]] == ["train", "train", "test"]
    assert (ids(tables[INPUTS]), ids(tables[EXAMPLES])) == (["2024-civil-7"], ["2022-civil-2"])
    assert "2025 are not used" in problems[0]
    assert "same as test question 2024-civil-7" in problems[1]


def test_what_cannot_be_sat_is_refused(load):
    with pytest.raises(UserError, match="no question of 2023, only of 2024"):
        load([row("甲", 2024)], test_years=[2023])
    with pytest.raises(UserError, match="need questions from before 2024"):
        load([row("甲", 2024)], needs_examples=True)


def test_pdfs_win_over_a_table(load):
    pdfs = [file for file in mock_exam() if file.name.endswith(".pdf")]
    tables, problems = load([row("甲", 2001), row("乙", 2001)], *pdfs)
    assert {each["file"][-4:] for each in tables[QUESTIONS]} == {".pdf"}
    assert problems == ["q.jsonl, 2001 civil: is in the PDFs too, so these rows are not used."]


def test_a_voided_question_is_no_example(load):
    tables, _ = load([row("甲", 2024)], *mock_exam())
    training = [each for each in tables[QUESTIONS] if each["split"] == "train"]
    sound = [each["text"] for each in training if not each["voided"]]
    assert len(sound) < len(training)
    assert [each["input"] for each in tables[EXAMPLES]] == sound


def test_a_limit_only_grows_and_leaves_training_whole(load):
    rows = [row(f"問{year}の{n}", year) for year in (2023, 2024) for n in range(20)]
    (few, _), (more, _) = load(rows, limit=3), load(rows, limit=6)
    assert set(ids(few[INPUTS])) < set(ids(more[INPUTS]))
    assert (len(few[INPUTS]), len(few[EXAMPLES]), len(few[QUESTIONS])) == (3, 20, 23)


@pytest.mark.parametrize(
    ("year", "papers", "settings", "mark"),
    [
        (2024, WHOLE, {}, 93),
        (2024, WHOLE, {"limit": 3}, 93),
        (2024, WHOLE, {"limit": 2}, None),
        (2024, WHOLE[:2], {"pass_marks": {2024: 95}}, None),
        (2023, [*WHOLE[:2], ("刑法", 46)], {}, None),
        (2027, WHOLE, {}, None),
        (2027, WHOLE, {"pass_marks": {2027: 95}}, 95),
    ],
)
def test_only_a_whole_exam_of_a_known_year_has_a_pass_mark(load, year, papers, settings, mark):
    tables, _ = load([row("甲", year, *paper) for paper in papers], **settings)
    [found] = tables[YEARS]
    assert (found["pass_mark"], found["why_no_mark"] is None) == (mark, mark is not None)


def test_years_in_the_config_take_any_spelling():
    settings = ExamExperiment(models="a", test_years=["R6", 2024, "H30"], pass_marks={"R9": 95})
    assert (settings.test_years, settings.pass_marks) == ([2024, 2018], {2027: 95})


def test_the_shortlist_ranks_by_rare_shared_wording():
    texts = [
        "抵当権に関する次の記述",
        "正当防衛に関する次の記述",
        "表現の自由に関する次の記述",
        "1",
    ]
    index = Index([Item(str(n), text, "1") for n, text in enumerate(texts)])
    assert [each.input for each in index.nearest("正当防衛の成否と抵当", 2)] == texts[1::-1]
