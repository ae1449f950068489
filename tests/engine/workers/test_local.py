import asyncio
import os
from functools import partial

import loky
import pytest

from proofmill.engine.workers.local import LocalWorkers
from proofmill.extend.job import Job
from proofmill.extend.stage import ComputeStage
from proofmill.llm.prompts import Prompts
from proofmill.progress import Reporter
from proofmill.warehouse.manifest import StageId

pytestmark = pytest.mark.slow


def act(job, *, does):
    with (job.warehouse / "processes").open("a") as file:
        print(os.getpid(), file=file)
    if does == "crash":
        os._exit(1)
    if does == "raise":
        raise ValueError("on purpose")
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


def test_a_crash_costs_only_its_own_stage(tmp_path):
    [error], processes = play(tmp_path, ["crash", "end"], ["end", "end"])
    assert isinstance(error, loky.BrokenProcessPool) and processes == 3
