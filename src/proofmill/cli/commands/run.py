"""`proofmill run`."""

from typing import Annotated

import typer

from proofmill.cli.commands.compare import say_regressions
from proofmill.cli.commands.init import starter_model
from proofmill.engine.run import Options, Summary
from proofmill.errors import listed, plural
from proofmill.running import run_workspace
from proofmill.terminal.folding import ALL_WARNINGS, say_some
from proofmill.terminal.live import showing_progress
from proofmill.terminal.options import AllStages, Only, as_typed, open_workspace, say
from proofmill.terminal.render import print_table, say_problems, without_blank_columns
from proofmill.warehouse.notices import ending_of, what_was_published

_HEADLINE_ROWS = 48
_ROWS_OF_A_LONGER_HEADLINE = 12
_INTERRUPTED = 130
_ALL_ERRORS = "--all-stages prints them all, and they are in the table stage_runs"


def run(
    context: typer.Context,
    only: Only = None,
    budget: Annotated[
        float | None, typer.Option(metavar="USD", min=0, help="Stop sending before this is spent.")
    ] = None,
    offline: Annotated[
        bool, typer.Option("--offline", help="Use the cache alone, and report what is missing.")
    ] = False,
    gate: Annotated[
        bool | None,
        typer.Option("--gate/--no-gate", help="Exit with 1 on a significant regression."),
    ] = None,
    force: Annotated[
        bool,
        typer.Option("--force", help="Run every stage, stale or not. Cached replies still count."),
    ] = False,
    all_stages: AllStages = False,
) -> None:
    """Run what is stale, and print the headline tables.

    Columns that are blank in every row are left out. The logic study's table by schema and variant
    is printed for cells of 64 answers or more.

    If more than half of a cell's replies are unreadable, cut off or refused, every run warns of it
    and quotes one. Failed requests are not counted, and the exam's reviews and the Lean judge's
    verdicts are counted separately. This warning does not affect the exit status.
    """
    options = Options(only or (), force=force, offline=offline, budget=budget, gate=gate)
    run_and_report(options, next_command=f"{as_typed(context)} report", all_stages=all_stages)


def run_and_report(
    options: Options, next_command: str | None = None, *, all_stages: bool = False
) -> None:
    try:
        with showing_progress(all_stages=all_stages) as reporter:
            summary = run_workspace(open_workspace(reporter), options)
    except KeyboardInterrupt:
        say("Interrupted. Every reply received is kept, and the next run goes on from there.")
        raise typer.Exit(_INTERRUPTED) from None
    print_summary(summary, all_stages=all_stages)
    if next_command and summary.headlines and summary.exit_status == 0:
        say(f"Next, to see the replies behind each figure: {next_command}")
    raise typer.Exit(summary.exit_status)


def print_summary(summary: Summary, *, all_stages: bool = False) -> None:
    for title, answer in summary.headlines.items():
        print(f"\n{title}")
        whole = all_stages or len(answer.rows) <= _HEADLINE_ROWS
        print_table(without_blank_columns(answer), None if whole else _ROWS_OF_A_LONGER_HEADLINE)
    print(flush=True)
    say_problems(summary.problems)
    say_some("warning", summary.warnings, ALL_WARNINGS, show_all=all_stages)
    if (tiny := starter_model()) in summary.local_models:
        say(f"{tiny} only shows the machinery: its scores mean nothing.")
    say_some("error", summary.errors, _ALL_ERRORS, show_all=all_stages)
    say(_closing_line(summary))
    if summary.regressions:
        say_regressions(summary.regressions)
        if any(each.flips for each in summary.regressions):
            say("`proofmill compare` lists the items that flipped.")


def _closing_line(summary: Summary) -> str:

    run = summary.manifest
    ran = sum(not stage.reused for stage in run.stages)
    if not ran and run.status == "complete":
        return f"Up to date: nothing was sent, and all {len(run.stages)} stages were reused."
    sent = (
        f"{plural(run.requests_sent, 'request')} sent" if run.requests_sent else "nothing was sent"
    )
    line = (
        f"Run {run.run_id} {ending_of(run)}: {ran} of {len(run.stages)} stages ran, {sent}, "
        f"{run.cache_hits:,} from the cache"
    )
    if run.cost_usd:
        line += f", ${run.cost_usd:,.4f}"
    if summary.estimated_usd:
        line += f" (${summary.estimated_usd:,.4f} of it estimated, where no tokens were counted)"
    if summary.unpriced:
        line += f" (not counting {listed(summary.unpriced)}: no price)"
    if run.requests_missing:
        line += f". The next run tries again for the {run.requests_missing:,} without a reply"
    return f"{line}. {what_was_published(run)}".rstrip()
