"""Finds the cluster's client, which needs an extra that may not be installed."""

import pkgutil
from importlib.util import find_spec
from pathlib import Path
from typing import Protocol

from proofmill.engine.workers.local import Workers
from proofmill.errors import UserError
from proofmill.extend.stage import BaseStage, ComputeStage
from proofmill.progress import Reporter
from proofmill.workspace import CONFIG_NAME

_PACKAGE = Path(__file__).parents[2]


class Cluster(Workers, Protocol):
    async def threads(self) -> dict[str, int]:
        """How many jobs each worker takes at a time, by its address."""


def suits_a_cluster(stage: BaseStage) -> bool:
    """Slow stages do, unless they read built-in samples, which no shared folder holds."""
    built_in = any(_PACKAGE in file.path.parents for file in stage.files)
    return isinstance(stage, ComputeStage) and stage.remote and not built_in


def open_cluster(scheduler: str, reporter: Reporter) -> Cluster:
    """It connects when it is first used."""
    if find_spec("prefect_dask") is None:
        raise UserError(
            f"{CONFIG_NAME}: [cluster] needs the dask extra. Run: pip install '.[dask]' in "
            "Proofmill's folder, or remove [cluster] to work on this machine."
        )
    # By name, as a stage's function is: only the flows may import Prefect.
    cluster: Cluster = pkgutil.resolve_name("proofmill.flows.cluster:DaskCluster")(
        scheduler, reporter
    )
    return cluster
