"""Finds the cluster's client, which needs an extra that may not be installed."""

import pkgutil
from importlib.util import find_spec
from typing import Protocol

from proofmill.errors import UserError
from proofmill.pipeline.workers import Workers
from proofmill.pipeline.workspace import CONFIG_NAME
from proofmill.progress import Reporter


class Cluster(Workers, Protocol):
    async def threads(self) -> dict[str, int]:
        """How many jobs each worker takes at a time, by its address."""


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
