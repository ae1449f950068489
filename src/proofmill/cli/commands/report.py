"""`proofmill report`."""

from pathlib import Path
from typing import Annotated

import typer

from proofmill.errors import UserError
from proofmill.report.page import build_page
from proofmill.stats.history import History
from proofmill.stats.naming import run_named
from proofmill.terminal.options import open_workspace, say, write_output
from proofmill.warehouse.notices import warn_if_stale


def report(
    output: Annotated[
        Path, typer.Option(metavar="FILE", help="Where to write it; - is standard output.")
    ] = Path("report.html"),
    against: Annotated[
        str | None,
        typer.Option(
            metavar="RUN",
            help="The run to show changes against: the start of its id, or previous. Without it, "
            "each cell has the same baseline as in `compare` and the gate.",
        ),
    ] = None,
) -> None:
    """Write the latest results as one HTML file that works offline."""
    if output.is_dir():
        raise UserError(f"--output: {output} is a folder. Name a file, such as report.html.")
    workspace = open_workspace()
    workspace.check_output(output)

    snapshot = workspace.snapshot()
    baseline = None
    if against is not None and snapshot.manifest:
        baseline = run_named(History(snapshot.store, {}), snapshot.manifest, against)
    page = build_page(snapshot, workspace.root.name, against=baseline)
    warn_if_stale(snapshot)
    if write_output(output, page.html):
        say(f"Wrote {output} ({len(page.html.encode()) / 1e6:.1f} MB).")
    if page.left_out:
        say(f"To keep it small, it leaves out {page.left_out}. The figures count them all.")
