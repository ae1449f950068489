"""Which stages go to a cluster, and how to open one. Dask is an extra that may be missing.

One job on a cluster is one of these:

- a Lean file or a LeanDojo trace;
- Z3's checks of up to 16 pieces of a cell, which is at most 8,192 answers;
- all the exam PDFs of an experiment.

A worker takes jobs until they claim three quarters of its `--memory-limit`, where a Lean file
claims 2 GB. The built-in Lean and exam samples are read on the coordinator. `run` and `plan`
connect to the scheduler only when they have a job for it.

- If the scheduler does not answer, the stages that need it fail with one message, and the exit
  status is 2. The other stages go on.
- If a worker cannot see the workspace, or has different code or tool versions, nothing from its job
  is stored, and the experiment fails with one message.
- If there is no worker, the run says so and waits for one.
- Ctrl-C also ends the jobs on the workers.
"""

from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from proofmill.errors import UserError
from proofmill.extend.stage import BaseStage, ComputeStage
from proofmill.progress import Reporter
from proofmill.workspace import CONFIG_NAME

if TYPE_CHECKING:
    from proofmill.engine.workers.dask_cluster import DaskCluster

_PACKAGE = Path(__file__).parents[2]


def suits_a_cluster(stage: BaseStage) -> bool:
    """Slow stages do, unless they read built-in samples, which no shared folder holds."""
    built_in = any(_PACKAGE in file.path.parents for file in stage.files)
    return isinstance(stage, ComputeStage) and stage.remote and not built_in


def open_cluster(scheduler: str, reporter: Reporter) -> "DaskCluster":
    """Return a cluster that connects when it is first used."""
    if find_spec("distributed") is None:
        raise UserError(
            f"{CONFIG_NAME}: [cluster] needs the dask extra. Run: pip install '.[dask]' in "
            "Proofmill's folder, or remove [cluster] to work on this machine."
        )
    from proofmill.engine.workers.dask_cluster import DaskCluster

    return DaskCluster(scheduler, reporter)
