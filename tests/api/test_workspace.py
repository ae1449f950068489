import asyncio
import signal
import subprocess
import sys
import threading
from datetime import datetime

import polars as pl
import pytest

import proofmill
from tests.support.model_server import HANG
from tests.support.project import Project


@pytest.fixture
def empty(tmp_path):
    Project(tmp_path, {"logic.aac": {"models": ["absent"]}}).save()
    return proofmill.open(tmp_path)


def test_importing_loads_no_library():
    code = "import sys, proofmill; print({'polars', 'pydantic', 'duckdb'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_bad_input_raises_the_one_error(empty, tmp_path):
    with pytest.raises(proofmill.UserError, match=r"no proofmill\.toml"):
        proofmill.open(tmp_path / "elsewhere")
    with pytest.raises(proofmill.UserError, match=r"line 2: .*unknown model 'absent'"):
        empty.run()
    with pytest.raises(proofmill.UserError, match="no table 'logic_answers' yet"):
        empty.sql("from logic_answers")


def test_a_frame_keeps_types_doubled_names_and_parameters_as_text(empty):
    frame = empty.sql("select ? as a, sum(2) as a, null::double as b, [1] as c;", ["'; drop"])
    assert frame.to_dicts() == [{"a": "'; drop", "a_1": 2, "b": None, "c": [1]}]
    assert frame.dtypes == [pl.String, pl.Int64, pl.Float64, pl.List(pl.Int64)]
    assert empty.sql("select status, started_at from runs").dtypes == [pl.String, pl.Datetime]


def test_every_type_of_our_tables_converts_to_pandas(empty):
    values = "'a', 1, 0.5::double, true, timestamp '2026-01-02', ['a'], [1]"
    query = f"from (values ({values}), ({', '.join(['null'] * 7)}))"
    frame = empty.sql(query).to_pandas()
    assert frame.iloc[0].tolist() == [
        "a",
        1,
        0.5,
        True,
        datetime.fromisoformat("2026-01-02"),
        ["a"],
        [1],
    ]
    assert frame.iloc[1].isna().all()
    assert empty.sql(f"{query} limit 0").to_pandas().shape == (0, 7)


@pytest.mark.slow
def test_a_run_in_an_event_loop_is_interrupted_and_then_goes_on(project, server, capsys):
    project.config["models.a"]["concurrency"] = 1
    project.save()
    workspace = proofmill.open(project.root)

    def interrupt_at_the_fourth(body):
        if len(server.requests) != 4:
            return "True"
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        return HANG

    async def notebook():
        plan = workspace.plan("aac")
        assert (plan.requests, plan.unpriced, plan.errors) == (6, ["a"], [])
        assert plan.stale["logic.generate aac/a/naive"] == "no earlier result"
        with pytest.raises(KeyboardInterrupt):
            workspace.run()
        return workspace.run(["logic"])

    server.script = interrupt_at_the_fourth
    loop = asyncio.new_event_loop()  # As in Jupyter, Ctrl-C raises in the cell's own code.
    run = loop.run_until_complete(notebook())
    loop.close()

    assert (run.ok, run.requests_sent, run.cache_hits, run.errors) == (True, 3, 3, [])
    statuses = workspace.sql("select status from runs order by run_id")["status"]
    assert statuses.to_list() == ["interrupted", "complete"]
    assert workspace.sql("select n from logic_accuracy where model = ?", ["a"]).item() == 6
    assert "6/6 done" in capsys.readouterr().err
