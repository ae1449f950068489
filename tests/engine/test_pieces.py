"""Work, memory and disk follow the change. Pieces are made small, so that a few items show it."""

import asyncio
import json
import re

import duckdb
import pytest

from proofmill.files import digest
from proofmill.llm import lane
from proofmill.warehouse import pieces
from proofmill.warehouse.store import Store
from tests.support.model_server import failure, prompt_of
from tests.support.project import Project, endpoint

pytestmark = pytest.mark.slow

THOUGHT = "Let me think about this once more. " * 40


@pytest.fixture
def project(tmp_path, server, monkeypatch):
    monkeypatch.setattr(pieces, "MAX_ITEMS", 8)
    monkeypatch.setattr(lane, "MAX_ITEMS", 8)
    server.script = lambda body: f"{THOUGHT}Mark {digest(body)}. {THOUGHT}\nAnswer: True"
    logic = {"source": "items.jsonl", "models": ["a"], "methods": ["cot"]}
    project = Project(tmp_path, {"models.a": endpoint(server, retries=0), "logic.own": logic})
    write_items(project, 40)
    return project


def write_items(project, count):
    rows = (json.dumps({"text": f"Argument {n}.", "label": n % 4 > 0}) for n in range(count))
    project.write("items.jsonl", "\n".join(rows))


def redone(project):
    """By stage of the last run: how many pieces ran, and how many there are."""
    rows = project.rows("""
        select stage, sum(pieces - pieces_reused)::int, sum(pieces)::int from stage_runs
        where pieces is not null and run_id = (select max(run_id) from runs) group by all
    """)
    return {stage: (ran, every) for stage, ran, every in rows}


def test_one_more_item_redoes_one_piece_also_after_pruning(project, server):
    project.run()
    assert project.call("cache", "prune", "--keep-runs=1", "--yes").status == 0
    store = Store(project.root / "warehouse")
    before = set(store.data_files())
    write_items(project, 41)

    assert json.loads(project.call("plan", "--format=json").out)["requests"] == 1
    done, others = re.search(r"(\d+) done, .* (\d+) more unchanged", project.run().err).groups()
    assert int(done) + int(others) == 41

    assert redone(project) == {"logic.generate": (1, 6), "logic.check": (1, 6)}
    assert len(server.requests) == 41
    new = [path.parent.name for path in set(store.data_files()) - before]
    assert len(new) == len(set(new)) and {"llm_calls", "logic_samples"} <= set(new)
    assert project.rows("select n, overall_accuracy from logic_accuracy") == [(41, 30 / 41)]
    assert project.value("select count(*) from history.logic_answers") == 81
    with duckdb.connect(project.root / "warehouse/proofmill.duckdb") as database:
        assert database.sql("select count(distinct reply) from llm_calls").fetchall() == [(41,)]


def test_one_more_repeat_redoes_only_its_own_pieces_and_force_redoes_all(project, server):
    project.run()
    project.config["logic.own"]["repeats"] = 2
    project.run()
    assert set(redone(project).values()) == {(6, 12)}
    project.run("--force")
    assert set(redone(project).values()) == {(12, 12)} and len(server.requests) == 80


def test_a_failed_request_or_a_damaged_file_costs_its_own_piece(project, server):
    healthy = server.script
    server.script = lambda body: failure(500) if "nt 7." in prompt_of(body) else healthy(body)
    project.run(status=1)
    server.script = healthy
    project.run()
    assert set(redone(project).values()) == {(1, 6)}

    store = Store(project.root / "warehouse")
    store.paths("logic_answers", store.newest_published().results)[3].write_bytes(b"spoilt")
    project.run()
    assert redone(project) == {"logic.check": (1, 6)}
    assert project.value("select count(*) from logic_answers where status = 'ok'") == 40


def test_a_refusal_of_everything_is_an_error_however_few_of_it_a_piece_has(project, server):
    project.config["models.a"]["concurrency"] = 1
    project.run()
    healthy, refusal = server.script, {"error": {"code": "content_filter", "message": "Blocked."}}
    server.script = lambda body: failure(400, refusal)
    write_items(project, 48)
    project.run(status=1)
    assert project.value("select count(*) from logic_answers where status = 'error'") == 8
    assert len(server.requests) == 48 + 1  # One control, for all pieces

    server.script = healthy
    project.run()
    assert project.rows("select distinct status from logic_answers") == [("ok",)]


def test_a_budget_is_spread_over_the_cells(project, monkeypatch):
    monkeypatch.setattr(pieces, "MAX_ITEMS", 512)
    monkeypatch.setattr(lane, "MAX_ITEMS", 512)
    write_items(project, 200)
    project.config["logic.own"]["methods"] = ["cot", "naive"]
    project.config["models.a"] |= {
        "price": {"input": 0, "output": 1},
        "params": {"max_tokens": 730},
    }
    project.run("--budget=0.11", status=1)
    assert project.value("select min(n) from logic_accuracy") >= 40


