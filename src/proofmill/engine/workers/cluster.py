"""Which stages go to a cluster, and how to open one. Dask is an extra that may be missing."""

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
