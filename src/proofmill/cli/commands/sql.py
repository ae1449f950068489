"""`proofmill sql`."""

import sys
from typing import Annotated

import typer

from proofmill.terminal.options import open_workspace
from proofmill.terminal.render import PrintFormat, print_answer
from proofmill.warehouse.notices import warn_if_stale


def sql(
    query: Annotated[
        str | None, typer.Argument(help="DuckDB SQL. Left out: standard input, or a shell.")
    ] = None,
    style: Annotated[
        PrintFormat, typer.Option("--format", help="How to print rows.")
    ] = PrintFormat.table,
) -> None:
    """Query the warehouse."""
    snapshot = open_workspace().snapshot()
    if query is None and sys.stdin.isatty():
        from proofmill.cli.shell import SqlShell  # A single query need not wait for this.

        SqlShell(snapshot, style).run()
        return
    query = sys.stdin.read() if query is None else query
    answer = snapshot.query(query)
    warn_if_stale(snapshot, query)
    if answer.columns:
        print_answer(answer, style)
