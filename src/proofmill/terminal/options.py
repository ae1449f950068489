"""The options that commands share, and their ways to open a workspace and to write."""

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

_FOLDER_KEY = "proofmill.entered"
_CONTROL_CHARACTERS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def _change_folder(context: typer.Context, folder: Path | None) -> None:
    if folder is not None:
        if not folder.is_dir():
            raise UserError(f"-C: there is no folder {folder}. `proofmill init DIR` makes one.")
        os.chdir(folder)
        context.meta[_FOLDER_KEY] = context.meta.get(_FOLDER_KEY, Path()) / folder


Folder = Annotated[
    Path | None,
    typer.Option(
        "-C",
        metavar="DIR",
        callback=_change_folder,
        expose_value=False,
        help="Act as if started in this folder.",
    ),
]
Only = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME", help="Just this experiment or study. It may be repeated."),
]
AllStages = Annotated[
    bool, typer.Option("--all-stages", help="Print every stage, warning and error; sum up none.")
]


def as_typed(context: typer.Context, folder: Path = Path()) -> str:
    """Return what the user must type, in the same shell, to start a command on `folder`."""
    program = "proofmill" if shutil.which("proofmill") else sys.argv[0]
    folder = context.meta.get(_FOLDER_KEY, Path()) / folder
    return shlex.join([program] if folder == Path() else [program, "-C", str(folder)])


def open_workspace(reporter: "Reporter | None" = None) -> "Workspace":
    """Open the workspace in the current folder."""
    # `--help` imports this module, and must not wait for the warehouse.
    from proofmill.terminal.live import LogReporter
    from proofmill.workspace import Workspace

    return Workspace(Path.cwd(), reporter or LogReporter())


def write_output(file: Path | None, text: str) -> bool:
    """Write to `file`, or to standard output for None or `-`. Return whether it was a file."""
    if file is None or file == Path("-"):
        sys.stdout.write(text)
        return False
    if file.exists() and not file.is_file():
        file.write_text(text, encoding="utf-8")  # A pipe or a device must not be replaced.
    else:
        write_atomically(file.resolve(), text)
    return True


def say(message: str) -> None:
    """Print a message on standard error."""
    print(printable(message), file=sys.stderr, flush=True)


def printable(text: str) -> str:
    """Spell out control characters, so that a reply cannot drive the terminal."""
    return _CONTROL_CHARACTERS.sub(lambda match: match[0].encode("unicode_escape").decode(), text)