def test_offline_a_lost_cache_replaces_no_table_but_a_new_repeat_is_only_partial(project):
    project.run()
    project.config["logic.own"]["repeats"] = 2
    project.run("--offline", status=1)
    assert project.rows("select n, errors from logic_accuracy") == [(40, 40)]

    (project.root / "cache").rename(project.root / "aside")
    write_items(project, 41)
    assert "keeps its last tables" in project.run("--offline", status=1).err
    assert project.rows("select n, errors from logic_accuracy") == [(40, 40)]


def test_rows_that_only_moved_are_neither_checked_nor_searched_for_faults_again(project, server):
    def write(numbers):
        formulas = {"premises-FOL": ["P(a)"], "conclusion-FOL": "P(a)", "label": "True"}
        rows = ({"premises": [f"Fact {n}."], "conclusion": "So.", **formulas} for n in numbers)
        project.write("items.jsonl", "\n".join(map(json.dumps, rows)))

    server.script = lambda body: "Premises:\nP(a)\nConclusion:\n¬P(a)"
    project.config["logic.own"]["methods"] = ["fol", "gold"]
    write(range(40))
    project.run()
    write(range(1, 40))
    project.run()
    ran = {stage: count for stage, (count, _) in redone(project).items()}
    assert ran == {"logic.generate": 1, "logic.check": 2, "logic.locate": 1}


def test_a_new_price_checks_no_answer_again(project):
    project.run()
    project.config["models.a"]["price"] = {"input": 1, "output": 2}
    project.run()
    assert redone(project) == {"logic.generate": (6, 6)}


@pytest.mark.parametrize("recorded", [False, True])
def test_a_long_reply_is_stored_once(project, recorded):
    project.run()
    if recorded:
        rows = project.sql("select item_id as id, reply from llm_calls")
        project.write("replies.jsonl", "\n".join(map(json.dumps, rows)))
        project.config["models.a"] = {"replies": "replies.jsonl"}
        project.run()
    store = Store(project.root / "warehouse")
    holders = {
        path.parent.name
        for path in store.data_files()
        if "Mark " in str(duckdb.read_parquet(str(path)).fetchall())
    }
    assert holders == {"llm_calls"}
    assert project.value("select overall_accuracy from logic_accuracy") == 0.75


def test_a_piece_that_waits_holds_up_no_other(project, server):
    write_items(project, 200)
    healthy, folder = server.script, project.root / "warehouse/data/llm_calls"
    others = len(pieces.cut(pieces.position(digest(f"Argument {n}.")[:16]) for n in range(200))) - 1

    async def script(body):
        if len(server.requests) == 1:
            async with asyncio.timeout(120):
                while len(list(folder.glob("*.parquet"))) < others:
                    await asyncio.sleep(0.05)
        return healthy(body)

    server.script = script
    project.run()
    assert redone(project)["logic.generate"] == (others + 1, others + 1)


def test_only_so_many_replies_wait_for_their_pieces_to_end(project, server):
    write_items(project, 300)
    project.config["models.a"]["concurrency"] = 40
    healthy, meanwhile = server.script, []

    async def script(body):
        if len(server.requests) % 5 == 0 and not meanwhile:
            seen = None
            while seen != (seen := len(server.requests)):
                await asyncio.sleep(0.5)
            meanwhile.append(seen)
        return healthy(body)

    server.script = script
    project.run()
    assert meanwhile[0] <= 80 + 8 * 8 + 30 and len(server.requests) == 300


def test_one_more_lean_file_redoes_only_its_own_pieces(project, server):
    def write_file(name):
        step = {"tactic": "simp", "state_before": "⊢ 0 ≤ 1", "state_after": "no goals"}
        theorem = {"file_path": f"{name}.lean", "full_name": "t", "traced_tactics": [step]}
        project.write(f"traces/{name}.json", json.dumps([theorem]))

    server.script = lambda body: "It is plain.\nVerdict: correct"
    del project.config["logic.own"]
    project.config["lean.own"] = {"source": "traces", "models": ["a"], "judge": "a"}
    write_file("B")
    write_file("C")
    project.run()
    write_file("A")
    project.run()

    stages = ("lean.generate", "lean.check", "lean.judge", "lean.verdicts")
    assert redone(project) == dict.fromkeys(stages, (1, 3))
    # The files hold the same text, and each has its label once.
    labelled = project.rows("select file from step_labels where labeller = 'judge'")
    assert (
        labelled
        == project.rows("select file from lean_theorems")
        == [("A.lean",), ("B.lean",), ("C.lean",)]
    )
