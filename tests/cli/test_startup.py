"""Quick commands are quick because of what they do not load or read."""

import subprocess
import sys

from proofmill.warehouse.store import Store
from tests.support.project import Project

FOR_REAL_WORK = {
    *("aiohttp", "altair", "chardet", "diskcache", "httpx", "jinja2", "lark", "loky", "numpy"),
    *("openai", "pdfplumber", "polars", "prefect", "prompt_toolkit", "scipy", "z3"),
    *("pandas", "pyarrow"),
}


def imported_by(project, *arguments):
    finished = project.spawn(*arguments, env={"PYTHONPROFILEIMPORTTIME": 1})
    assert finished.status == 0, finished.err
    return {line.rpartition("|")[2].strip() for line in finished.err.splitlines()}


def test_help_loads_no_library_but_the_parser(tmp_path):
    imported = imported_by(Project(tmp_path), "--help")
    assert "typer" in imported
    assert not imported & {*FOR_REAL_WORK, "asyncio", "duckdb", "pydantic", "rich"}


def test_a_query_loads_neither_the_config_nor_a_study(tmp_path):
    imported = imported_by(Project(tmp_path), "sql", "from runs")
    assert "duckdb" in imported
    assert not imported & {*FOR_REAL_WORK, "asyncio", "proofmill.config", "proofmill.studies.logic"}


def test_an_unchanged_run_loads_nothing_for_real_work_and_reads_no_old_run(project):
    project.run()
    store = Store(project.root / "warehouse")
    unreadable = store.runs / "20000101-000000-000.json"
    unreadable.write_text("A read would move this aside.")
    # The logic study is loaded whole, since its stages hold their functions.
    others = {"proofmill.studies.exam", "proofmill.studies.lean"}
    assert not imported_by(project, "run") & (FOR_REAL_WORK - {"lark", "z3"} | others)
    assert project.value("select n from logic_accuracy") == 6
    assert unreadable.exists()


def test_the_python_interface_leaves_the_garbage_collector_alone(tmp_path):
    Project(tmp_path).save()
    code = (
        "import gc, sys, proofmill; before = gc.get_threshold(); "
        "proofmill.open(sys.argv[1]).sql('select 1'); assert gc.get_threshold() == before"
    )
    subprocess.run([sys.executable, "-c", code, tmp_path], check=True)
