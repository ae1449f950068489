"""Runs a workspace for a command. Prefect is loaded and started only if some stage is stale."""

from proofmill.engine.lifecycle import perform_run
from proofmill.engine.run import Options, Run, Summary
from proofmill.engine.tasks import Tasks
from proofmill.notify.runs import run_and_notify
from proofmill.toolchain.prefect_server import configure_prefect, prefect_server
from proofmill.workspace import Workspace


def run_workspace(workspace: Workspace, options: Options) -> Summary:
    """Run what is stale, as a Prefect flow, and send the message that `[notify]` asks for."""
    return run_and_notify(workspace.root, workspace.reporter, options, run_on_prefect)


def update_marts(workspace: Workspace) -> None:
    """Bring shared stages and marts up to date over the last results, asking no model.

    It is recorded as a run. The work is too brief to be worth starting Prefect for.
    """
    summary = perform_run(workspace, Options(only=None, gate=False), run_without_prefect)
    for error in summary.errors:
        workspace.reporter.warn(error)


def run_on_prefect(run: Run) -> None:
    """Run the stale stages as the tasks of a new flow run, and publish the run."""
    configure_prefect()
    with prefect_server(run.workspace.reporter, meanwhile=_import_ahead) as server:
        from proofmill.flows.command import run_as_flow

        run_as_flow(run, server)


def _import_ahead() -> None:
    """These take seconds to import, so that is done while the server starts."""
    import proofmill.engine.engine
    import proofmill.flows.command  # noqa: F401


def run_without_prefect(run: Run) -> None:
    """Run the stale stages with no record in Prefect and no second try, and publish the run."""
    from proofmill.toolchain.interrupts import run_interruptibly

    run_interruptibly(run.bring_up_to_date(Tasks()))
    run.publish()
