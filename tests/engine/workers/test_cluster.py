"""Runs on a real Dask cluster. The reference is the same workspace run on this machine."""

import math
import shutil
import signal
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest
import trustme

import proofmill
from proofmill.engine.workers.dask_cluster import DaskCluster
from proofmill.extend.study import SQL
from proofmill.studies.lean.extract.lake import SAMPLES
from proofmill.warehouse import pieces
from proofmill.warehouse.store import Store
from tests.manual.slow_commands import arguments_of, runs
from tests.support.cluster import PAGE, Cluster, eventually, jobs_of
from tests.support.decoys import plant_decoys
from tests.support.faults import twin_of
from tests.support.model_server import prompt_of
from tests.support.samples import load_samples

pytestmark = pytest.mark.slow

PACKAGE = Path(proofmill.__file__).parent
ENDLESS = "#eval IO.sleep 600000\ntheorem late : 1 = 1 := rfl\n"


@pytest.fixture
def cluster(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("dask")) as started:
        yield started


@pytest.fixture
def nobody():
    """The address of a port that is ours, and on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"tcp://127.0.0.1:{held.getsockname()[1]}"


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr("proofmill.engine.workers.dask_cluster.CONNECT_SECONDS", 0.5)


def with_z3(project, scheduler):
    project.config["logic.aac"] = {"methods": ["gold"], "limit": 6}
    project.config["logic.more"] = {"methods": ["gold"], "limit": 7}
    project.config["cluster"] = {"scheduler": scheduler}


def results_of(project):
    """Files are named by their bytes. Only what tells how long requests took may differ."""
    return {
        (str(result.id), table): (result.id.stage.startswith("mart.") or result.fingerprint, file)
        for result in Store(project.root / "warehouse").newest_published().results
        for table, file in result.files.items()
        if table != "llm_calls" and not result.id.stage.startswith("mart.llm")
    }


def errors_in(text):
    return [line for line in text.splitlines() if line.startswith("error")]


def test_two_workers_give_the_local_tables_also_when_one_is_killed(
    project, server, cluster, monkeypatch
):
    samples, _ = load_samples([], per_scheme=None, limit=24, seed=0)
    translations = {sample.text: sample.formulas for sample in samples}

    def script(body):
        found = (each for text, each in translations.items() if text in prompt_of(body))
        return next(found, "1").replace('"forall"', '"exists"', 1)

    server.script = script
    monkeypatch.setattr(pieces, "MAX_ITEMS", 8)
    monkeypatch.setattr(DaskCluster, "jobs_at_once", 2)
    shutil.copytree(PACKAGE / "studies/exam/samples/2001", project.root / "exams/2001")
    project.write("proofs/Logic.lean", (SAMPLES / "Logic.lean").read_text("utf-8"))
    project.write("proofs/One.lean", "theorem one : 1 = 1 := by rfl\n")
    asked = {"models": ["a"], "limit": 2}
    project.config |= {
        "logic.aac": {"models": ["a"], "methods": ["jsonfol"], "limit": 24},
        "lean.mine": {"source": "proofs", **asked},
        "exam.papers": {"source": "exams", "methods": ["zero_shot"], **asked},
    }
    remote = twin_of(project)
    project.run()
    assert project.value("select count(countermodel) from logic_answers") > 0
    assert project.value("select count(*) from logic_faults") > 0

    workers = [cluster.add_worker(), cluster.add_worker(threads=2)]
    listening = [each for process in cluster.processes for each in process.net_connections()]
    assert {each.laddr.ip for each in listening} == {"127.0.0.1"}
    remote.config = {**project.config, "cluster": {"scheduler": cluster.address}}
    jobs = {worker: set() for worker in workers}

    def watch_until(condition):
        def look():
            for worker, seen in jobs.items():
                seen.update(job.pid for job in jobs_of(worker))
            return condition()

        eventually(look, 600)

    def run_watched(*arguments, meanwhile=lambda: None):
        ended = []
        with ThreadPoolExecutor() as pool:
            watching = pool.submit(lambda: (meanwhile(), watch_until(lambda: ended)))
            try:
                return remote.run(*arguments)
            finally:
                ended.append(True)
                watching.result()

    run_watched()
    assert results_of(remote) == results_of(project)
    # Two Lean files, the PDFs, and the pieces of `check` and `locate`, two to a job.
    counts = remote.rows(
        "select pieces from stage_runs where stage in ('logic.check', 'logic.locate')"
    )
    expected = 3 + sum(math.ceil(count / 2) for (count,) in counts)
    assert all(jobs.values()) and sum(map(len, jobs.values())) == expected >= 7

    def kill_a_busy_worker():
        eventually(lambda: jobs_of(workers[0]))
        workers[0].send_signal(signal.SIGKILL)

    for stored in ("data", "stages", "runs"):
        shutil.rmtree(remote.root / "warehouse" / stored)
    jobs[workers[1]].clear()
    run_watched(meanwhile=kill_a_busy_worker)
    assert results_of(remote) == results_of(project)
    assert len(jobs[workers[1]]) == expected


def test_only_the_pieces_that_were_lost_with_the_scheduler_are_done_again(
    project, cluster, impatient, monkeypatch
):
    monkeypatch.setattr(pieces, "MAX_ITEMS", 8)
    monkeypatch.setattr(DaskCluster, "jobs_at_once", 1)
    project.config["logic.aac"] = {"methods": ["gold"], "limit": 24}
    local = twin_of(project)
    project.config["cluster"] = {"scheduler": cluster.address}
    cluster.add_worker()
    records = project.root / "warehouse/stages"

    def kill_after_a_piece():
        eventually(lambda: any(b"logic.check" in f.read_bytes() for f in records.glob("*.json")))
        cluster.scheduler.kill()

    with ThreadPoolExecutor() as pool:
        pool.submit(kill_after_a_piece)
        project.run(status=2)
    del project.config["cluster"]
    project.run()

    [(reused, every)] = project.rows("select pieces_reused, pieces from stage_runs where pieces")
    assert 0 < reused < every
    local.run()
    assert results_of(project) == results_of(local)


@runs(PAGE, "dask scheduler", "dask worker", "proofmill doctor")
def test_a_run_says_that_it_waits_for_a_worker_and_ctrl_c_ends_lean_there(project, cluster):
    project.write("Endless.lean", ENDLESS)
    del project.config["logic.aac"]
    project.config["lean.mine"] = {"source": "Endless.lean", "models": ["a"]}
    project.config["cluster"] = {"scheduler": cluster.address}
    assert "warning  cluster: It has no worker" in project.call("doctor").out

    with project.start("run") as run:
        try:
            assert any("has no worker, so the run waits" in line for line in run.stderr)
            worker = cluster.add_worker()
            # The order's supervisor and process, then Lean's supervisor and Lean.
            eventually(lambda: len(worker.children(recursive=True)) == 4)
            started = worker.children(recursive=True)
        finally:
            run.send_signal(signal.SIGINT)
        assert "Traceback" not in run.communicate()[1]

    assert project.value("select status from runs") == "interrupted"
    eventually(lambda: not any(is_alive(each) for each in started))
    checkup = project.call(*arguments_of(PAGE, "proofmill doctor"))
    assert "ok       cluster: It has 1 worker with 1 thread." in checkup.out
    assert checkup.status == 0, checkup.out


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_an_unfit_worker_is_named_once_and_nothing_of_it_is_stored(project, cluster, tmp_path):
    other = tmp_path / "other"
    shutil.copytree(PACKAGE, other / "proofmill")
    shutil.copytree(SQL, other / "proofmill/sql", dirs_exist_ok=True)
    worker = cluster.add_worker(PYTHONPATH=str(other))
    with_z3(project, cluster.address)

    (other / "proofmill").rename(other / "away")
    (other / "proofmill.py").write_text("raise ImportError('not installed')")
    [error] = errors_in(project.run(status=2).err)
    assert "A worker cannot run Proofmill" in error and worker.poll() is None
    (other / "away").rename(other / "proofmill")

    # Both change under a worker that is already running.
    with (other / "proofmill/studies/logic/fol/solver.py").open("a") as file:
        file.write("RESOURCE_LIMIT = 1\n")
    (other / "z3_solver-0.1.dist-info").mkdir()
    (other / "z3_solver-0.1.dist-info/METADATA").write_text("Name: z3-solver\nVersion: 0.1\n")
    [error] = errors_in(project.run(status=2).err)

    assert (
        "differs from this machine in: code proofmill.studies.logic.fol.solver, tool z3-solver"
        in error
    )
    assert not Store(project.root / "warehouse").data_files("logic_answers")


def test_a_toolchain_that_the_worker_lacks_fails_only_its_experiment(project, cluster):
    imported = plant_decoys(cluster.folder)  # As if the worker were started in the workspace.
    cluster.add_worker(PYTHONSAFEPATH="")
    project.write("old/lakefile.toml", 'name = "old"\n')
    project.write("old/lean-toolchain", "leanprover/lean4:v4.1.0\n")
    for name in "ABCD":
        project.write(f"old/{name}.lean", "theorem one : 1 = 1 := rfl\n")
    del project.config["logic.aac"]
    project.config["lean.old"] = {"source": "old", "models": ["a"]}
    with_z3(project, cluster.address)

    [error] = errors_in(project.run(status=2).err)

    assert "is not ready" in error and "pins Lean 4.1.0" in error
    assert project.value("select count(*) from logic_answers") == 6 + 7
    assert imported() == []


def test_bad_input_reads_as_it_does_here_and_a_lost_scheduler_ends_the_run(
    project, cluster, impatient
):
    worker = cluster.add_worker()
    project.write("exams/2001/broken.pdf", "%PDF-1.4")
    project.config["exam.mine"] = {"source": "exams", "models": ["a"], "methods": ["zero_shot"]}
    here = errors_in(project.run("--only", "exam", status=2).err)
    with_z3(project, cluster.address)
    there = project.run("--only", "exam", status=2).err
    assert errors_in(there) == here != [] and "has 1 worker" in there

    with ThreadPoolExecutor() as pool:
        pool.submit(lambda: (eventually(lambda: jobs_of(worker)), cluster.scheduler.kill()))
        [error] = errors_in(project.run("--only", "logic", status=2).err)
    assert f"scheduler at {cluster.address} does not answer" in error


def test_tls_needs_certificates_and_works_with_them(project, tmp_path):
    authority, ours = trustme.CA(), tmp_path / "ours.pem"
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(ours)
    settings = {"DASK_DISTRIBUTED__COMM__TLS__CA_FILE": str(tmp_path / "ca.pem")} | {
        f"DASK_DISTRIBUTED__COMM__TLS__{role}__CERT": str(ours)
        for role in ("SCHEDULER", "WORKER", "CLIENT")
    }
    with Cluster(tmp_path, "tls", settings) as cluster:
        cluster.add_worker()
        with_z3(project, cluster.address)
        [error] = errors_in(project.run(status=2).err)
        assert "distributed.comm.tls.ca-file" in error
        assert "problem  cluster: A tls://" in project.call("doctor").out

        finished = project.spawn("run", env=settings)
        assert finished.status == 0 and "has 1 worker" in finished.err


def test_only_heavy_stages_need_the_cluster_and_it_is_in_no_fingerprint(
    project, nobody, impatient, monkeypatch
):
    project.config["cluster"] = {"scheduler": nobody}
    project.run()

    with_z3(project, nobody)
    [error] = errors_in(project.run(status=2).err)
    assert f"scheduler at {nobody} does not answer" in error
    assert "problem  cluster: The Dask scheduler" in project.call("doctor").out

    monkeypatch.setitem(sys.modules, "distributed", None)
    [error] = errors_in(project.run(status=2).err)
    assert "pip install '.[dask]'" in error

    del project.config["cluster"]
    project.run()
    with_z3(project, nobody)
    project.run()
    assert project.ran() == {}
