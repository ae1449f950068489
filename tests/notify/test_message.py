"""What is sent, and when. Delivery has its own tests, so here the messages are only collected."""

import pytest

from proofmill import running
from proofmill.notify import runs
from proofmill.progress import Reporter
from proofmill.workspace import Workspace
from tests.support.model_server import failure, prompt_of
from tests.support.project import Project, endpoint, proofmill

pytestmark = pytest.mark.slow

URL = "json://127.0.0.1:9/hook-token"
QUOTE = "words that a model wrote"


@pytest.fixture
def sent(monkeypatch):
    messages = []
    monkeypatch.setattr(runs, "deliver", lambda _, message: messages.append(message) or [])
    return messages


@pytest.fixture
def night(tmp_path, server, without_marts):
    config = {
        "models.a": endpoint(server, price={"input": 100, "output": 100}),
        "choice.quiz": {"source": "quiz.csv", "models": ["a"]},
        "notify": {"urls": URL},
    }
    project = Project(tmp_path / "lab", config)
    rows = (f"Is {n} a number?,\"['Yes', 'No']\",A" for n in range(10))
    project.write("quiz.csv", "\n".join(["question,choices,answer", *rows]))
    return project


def test_a_regression_is_trouble_without_the_gate_and_a_good_night_is_not(night, server, sent):
    server.script = lambda body: "Answer: A"
    night.run()
    assert sent == []

    server.script = lambda body: f"{QUOTE}. Answer: B"
    night.config["models.a"]["model"] = "newer"
    night.run()
    night.config["notify"]["on"] = "always"
    night.run()

    worse, quiet = sent
    assert worse.title == "Proofmill, lab: complete, 1 regression"
    assert "Worse: quiz/a/zero_shot: correct went from 1.000 to 0.000 (10 items)." in worse.body
    cost = night.value("select cost_usd from runs order by run_id offset 1 limit 1")
    assert f"sent 10 requests and cost ${cost:.4f}." in worse.body
    assert QUOTE not in worse.body
    assert quiet.body.startswith("No result changed.")
    assert not quiet.is_trouble


def test_the_largest_drop_comes_first(night, server, sent):
    night.config["models.b"] = endpoint(server, "other")
    night.config["choice.quiz"]["models"] = ["a", "b"]
    server.script = lambda body: "Answer: A"
    night.run()
    server.script = lambda body: (
        "Answer: A" if body["model"] == "new a" and "Is 0" in prompt_of(body) else "Answer: B"
    )
    for name in "ab":
        night.config[f"models.{name}"]["model"] = f"new {name}"
    night.run()
    assert [line[:13] for line in sent[0].body.splitlines()[1:3]] == [
        "Worse: quiz/b",
        "Worse: quiz/a",
    ]


def test_failures_are_named_with_their_cause_and_never_quoted(night, server, sent):
    error = failure(400, {"error": {"message": QUOTE}})
    server.script = lambda body: error if "Is 3 " in prompt_of(body) else QUOTE
    night.config["models.a"]["price"] = {"input": 0, "output": 0}
    night.config["models.keyless"] = night.config["models.a"] | {
        "model": "k",
        "api_key_env": "NO_K",
    }
    night.config["models.dear"] = endpoint(server, "dear", price={"input": 1e6, "output": 1e6})
    night.config["choice.quiz"]["models"] += ["keyless", "dear"]
    night.config["choice.lost"] = {"source": "lost.csv", "models": ["a"]}
    night.write("sql/numbers.sql", "select reply::int as number from llm_calls where status = 'ok'")

    assert QUOTE in night.run("--budget", "0.01", status=2).err

    [message] = sent
    assert "a has no reply to 1 request: HTTP 400 (Bad Request)." in message.body
    assert (
        "keyless has no reply to 10 requests: the environment variable NO_K is not set."
        in message.body
    )
    assert "dear has no reply to 10 requests: the budget ran out." in message.body
    assert "Source 'lost.csv' matches no file" in message.body
    assert "Failed: mart.numbers." in message.body
    assert QUOTE not in message.body


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("[logic.aac]\nmethods = gold\n{notify}[models.a]\n", "at line 2"),
        ("{notify}[logic.aac]\nmethods = gold\n", "at line 4"),
        ("{notify}[logic.aac]\nmethod = 'gold'\n", "unknown key"),
        ("{notify}[logic.aac]\nmethods = 'gold'\nsource = 'gone.csv'\n", "matches no file"),
    ],
)
def test_a_run_that_cannot_start_says_why(tmp_path, sent, text, reason):
    (tmp_path / "proofmill.toml").write_text(text.format(notify=f"[notify]\nurls = ['{URL}']\n"))
    assert proofmill("-C", tmp_path, "run").status == 2
    [message] = sent
    assert message.title.endswith("could not start")
    assert reason in message.body


def test_a_locked_workspace_is_told_of(night, sent, monkeypatch):
    monkeypatch.setattr("proofmill.workspace._LOCK_SECONDS", 0)
    night.save()
    with Workspace(night.root, Reporter()).held():
        night.run(status=2)
    [message] = sent
    assert "is in use by" in message.body


def test_a_crash_is_named_by_its_type_alone(night, sent, monkeypatch):
    def crash(run):
        raise KeyError(QUOTE)

    monkeypatch.setattr(running, "run_on_prefect", crash)
    with pytest.raises(KeyError):
        night.run()
    [message] = sent
    assert message.title.endswith("crashed")
    assert "KeyError" in message.body
    assert QUOTE not in message.body


@pytest.mark.parametrize(
    "table",
    [
        *(f"urls_env = '{URL}'", f"url = '{URL}'", f"'{URL}' = true", f"urls = {URL}"),
        *(f"urls = {{ a = '{URL}' }}", f"urls = '{URL}'\non = '{URL}'", "on = 'always'"),
    ],
)
def test_a_mistake_in_the_table_shows_no_address(tmp_path, sent, table):
    (tmp_path / "proofmill.toml").write_text(f"[notify]\n{table}\n")
    finished = proofmill("-C", tmp_path, "run")
    assert (finished.status, sent) == (2, [])
    assert "line" in finished.err
    assert "hook-token" not in finished.err
