"""What the commands share."""

import os
import re
import shlex
import shutil
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from proofmill.errors import UserError
from proofmill.files import write_atomically

if TYPE_CHECKING:
    from proofmill.progress import Reporter
    from proofmill.workspace import Workspace

_ENTERED = "proofmill.entered"
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def _enter(context: typer.Context, folder: Path | None) -> None:
    if folder is not None:
        if not folder.is_dir():
            raise UserError(f"-C: there is no folder {folder}. `proofmill init DIR` makes one.")
        os.chdir(folder)
        context.meta[_ENTERED] = context.meta.get(_ENTERED, Path()) / folder


Folder = Annotated[
    Path | None,
    typer.Option(
        "-C",
        metavar="DIR",
        callback=_enter,
        expose_value=False,
        help="Act as if started in this folder.",
    ),
]
Only = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME", help="Just this experiment or study. It may be repeated."),
]


def as_typed(context: typer.Context, folder: Path = Path()) -> str:
    """How the user's next command on the workspace in `folder` begins, in the same shell."""
    program = "proofmill" if shutil.which("proofmill") else sys.argv[0]
    folder = context.meta.get(_ENTERED, Path()) / folder
    return shlex.join([program] if folder == Path() else [program, "-C", str(folder)])


def open_workspace(reporter: "Reporter | None" = None) -> "Workspace":
    from proofmill.terminal.live import LogReporter
    from proofmill.workspace import Workspace

    return Workspace(Path.cwd(), reporter or LogReporter())


def write_output(file: Path | None, text: str) -> bool:
    """Write to `file`, or for None or `-` to standard output. Says whether it was a file."""
    if file is None or file == Path("-"):
        sys.stdout.write(text)
        return False
    if file.exists() and not file.is_file():
        file.write_text(text, encoding="utf-8")  # A pipe or a device must not be replaced.
    else:
        write_atomically(file.resolve(), text)
    return True


def say(message: str) -> None:
    print(printable(message), file=sys.stderr)


def printable(text: str) -> str:
    """`text` with control characters spelt out, so that a reply cannot drive the terminal."""
    return _CONTROL.sub(lambda match: match[0].encode("unicode_escape").decode(), text)
