"""Runs a workspace. Prefect is started only if some stage is stale."""

import importlib
from types import ModuleType

from proofmill.engine.graph import Graph
from proofmill.engine.run import Options, Run, Summary
from proofmill.toolchain.prefect_server import prefect_server
from proofmill.workspace import Workspace


def run_workspace(workspace: Workspace, options: Options) -> Summary:
    # A run that can do nothing is still recorded if it leaves old tables behind.
    has_tables = workspace.store.newest_published() is not None
    graph = Graph(workspace, options.only, options.train, keep_going=has_tables)
    with workspace.held():
        run = Run(workspace, graph, options)
        with run.recorded():
            if run.ledger.reuse_stored():
                run.publish()
            else:
                with prefect_server(workspace.reporter, meanwhile=_flows) as server:
                    _flows().run_flow(run, server)
    return run.summary


def _flows() -> ModuleType:
    """By name: `flows/` lies beside `src/`, where a type checker cannot follow."""
    return importlib.import_module("proofmill.flows.pipeline")


def update_marts(workspace: Workspace) -> None:
    """Bring shared stages and marts up to date over the last results, asking no model.

    It is recorded as a run. The work is too brief to be worth starting Prefect for.
    """
    import asyncio

    from proofmill.engine.engine import directly

    graph = Graph(workspace, only=None)
    with workspace.held():
        run = Run(workspace, graph, Options(gate=False))
        with run.recorded():
            asyncio.run(run.bring_up_to_date(directly))
            run.publish()
    for error in run.summary.errors:
        workspace.reporter.warn(error)
