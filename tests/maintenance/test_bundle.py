import hashlib
import json
import shutil
import zipfile
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import pytest

from proofmill import studies
from proofmill.engine.fingerprints import item_periods, periods
from proofmill.engine.graph import Graph
from proofmill.llm.cache.store import ReplyCache
from proofmill.llm.local.server import LocalServer
from proofmill.llm.local.weights import adopt_revision
from proofmill.maintenance.bundle.contents import Contents
from proofmill.progress import Reporter
from proofmill.studies.lean.evaluate.labels import Labeller
from proofmill.training import stage as training
from proofmill.training.protocol import Report
from proofmill.warehouse.query import Snapshot
from proofmill.warehouse.store import Store
from proofmill.workspace import Workspace
from tests.support.dataset_hub import OLD, dataset_hub
from tests.support.model_server import ModelServer, failure, prompt_of
from tests.support.project import Project, endpoint, proofmill

pytestmark = pytest.mark.slow

STUDIES = Path(studies.__file__).parent
QUIZ = """\
id,question,choices,answer
q1,Is ice cold?,"['Yes', 'No']",A
q2,Is fire cold?,"['Yes', 'No']",B
"""
STEP = {"tactic": "simp", "state_before": "n : ℕ\n⊢ n ≤ n", "state_after": "no goals"}
SECRET = "planted-5ecret"


def tables_of(root):
    snapshot = Snapshot(Store(root / "warehouse"))
    names = snapshot.tables.keys() - {"runs", "stage_runs"}
    return {name: sorted(snapshot.query(f"from {name}").records(), key=repr) for name in names}


def unpacked(archive, folder):
    with zipfile.ZipFile(archive) as opened:
        opened.extractall(folder)
    return folder


def run_offline(folder):
    finished = proofmill("-C", folder, "run", "--offline")
    assert finished.status == 0, finished.err


def bundled(project, *options):
    finished = project.call("bundle", project.root.parent / "out.zip", *options)
    assert finished.status == 0, finished.err
    return unpacked(project.root.parent / "out.zip", project.root.parent / "reader"), finished.err


def refusal(project):
    finished = project.call("bundle", "refused.zip")
    assert finished.status == 2, finished.err
    assert not [*project.root.glob("refused.zip"), *project.root.glob(".*.tmp")]
    return finished.err


@pytest.fixture(scope="module")
def four_studies(tmp_path_factory):
    """A workspace of all four studies that was run long ago, and its bundle."""
    folder = tmp_path_factory.mktemp("bundle")
    with ModelServer(lambda body: "Answer: 1") as server, pytest.MonkeyPatch.context() as patch:
        patch.setenv("LAB_KEY", f"{SECRET}-key")
        sending = {"headers": {"X-Team": f"{SECRET}-1"}, "query": {"team": f"{SECRET}-2"}}
        earlier = f"http://me:{SECRET}@127.0.0.1:9/v1"
        model = endpoint(server, api_key_env="LAB_KEY", refresh="daily", same_as=earlier, **sending)
        project = Project(folder / "it's [a] 論理")
        generate = {"depths": [1], "per_depth": 2}
        project.config = {
            "models.a": model | {"price": {"input": 1, "output": 2}},
            "models.old": {"replies": project.write("old.csv", "id,reply\nq1,A\nq2,A\n")},
            "methods.mine": {"like": "zero_shot", "prompt": "mine.txt"},
            "methods.shown": {"like": "zero_shot", "shots": 1, "examples": "solved.csv"},
            "logic.new": {
                "models": "a",
                "methods": "naive",
                "generate": generate,
                "fresh": "daily",
            },
            "choice.quiz": {"models": "a", "methods": ["mine", "shown"], "source": "data/q*.csv"},
            "choice.past": {"models": "old", "source": "data"},
            "exam.bar": {"models": "a", "methods": "zero_shot+statutes", "limit": 1},
            "lean.book": {"models": "a", "judge": "a", "source": "t.json", "key_points": "k.jsonl"},
        }
        project.config["exam.bar"] |= {"source": "past.jsonl", "statutes": "law"}
        project.write("data/quiz.csv", QUIZ)
        project.write("data/private-notes.md", SECRET)
        project.write("solved.csv", QUIZ.replace("cold", "wet").replace("\nq", "\ns"))
        project.write("mine.txt", "Think. {{ input }}")
        original = (STUDIES / "lean/prompts/lean_judge_draw.txt").read_text()
        project.write("prompts/lean_judge_draw.txt", f"Be brief. {original}")
        project.write("sql/calls.sql", "select model, count(*) as n from llm_calls group by all")
        project.write("sql/checks/some_calls.sql", "from calls where n = 0")
        trace = [{"full_name": "t", "file_path": "A.lean", "traced_tactics": [STEP]}]
        project.write("t.json", json.dumps(trace))
        project.write("k.jsonl", json.dumps({"theorem": "t", "reference": "By reflexivity."}))
        shutil.copy(STUDIES / "exam/samples/past.jsonl", project.root)
        shutil.copytree(STUDIES / "exam/samples/statutes", project.root / "law")
        Labeller(project.root / "warehouse", "ann").add({"x": ["correct"]}, Path("steps.csv"))
        long_ago = mock.Mock(now=lambda _: datetime(2020, 1, 6, tzinfo=UTC))
        with (
            mock.patch.object(periods, "datetime", long_ago),
            mock.patch.object(item_periods, "datetime", long_ago),
        ):
            project.run()
        with closing(ReplyCache(project.root / "cache", Reporter())) as cache:
            entry = next(cache.scan()).entry
            cache.put(entry.model_copy(update={"key": "0" * 64}))
        with (project.root / "proofmill.toml").open("a") as config:
            config.write(f"# {SECRET}\n[cluster]\nscheduler = 'tcp://{SECRET}:8786'\n")
            config.write(f"[notify]\nurls = 'json://127.0.0.1:9/{SECRET}'\non = 'always'\n")
        # The reader's run below does all that the trial would, and the other tests have trials.
        patch.setattr("proofmill.maintenance.bundle.writing.differences_in_trial", lambda *_: {})
        finished = proofmill("-C", project.root, "bundle", folder / "out.zip")
    assert (finished.status, "warning" in finished.err) == (0, False), finished.err
    return project, unpacked(folder / "out.zip", folder / "far" / "away"), len(server.requests)


