import asyncio
import os
import sys
import time
from functools import partial

import loky
import pytest

from proofmill.engine.workers import local
from proofmill.engine.workers.local import LocalWorkers
from proofmill.extend.job import Job
from proofmill.extend.stage import ComputeStage
from proofmill.llm.prompts import Prompts
from proofmill.progress import Reporter
from proofmill.warehouse.manifest import StageId

pytestmark = pytest.mark.slow


@pytest.fixture
def patient(monkeypatch):
    """On a busy machine, a start alone may outlast the usual patience."""
    monkeypatch.setattr(local, "_PATIENCE_SECONDS", 600)


def act(job, *, does):
    with (job.warehouse / "processes").open("a") as file:
        print(os.getpid(), file=file)
    if does == "crash":
        os._exit(1)
    if does == "raise":
        raise ValueError("on purpose")
    if does == "hoard":
        sys.hoard = b"x" * 200_000_000
    if does == "signal":
        (job.warehouse / "signal").touch()
    while does == "wait" and not (job.warehouse / "signal").exists():
        time.sleep(0.01)
    return {}


def play(folder, *rounds):
    """The stages of a round run side by side. Gives the errors' types, and the processes used."""

    async def all_rounds():
        workers = LocalWorkers(Reporter())

        def compute(does):
            stage_id = StageId(stage="act", experiment="x")
            stage = ComputeStage(stage_id, partial(act, does=does), outputs=[])
            return workers.compute(stage, [Job(stage_id, folder, {}, [], [], Prompts({}))], {})

        try:
            return [
                outcome
                for stages in rounds
                for outcome in await asyncio.gather(*map(compute, stages), return_exceptions=True)
                if isinstance(outcome, Exception)
            ]
        finally:
            await workers.close()

    errors = asyncio.run(all_rounds())
    return errors, len(set((folder / "processes").read_text().split()))


def test_stages_in_a_row_share_one_process_even_after_an_error(tmp_path):
    [error], processes = play(tmp_path, ["end"], ["raise"], ["end"])
    assert (str(error), processes) == ("on purpose", 1)


def test_short_stages_side_by_side_wait_for_one_process(tmp_path, patient):
    assert play(tmp_path, ["end"] * 8) == ([], 1)


def test_a_stage_that_has_waited_long_gets_a_process_of_its_own(tmp_path):
    assert play(tmp_path, ["wait", "signal"]) == ([], 2)


def test_a_crash_costs_only_its_own_stage(tmp_path, patient):
    [error], processes = play(tmp_path, ["crash", "end"], ["end", "end"])
    assert isinstance(error, loky.BrokenProcessPool) and processes == 2


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux tells a process's memory.")
def test_a_process_that_keeps_much_memory_is_replaced(tmp_path):
    assert play(tmp_path, ["hoard"], ["end"], ["end"]) == ([], 2)
