import re
import shutil
import subprocess

import pytest

from proofmill.paper.layout import floats
from proofmill.paper.tables import Column, Line, PaperTable, number
from proofmill.plugins import registered
from proofmill.warehouse.manifest import Stale
from proofmill.warehouse.query import Snapshot
from tests.support import made_up_results as made_up
from tests.support.filled_workspace import FilledWorkspace
from tests.support.project import Project, proofmill

NAMES = [name for name in registered("exports") if name != "pairs"]
MARKUP = "[*a_b & 5% #1 \\input{x} ~^$ -- \x1b\n α₁"
LONG = [f"organisation/Reasoning-Model-{size}B-Instruct-2507@high" for size in range(10, 20)]
MODELS = ["a", LONG[0], MARKUP, *LONG[1:]]
JAPANESE = "東京の推論モデル"


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    """Twelve models on logic, three on the other studies, and a second experiment that is stale."""
    filled = FilledWorkspace(tmp_path_factory.mktemp("paper"), dict.fromkeys(MODELS, 0))
    samples = [each for each in made_up.logic_samples(2) if "gcontrap" in each["scheme_id"]]
    for experiment, models in {"aac": MODELS, "論理 #2": ["a"]}.items():
        filled.put(("logic.ingest", experiment), {"logic_samples": samples})
        for model in models:
            for method in ("cot", "jsonfol"):
                failing = 3 * (model == MARKUP and method == "cot")
                answers = made_up.logic_cell(filled.root, samples, model, method, 0, failing)
                tables = {"logic_answers": answers["logic_answers"]}
                filled.put(("logic.check", experiment, model, method), tables)
    filled.lean(theorems=3)
    filled.exam(repeats=2)
    old = Stale(tables=["logic_accuracy"], experiment="論理 #2", run_id="old", reason="it failed")
    read = [table for name in NAMES for table in registered("exports")[name].load().reads]
    filled.publish(stale=[old], only=[*read, "step_labels", "key_point_marks"])
    return filled


def export(workspace, *arguments):
    finished = proofmill("-C", workspace.root, "export", *arguments)
    assert finished.status == 0, finished.err
    return finished.out


@pytest.fixture(scope="module")
def tables(workspace):
    return {name: export(workspace, name) for name in NAMES}


def figures(text, start):
    """The numbers of the first line that begins so."""
    line = next(each for each in text.splitlines() if each.startswith(start))
    return [float(each) for each in re.findall(r"\d+\.?\d*", line)]


@pytest.mark.parametrize(
    ("name", "start", "query"),
    [
        (
            "logic-accuracy",
            "a & cot",
            "select n, overall_accuracy, ci_low, ci_high from logic_accuracy where method = 'cot'",
        ),
        (
            "logic-success",
            "a & jsonfol",
            "select n, columns('^success|^conditional') from logic_accuracy where method != 'cot'",
        ),
        (
            "logic-terms",
            " & jsonfol",
            "select n * success_rate, columns('^conditional') from term_count_accuracy "
            "where method = 'jsonfol' and term_group = 'two_term'",
        ),
    ],
)
def test_the_figures_are_those_of_sql(workspace, tables, name, start, query):
    [row] = Snapshot(workspace.store).query(f"{query} and model = 'a' and experiment != 'aac'").rows
    second = tables[name].rpartition(r"\caption")[2]
    assert figures(second, start)[: len(row)] == pytest.approx(row, abs=0.00051)


def test_the_exam_has_its_points_and_its_pass_mark(workspace, tables):
    own = "where model = 'a' and method = 'few_shot'"
    query = Snapshot(workspace.store).query
    [total] = query(f"select points_avg, points_min, points_max from exam_results {own}").rows
    subjects = dict(query(f"select subject, points_avg from subject_points {own}").rows)
    expected = [*total, *(subjects[each] for each in ("constitution", "civil", "criminal"))]
    under_a = tables["exam-results"].partition("{a}")[2]
    assert figures(under_a, r"\quad few\_shot &")[4:] == expected
    assert "Passing takes 93 points" in tables["exam-results"]
    assert figures(tables["exam-questions"], "2024") == [2024, 20, 37, 20, 77, 175]