def test_the_bundle_holds_no_secret_and_only_the_replies_used(four_studies):
    _, copy, requests = four_studies
    for path in filter(Path.is_file, copy.rglob("*")):
        assert SECRET.encode() not in path.read_bytes(), path
    with closing(ReplyCache(copy / "cache", Reporter())) as cache:
        entries = [row.entry.model_dump_json() for row in cache.scan()]
    assert len(entries) == requests
    assert SECRET not in "".join(entries)
    assert "notify" not in (copy / "proofmill.toml").read_text()
    assert "\nduckdb==" in (copy / "versions.txt").read_text()


def test_all_four_studies_give_the_same_tables_elsewhere_and_later(four_studies):
    project, copy, _ = four_studies
    before = tables_of(project.root)
    moved = project.root.rename(project.root.with_name("gone"))
    try:
        run_offline(copy)
    finally:
        moved.rename(project.root)
    assert tables_of(copy) == before
    assert all(before[name] for name in ("logic_accuracy", "exam_answers", "step_labels", "calls"))


@pytest.mark.parametrize(
    ("file", "old", "new", "change"),
    [
        ("proofmill.toml", "limit = 1", "limit = 2", "setting limit changed"),
        ("proofmill.toml", '"mine", "shown"', '"mine"', "has changed since"),
        ("data/quiz.csv", "ice", "snow", "file data/quiz.csv changed"),
        ("mine.txt", "Think", "Guess", "prompt mine.txt changed"),
        ("sql/calls.sql", "count(*)", "count(*) + 1", "query sql/calls.sql changed"),
    ],
)
def test_a_change_since_the_run_is_refused(four_studies, file, old, new, change):
    root = four_studies[0].root
    text = (root / file).read_text()
    (root / file).write_text(text.replace(old, new))
    finished = proofmill("-C", root, "bundle", "refused.zip")
    (root / file).write_text(text)
    assert (finished.status, change in finished.err) == (2, True), finished.err


@pytest.fixture
def quiz(tmp_path, server, without_marts):
    server.script = lambda body: "Answer: A"
    config = {"models.a": endpoint(server), "choice.quiz": {"models": "a", "source": "quiz.csv"}}
    project = Project(tmp_path / "own" / "lab", config)
    project.write("quiz.csv", QUIZ)
    return project


def test_sources_from_elsewhere_can_be_left_out_for_the_reader_to_add(quiz, tmp_path, monkeypatch):
    texts = [
        QUIZ.replace("q1", f"a{n}").replace("q2", f"b{n}").replace("?", f" {n}?") for n in "123"
    ]
    quiz.write("../shared/one.csv", texts[0])
    quiz.write("../../far/two.csv", texts[1])
    sources = ["../shared/*.csv", tmp_path / "far", "hf://datasets/lab/arguments/three.csv"]
    quiz.config["choice.quiz"]["source"] = sources
    with dataset_hub(monkeypatch, tmp_path / "home") as hub:
        hub.files[OLD]["three.csv"] = texts[2].encode()
        quiz.run()
    copy, _ = bundled(quiz, "--no-sources")
    for name in ("own/shared", "far", "home/datasets"):
        shutil.rmtree(tmp_path / name)

    assert not list(copy.rglob("*.csv"))
    by_digest = {hashlib.sha256(text.encode()).hexdigest(): text for text in texts}
    for line in (copy / "BUNDLE.md").read_text().split("```")[1].strip().splitlines():
        digest, place = line.split("  ")
        Project(copy).write(place, by_digest.pop(digest))
    run_offline(copy)
    assert (by_digest, tables_of(copy)) == ({}, tables_of(quiz.root))


