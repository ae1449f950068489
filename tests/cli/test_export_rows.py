import csv
import json

import duckdb
import pytest

from tests.support.project import Project


@pytest.fixture
def here(tmp_path):
    return Project(tmp_path / "it's 論理")


def exported(project, query, name):
    finished = project.call("export", query, "--output", name)
    assert finished.status == 0, finished.err
    return project.root / name


def test_csv_is_saved_as_excel_saves_it(here):
    file = exported(here, "select '憲法' as 科目, -1.25 as n, E'a\\nb' as t, null as z", "a.CSV")
    assert file.read_bytes() == '\ufeff科目,n,t,z\r\n憲法,-1.25,"a\nb",\r\n'.encode()


def test_text_that_excel_would_run_or_change_is_marked(here):
    marked = ["=1+1", " @A1", "＋1", "012", "12e5", "1234567890123456", "1-2", "3/4"]
    plain = ["12", "0", "3fa9e1", "20261225-135956-065", "a=b"]
    file = exported(here, f'select unnest({marked + plain}) as "=name"', "a.csv")

    with file.open(encoding="utf-8-sig", newline="") as lines:
        cells = [cell for (cell,) in csv.reader(lines)]
    assert cells == [f"'{text}" for text in ("=name", *marked)] + plain


def test_jsonl_and_parquet_keep_values_exactly(here):
    query = "select '012;' as a, 1 / 3 as a, ['=憲'] as list; -- a comment"
    jsonl, parquet = exported(here, query, "a.jsonl"), exported(here, query, "new/a.parquet")

    assert json.loads(jsonl.read_bytes()) == {"a": "012;", "a_1": 1 / 3, "list": ["=憲"]}
    assert duckdb.read_parquet(str(parquet)).fetchall() == [("012;", 1 / 3, ["=憲"])]


def test_latex_is_escaped_and_aligned(here):
    query = r"select '[1] \input{x} & 5% $^~#' as a_b, 2 / 3 as share"
    assert exported(here, query, "a.tex").read_text().splitlines()[1:] == [
        r"\begin{tabular}{lr}",
        r"\toprule",
        r"a\_b & share \\",
        r"\midrule",
        r"{[}1] \textbackslash{}input\{x\} \& 5\% \$\textasciicircum{}\textasciitilde{}\#"
        r" & 0.667 \\",
        r"\bottomrule",
        r"\end{tabular}",
    ]


def test_a_table_is_named_as_in_sql_and_the_option_wins_over_the_suffix(here):
    assert here.call("export", "History.runs").out.startswith("\ufeffrun_id,")
    here.call("export", "runs", "--output", "a.csv", "--format", "markdown")
    assert (here.root / "a.csv").read_text().startswith("| run_id |")


@pytest.mark.parametrize(
    ("what", "name", "message"),
    [
        ("run", "a.csv", "Did you mean 'runs'?"),
        ("runs", "a.xlsx", "give --format"),
        ("runs", "a.png", "export figures"),
        ("figures", "a.png", "Give --output a folder"),
        ("figures", "pictures", "no figures yet"),
        ("-- nothing\n", "a.csv", "gives no rows"),
        ("select if(range < 9000, 1, error('late')) from range(9001)", "a.parquet", "late"),
    ],
)
def test_a_failed_export_keeps_the_old_file(here, what, name, message):
    old = here.write(f"out/{name}", "kept")
    finished = here.call("export", "--output", old, "--", what)

    assert (finished.status, old.read_text(), list(old.parent.iterdir())) == (2, "kept", [old])
    assert message in finished.err