def test_each_experiment_has_a_label_and_what_is_partial_or_stale_is_marked(tables):
    first, second = tables["logic-accuracy"].split(r"\end{table*}")
    assert r"\label{tab:logic-accuracy:aac}" in first and r"\begin{table}" in second
    assert first.count(r"cot$^\dagger$") == 1 and "dagger" not in second
    assert tables["logic-terms"].count(r"cot$^\dagger$") == 1
    assert "from run old" in second and "from run" not in first


def test_ties_after_rounding_are_bold_and_a_partial_line_is_not():
    scores = {"a": 0.8125, "b": 0.8134, "c": 0.7, "partial": 1}
    lines = [Line([n], [number(x, 3)] * 2, partial=n == "partial") for n, x in scores.items()]
    table = PaperTable("", [""], [Column("right", max), Column("wrong", min)], lines)
    [text] = floats(table, "tab")
    assert re.findall(r"textbf\{(.*?)\}", text) == ["0.813", "0.813", "0.700"]


def test_a_long_table_goes_on_in_further_floats_and_loses_no_line():
    lines = [Line([f"model{at // 3}", "cot"], [number(1000 + at)]) for at in range(99)]
    parts = floats(PaperTable("Long.", ["Model", "Method"], [Column("n")], lines), "tab")
    assert [re.search(r"label\{(.*)\}", each)[1] for each in parts] == ["tab", "tab:2", "tab:3"]
    assert re.findall(r"1,0(\d\d)", "".join(parts)) == [f"{at:02}" for at in range(99)]


def test_display_names_show_without_a_run(workspace):
    config = workspace.root / "proofmill.toml"
    config.write_text(
        '[models.a]\nmodel = "m"\n[logic.aac]\nmodels = ["a"]\nmethods = ["cot"]\n'
        f'[display_names]\na = "{JAPANESE}"\ncot = "CoT"\naac = "AAC"',
        encoding="utf-8",
    )
    text = export(workspace, "logic-accuracy")
    config.write_text("")
    assert f"{JAPANESE} & CoT &" in text and "accuracy on AAC:" in text


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["logic-acuracy"], "The LaTeX tables are exam-example, "),
        (["exam-results"], "Run an [exam.NAME] experiment first"),
        (["exam-results", "--output", "a.csv"], "For csv, export the table exam_results"),
    ],
)
def test_a_table_that_cannot_be_written_gets_advice(tmp_path, arguments, message):
    finished = Project(tmp_path).call("export", *arguments)
    assert finished.status == 2 and message in finished.err


@pytest.mark.slow
@pytest.mark.parametrize(("engine", "japanese"), [("pdflatex", False), ("lualatex", True)])
def test_all_tables_fit_a_two_column_page(tables, tmp_path, engine, japanese):
    if not all(map(shutil.which, (engine, "kpsewhich"))):
        pytest.skip(f"needs {engine}")
    packages = ["booktabs", *["luatexja"] * japanese]
    if subprocess.run(["kpsewhich", *(f"{each}.sty" for each in packages)]).returncode:
        pytest.skip(f"needs {packages}")
    body = "\n".join(tables.values())
    body = body.replace("organisation", "東京の推論型") if japanese else body.replace("論理", "")
    (tmp_path / "paper.tex").write_text(
        rf"\documentclass[twocolumn]{{article}}\usepackage{{{','.join(packages)}}}"
        f"\\begin{{document}}Text.\n{body}\\end{{document}}\n",
        encoding="utf-8",
    )
    command = [engine, "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
    finished = subprocess.run(command, cwd=tmp_path, capture_output=True)
    log = (tmp_path / "paper.log").read_text(errors="replace")
    assert finished.returncode == 0, log[-2000:]
    assert not re.findall(r"Overfull.*|Float too large.*|Missing character.*", log)