def test_a_partial_run_is_bundled_as_it_is_and_said_to_be(quiz, server):
    server.script = lambda body: failure(400) if "fire" in prompt_of(body) else "Answer: A"
    quiz.run(status=1)
    copy, said = bundled(quiz)
    assert "was partial, with 1 " in said
    assert "was partial, with 1 " in (copy / "BUNDLE.md").read_text()
    assert "llm_calls (" in said
    assert "choice_accuracy" not in said


def test_local_and_tuned_models_need_no_weights_but_those_in_a_folder(quiz, server, monkeypatch):
    async def trained(order, session):
        order.folder.mkdir(parents=True)
        order.report.write_text(Report(context=8).model_dump_json())
        (order.folder / "model.safetensors").write_text("tuned weights")

    served = SimpleNamespace(base_url=server.url, name="stand-in", context=8192)
    quiz.write("base/config.json", "{}")
    quiz.write("base/model.safetensors", "weights")
    adopt_revision(quiz.root / "cache", "lab/tiny@main", OLD)
    adopt_revision(quiz.root / "cache", "lab/private@main", OLD)
    past = (STUDIES / "exam/samples/past.jsonl").read_text()
    quiz.write("past.jsonl", past.replace('"2000"', '"2001"', 1))
    quiz.config = {
        "models.hub": {"local": "lab/tiny"},
        "models.base": {"local": "base"},
        "finetune.tuned": {"base": "base", "experiment": "bar"},
        "exam.bar": {"models": ["hub", "tuned"], "source": "past.jsonl"},
    }
    with monkeypatch.context() as patch:
        patch.setattr(LocalServer, "serve", mock.AsyncMock(return_value=served))
        patch.setattr(LocalServer, "fits", mock.AsyncMock(return_value=True))
        patch.setattr(training, "missing_libraries", list)
        patch.setattr(training, "_carry_out", trained)
        quiz.run()

    copy, said = bundled(quiz)

    assert "Local models' weights are left out" in said
    assert "  base/model.safetensors\n" in (copy / "BUNDLE.md").read_text()
    assert not list(copy.rglob("*.safetensors"))
    assert "private" not in (copy / "cache/local-models.json").read_text()
    # A tuned model is named there by the path of its folder.
    assert "when the bundle was tried: llm_calls (served_model)." in said


def test_what_cannot_be_bundled_is_refused(quiz, monkeypatch):
    assert "no run to bundle yet" in refusal(quiz)
    model = quiz.config["models.a"]
    model["refresh"] = "weekly"
    quiz.run()

    monkeypatch.setenv("LAB_KEY", "fire-or-ice-1")
    model["cache_as"] = f"http://me:{SECRET}@127.0.0.1/v1"
    said = refusal(quiz)
    assert ("holds a password" in said, SECRET in said) == (True, False)
    del model["cache_as"]

    model["params"] = {"temperature": 0.5}
    assert "the bundle lacks replies" in refusal(quiz)
    del model["params"]

    quiz.write("prompts/unused.txt", "The key is fire-or-ice-1.")
    model["api_key_env"] = "LAB_KEY"
    assert "unused.txt holds a secret (the value of LAB_KEY)" in refusal(quiz)

    shutil.rmtree(quiz.root / "cache/replies")
    assert "not in the cache" in refusal(quiz)


def test_a_lake_project_goes_along_without_what_it_built(tmp_path):
    lab = Project(tmp_path / "lab", {"models.a": {"model": "m"}})
    lab.config["lean.book"] = {"models": "a", "source": "../book/Book/Main.lean"}
    kept = ["lakefile.toml", "lean-toolchain", "Book/Main.lean", "Book/Imported.lean"]
    for name in (*kept, ".lake/packages/p/P.lean", "notes.md"):
        lab.write(f"../book/{name}", "-- text")
    lab.save()
    contents = Contents(lab.root, Graph(Workspace(lab.root, Reporter())))
    project = contents.place_of("../book")
    assert contents.files.keys() == {f"{project}/{name}" for name in kept}
    assert contents.lake_projects == {tmp_path / "book": {"book"}}
