"""`proofmill bundle`."""

from pathlib import Path
from typing import Annotated

import typer

from proofmill.errors import plural
from proofmill.maintenance.bundle.writing import write_bundle
from proofmill.running import run_without_prefect
from proofmill.terminal.options import open_workspace, printable, say


def bundle(
    file: Annotated[Path, typer.Argument(help="A new file, such as study.zip.")],
    no_sources: Annotated[
        bool, typer.Option("--no-sources", help="List the sources by digest, and leave them out.")
    ] = False,
) -> None:
    """Write one zip from which others get the same tables offline."""
    written = write_bundle(open_workspace(), file, run_without_prefect, sources=not no_sources)
    for caveat in written.caveats:
        say(f"warning: {caveat}")
    replies = "1 reply" if written.replies == 1 else f"{written.replies:,} replies"
    print(printable(f"Wrote the config, {plural(written.files, 'file')} and {replies} to {file}."))
    if written.left_out:
        print(f"Its BUNDLE.md lists {plural(written.left_out, 'file')} for the reader to add.")
