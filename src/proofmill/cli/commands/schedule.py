"""`proofmill schedule`."""

from contextlib import suppress
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from proofmill.cli.commands.run import print_summary
from proofmill.engine.graph import Graph
from proofmill.engine.run import Options, Run, Summary
from proofmill.errors import UserError
from proofmill.notify.runs import notify_of_kill, run_and_notify
from proofmill.terminal.live import LogReporter, showing_progress
from proofmill.terminal.options import Only, open_workspace, say
from proofmill.toolchain.prefect_server import configure_prefect, scheduling_server
from proofmill.toolchain.scheduling import deployment_name, sole_schedule, time_zone


def schedule(
    when: Annotated[
        str | None, typer.Argument(metavar="CRON", help='When to run, such as "0 2 * * *".')
    ] = None,
    cron: Annotated[str | None, typer.Option(hidden=True)] = None,
    timezone: Annotated[
        str | None, typer.Option(metavar="ZONE", help="Such as Asia/Tokyo. Default: the machine's.")
    ] = None,
    only: Only = None,
    budget: Annotated[
        float | None, typer.Option(metavar="USD", min=0, help="The most that each run may spend.")
    ] = None,
    port: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, max=65535, help="The private server's port."),
    ] = None,
) -> None:
    """Run on a cron schedule, as a Prefect deployment, until stopped."""
    if (when is None) == (cron is None):
        raise UserError('Give one schedule, such as `proofmill schedule "0 2 * * *"`.')
    cron, zone = when or cron or "", time_zone(timezone)
    workspace, options = open_workspace(), Options(only or (), budget=budget)
    # Report now whatever would stop the first run.
    for fault in Run(workspace, Graph(workspace, options.only), options).graph.faults.values():
        workspace.reporter.warn(fault)
    configure_prefect()
    from proofmill.flows.schedule import next_firings, serve, ui_url

    next_firings(cron, zone)  # A bad schedule is refused before a server starts.
    name = deployment_name(workspace.root)

    def announce() -> None:
        print(f'Serving proofmill/{name} at "{cron}", time zone {zone}.')
        for firing in next_firings(cron, zone):
            print(f"Next: {firing:%a %Y-%m-%d %H:%M:%S %z}")
        print(f"Prefect UI: {ui_url(server)}", flush=True)
        say("Leave this running. Ctrl-C stops it.")

    run_once = partial(_run_once, workspace.root, options)
    on_crash = partial(_notify_of_kill, workspace.root)
    with (
        suppress(KeyboardInterrupt),
        sole_schedule(name),
        scheduling_server(port, workspace.reporter) as server,
    ):
        serve(
            run_once,
            server,
            name=name,
            cron=cron,
            timezone=zone,
            on_ready=announce,
            on_crash=on_crash,
        )
    say("Stopped. Nothing more will run until you start the schedule again.")


def _run_once(root: Path, options: Options) -> Summary:
    from proofmill.flows.tasks import StageTasks

    say(f"Scheduled run at {datetime.now().astimezone():%Y-%m-%d %H:%M:%S %z}.")
    try:
        with showing_progress() as reporter:
            summary = run_and_notify(root, reporter, options, StageTasks().bring_up_to_date)
    except (UserError, OSError) as error:
        say(f"error: {error}")
        raise
    print_summary(summary)
    return summary


def _notify_of_kill(root: Path) -> None:
    notify_of_kill(root, LogReporter())
