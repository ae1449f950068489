"""`proofmill sql`."""

import sys
from typing import Annotated

import typer

from proofmill.terminal.options import Folder, open_workspace
from proofmill.terminal.render import Format, print_answer


def sql(
    query: Annotated[
        str | None, typer.Argument(help="DuckDB SQL. Left out: standard input, or a shell.")
    ] = None,
    style: Annotated[Format, typer.Option("--format", help="How to print rows.")] = Format.table,
    folder: Folder = None,
) -> None:
    """Query the warehouse."""
    from proofmill.warehouse.notices import warn_if_stale

    snapshot = open_workspace().snapshot()
    if query is None and sys.stdin.isatty():
        from proofmill.cli.shell import Shell

        Shell(snapshot, style).run()
        return
    query = sys.stdin.read() if query is None else query
    answer = snapshot.query(query)
    warn_if_stale(snapshot, query)
    if answer.columns:
        print_answer(answer, style)
