"""What a run publishes when only some of it goes well."""

import re

import pytest

from proofmill import running
from proofmill.toolchain.prefect_server import prefect_server
from tests.support.model_server import completion, failure, prompt_of
from tests.support.project import Project, endpoint, proofmill

pytestmark = [pytest.mark.slow, pytest.mark.whole_run]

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


def test_the_schema_table_is_printed_only_when_a_cell_can_fill_it(project):
    assert "schema_variant_accuracy" not in project.run().out
    project.config["logic.aac"]["limit"] = 64
    assert "schema_variant_accuracy" in project.run().out


def test_every_run_warns_of_cells_whose_replies_mostly_cannot_be_read(project, server):
    def script(body):
        if body["model"] == "rambling":
            return completion("Let me\nthink \x1b[2J" + " and think" * 50, "length")
        if "見直した解答" in prompt_of(body):
            return "I would rather not look again."
        return "True" if prompt_of(body).isascii() else "1"

    server.script = script
    project.config["models.b"] = endpoint(server, "rambling")
    project.config["logic.aac"] |= {"models": ["a", "b"], "methods": ["naive", "jsonfol"]}
    # These four questions have an answer of one digit.
    exam = {"models": ["a"], "methods": ["zero_shot+verify"], "limit": 4, "seed": 92}
    project.config["exam.mock"] = exam

    first, again = project.run(), project.run()

    assert "Up to date" in again.err
    for finished in (first, again):
        warned = dict(re.findall(r"warning: (\S+): (.*\n.*)", finished.err))
        assert finished.err.count("warning:") == 4
        assert set(warned) == {
            *("aac/a/jsonfol", "aac/b/jsonfol", "aac/b/naive", "mock/a/zero_shot+verify")
        }
        assert "6 of 6 replies cannot be read (6 unparsed)" in warned["aac/a/jsonfol"]
        assert warned["aac/a/jsonfol"].endswith("One of them: True")
        assert "max_tokens" in warned["aac/b/naive"]
        assert "Let me think \\x1b[2J and" in warned["aac/b/naive"]
        assert "4 of 4 reviews" in warned["mock/a/zero_shot+verify"]
        assert "scores mean nothing" not in finished.err
    assert "aac/" not in project.run("--only", "exam").err


def test_the_starter_runs_on_the_real_local_model_with_a_private_prefect_server(tmp_path):
    assert proofmill("init", tmp_path).status == 0
    config = tmp_path / "proofmill.toml"
    shorter = re.sub(r"limit = \d", "limit = 1", config.read_text())
    config.write_text(shorter.replace(', "zero_shot+verify"]', "]"))
    starter = Project(tmp_path)
    starter.save = lambda: None

    only = ("--only", "logic", "--only", "exam")
    finished = starter.spawn("run", *only, env={"PREFECT_API_URL": None})

    assert finished.status == 0, finished.err
    assert "Traceback" not in finished.err
    assert "cannot be read" not in finished.err
    assert "its scores mean nothing" in finished.err
    assert all(each in finished.out for each in ("Z3's verdicts", "logic_faults", "exam_results"))
    assert starter.value("select min(input_tokens) > 50 from llm_calls")
    assert finished.err.endswith(f"proofmill -C {tmp_path} report\n")
