"""What a run publishes when only some of it goes well."""

import pytest

from proofmill import running
from proofmill.toolchain.prefect_server import prefect_server
from tests.support.model_server import failure
from tests.support.project import Project, endpoint, proofmill

pytestmark = pytest.mark.slow

OWN = "text,label\nAll owls fly. So all owls fly.,true\nSome owls fly. So all owls fly.,false\n"


def test_a_stopped_model_gets_one_message_and_the_others_go_on(project, server, monkeypatch):
    key = "sk-0123456789abcdefghijklmnop"
    monkeypatch.setenv("BAD_KEY", key)
    refusal = failure(401, {"error": {"message": f"Incorrect API key {key}"}})
    server.script = lambda body: refusal if body["model"] == "locked" else "True"
    project.config["models.b"] = endpoint(server, "locked", api_key_env="BAD_KEY", concurrency=1)
    project.config["logic.aac"] |= {"models": ["b", "a"], "methods": ["naive", "cot"]}

    finished = project.run(status=1)

    assert finished.err.count("was stopped") == 1
    assert [body["model"] for body in server.requests].count("locked") == 1
    assert set(server.paths) == {"/v1/chat/completions"}
    assert project.rows("select distinct model, n, errors from logic_accuracy order by all") == [
        ("a", 6, 0),
        ("b", 0, 6),
    ]
    assert key not in finished.err + str(project.sql("from llm_calls"))
    files = [path for path in project.root.rglob("*") if path.is_file()]
    assert not [path for path in files if key.encode() in path.read_bytes()]


def test_only_keeps_other_experiments_and_a_removed_cell_stays_in_history(project):
    project.write("own.csv", OWN)
    project.config["logic.own"] = {"source": "own.csv", "models": "a", "methods": ["naive", "cot"]}
    project.run()
    project.config["logic.aac"]["limit"] = 2
    project.config["logic.own"] |= {"methods": ["naive"], "repeats": 5}

    finished = project.run("--only", "aac")

    assert "own" not in finished.out
    query = "select experiment, method, n from logic_accuracy"
    assert project.rows(query) == [("aac", "naive", 2), ("own", "naive", 2)]
    assert project.value("select count(*) from history.logic_answers where method = 'cot'") == 2
    assert "Did you mean 'aac'?" in project.run("--only", "aca", status=2).err


def test_a_bad_row_is_named_every_night_and_the_rest_is_run(project):
    project.write("own.csv", OWN + "Owls fly. So owls swim.,perhaps\n")
    project.config["logic.aac"]["source"] = "own.csv"

    for _ in range(2):
        assert "own.csv, line 4" in project.run(status=2).err
    assert project.value("select n from logic_accuracy") == 2
    assert project.rows("select file, place from input_problems") == [("own.csv", "line 4")]


@pytest.mark.parametrize("spoil", [lambda path: path.unlink(), lambda path: path.write_text("?")])
def test_a_spoilt_source_keeps_its_last_tables_and_stops_nothing_else(project, spoil):
    source = project.write("own.csv", OWN)
    project.config["logic.own"] = {"source": "own.csv", "models": "a", "methods": "naive"}
    project.run()
    spoil(source)
    project.config["logic.aac"]["limit"] = 8

    finished = project.run(status=2)

    assert finished.err.count("error: ") == 1
    assert "own.csv" in finished.err
    assert "Traceback" not in finished.err
    assert "own" not in finished.out
    assert project.rows("select experiment, n from logic_accuracy") == [("aac", 8), ("own", 2)]


def test_a_source_edited_after_it_was_hashed_is_not_stored_under_that_hash(project, monkeypatch):
    source = project.write("own.csv", OWN)
    project.config["logic.aac"]["source"] = "own.csv"

    def edit_then_start(reporter, meanwhile):
        source.write_text(OWN.rpartition("Some")[0])
        return prefect_server(reporter, meanwhile)

    with monkeypatch.context() as patch:
        patch.setattr(running, "prefect_server", edit_then_start)
        assert "own.csv: it changed while" in project.run(status=2).err
    source.write_text(OWN)
    project.run()
    assert project.value("select n from logic_accuracy") == 2


def test_the_starter_runs_on_the_real_local_model_with_a_private_prefect_server(tmp_path):
    assert proofmill("init", tmp_path).status == 0
    config = tmp_path / "proofmill.toml"
    config.write_text(config.read_text().replace("limit = 8", "limit = 2").replace("= 160", "= 8"))
    starter = Project(tmp_path)
    starter.save = lambda: None

    finished = starter.spawn("run", "--only", "logic", env={"PREFECT_API_URL": None})

    assert finished.status == 0, finished.err
    assert "Traceback" not in finished.err
    assert "schema_variant_accuracy" in finished.out
    answered = "select count(*) from llm_calls where input_tokens > 50 and output_tokens > 0"
    assert starter.value(answered) == 6
