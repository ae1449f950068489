"""`proofmill sql`."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from proofmill.cli.options import Folder, open_workspace, printable
from proofmill.cli.render import Format, print_answer, print_table
from proofmill.errors import UserError

if TYPE_CHECKING:
    from proofmill.warehouse.query import Snapshot

_SHELL_ROWS = 100


def sql(
    query: Annotated[
        str | None, typer.Argument(help="DuckDB SQL. Left out: standard input, or a shell.")
    ] = None,
    style: Annotated[Format, typer.Option("--format", help="How to print rows.")] = Format.table,
    folder: Folder = None,
) -> None:
    """Query the warehouse."""
    snapshot = open_workspace().snapshot()
    if query is None and sys.stdin.isatty():
        _shell(snapshot)
        return
    answer = snapshot.query(sys.stdin.read() if query is None else query)
    if answer.columns:
        print_answer(answer, style)


def _shell(snapshot: "Snapshot") -> None:
    print("End each query with a semicolon. `show tables;` lists the tables; Ctrl-D leaves.")
    lines: list[str] = []
    while True:
        try:
            lines.append(input("   …> " if lines else "sql> "))
        except EOFError:
            return
        if lines[-1].rstrip().endswith(";"):
            try:
                print_table(snapshot.query("\n".join(lines)), _SHELL_ROWS)
            except UserError as error:
                print(printable(str(error)), file=sys.stderr)
            lines.clear()
