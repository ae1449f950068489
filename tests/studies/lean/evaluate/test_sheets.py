from pathlib import Path

import pytest

from proofmill.errors import UserError
from proofmill.reading.sources import SourceFile
from proofmill.studies.lean.evaluate.label_ids import point_id, step_id
from proofmill.studies.lean.evaluate.labels import Labeller
from proofmill.studies.lean.evaluate.sheets import read_sheet
from proofmill.studies.lean.proofs import Step

STEPS = "id,correct,misinformation,insufficient,unnecessary,irrelevant,untranslated\n"
KNOWN = {"step-a", "step-b", "point-a", "point-b", "point-c"}


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        path = tmp_path / "s.csv"
        path.write_text(text, encoding=encoding, errors="replace")
        labels, unmarked, problems = read_sheet(SourceFile(path, "s.csv"), KNOWN)
        return labels, unmarked, list(map(str, problems))

    return read


@pytest.mark.parametrize("tick", ["x", " X ", "ｘ", "1", "１", "○", "〇", "TRUE"])
def test_ticks(read, tick):
    text = f"{STEPS}STEP-A,0,{tick},,,,{tick}\nstep-b,,,,,,\n"
    assert read(text) == ({"step-a": ["misinformation", "untranslated"]}, 1, [])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp932", "utf-16"])
def test_marks_survive_lost_text(read, encoding):
    proof = "∀ ε > 0, ∃ n₀ : ℕ, |aₙ − α| ≤ ε → ⊢"
    rows = (f"{mark};{proof};point-{key}\n" for mark, key in zip("○△×", "abc", strict=True))
    labels, _, problems = read("Mark;proof;ID\n" + "".join(rows), encoding)
    assert list(labels.values()) == [["met"], ["partly"], ["missed"]]
    assert [f"is read as {encoding}" in each for each in problems] == [True] * (
        encoding != "utf-8-sig"
    )


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("step-b,x,,x,,,", "both correct and insufficient"),
        ("step-c,x,,,,,", "no step in this workspace has the id 'step-c'"),
        ("point-a,x,,,,,", "no step in this workspace"),
        ("step-b,×,,,,,", "has '×' under correct"),
        ("step-b,?,,,,,", "save the sheet as CSV UTF-8"),
    ],
)
def test_a_bad_row_is_named_and_the_rest_is_read(read, row, message):
    labels, _, [problem] = read(f"{STEPS}step-a,x,,,,,\n{row}\n")
    assert labels == {"step-a": ["correct"]}
    assert problem.startswith("s.csv, line 3: ")
    assert message in problem


def test_rows_that_disagree_give_no_label(read):
    labels, _, [problem] = read("id,mark\npoint-a,met\npoint-a,missed\npoint-b,○\npoint-b,met\n")
    assert labels == {"point-b": ["met"]}
    assert "line 3: has the id of line 2" in problem


def test_later_imports_win_and_earlier_ones_stay(tmp_path):
    ann, sheet = Labeller(tmp_path, "Ann"), Path("s.csv")
    assert ann.add({"point-a": ["met"], "point-b": ["met"]}, sheet) == 2
    assert ann.add({"point-a": ["missed"]}, sheet) == 1
    assert ann.add({"point-a": ["missed"]}, sheet) == 0
    assert ann.labels() == {"point-a": ["missed"], "point-b": ["met"]}
    assert Labeller(tmp_path, "human").labels() == {}
    assert len(list((tmp_path / "labels").iterdir())) == 2


@pytest.mark.parametrize(("text", "message"), [('{"format": 2}', "Upgrade"), ('{"fo', "damaged")])
def test_an_unreadable_import_is_never_skipped(tmp_path, text, message):
    (tmp_path / "labels").mkdir()
    (tmp_path / "labels/000001-a.json").write_text(text)
    with pytest.raises(UserError, match=message):
        Labeller(tmp_path, "human").labels()


@pytest.mark.parametrize("name", ["Judge", "mechanical", " "])
def test_a_person_needs_a_name_of_their_own(tmp_path, name):
    with pytest.raises(UserError, match="--labeller"):
        Labeller(tmp_path, name)


def test_ids_never_change():
    step = Step(step=1, parent_step=None, tactic="a", kind="a", goals_before="⊢", goals_after="c")
    assert step_id("t", step, 0, "e") == "step-086fa57a3dfe5121"
    assert point_id("t", "p", "s", "q") == "point-6f2f681f3c035a0b"
