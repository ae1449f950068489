"""The steps that every run takes, whether or not Prefect records it."""

from collections.abc import Callable

from proofmill.engine.graph import Graph
from proofmill.engine.run import Options, Run, Summary
from proofmill.workspace import Workspace


def perform_run(
    workspace: Workspace, options: Options, run_stale: Callable[[Run], None]
) -> Summary:
    """Hold the workspace, reuse what is stored, and record the run however it ends.

    `run_stale` is called only if something is stale. It must bring the run up to date and
    publish it.
    """
    # A run that can do nothing is still recorded if it leaves old tables behind.
    has_tables = workspace.store.newest_published() is not None
    graph = Graph(
        workspace, options.only, options.train, keep_going=has_tables, offline=options.offline
    )
    with workspace.held():
        run = Run(workspace, graph, options)
        with run.recorded():
            if run.ledger.reuse_stored():
                run.publish()
            else:
                run_stale(run)
    return run.summary
