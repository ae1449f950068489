"""The `proofmill` command."""

import atexit
import gc
import io
import os
import signal
import sys
from importlib.metadata import version
from typing import TYPE_CHECKING, Annotated

import typer

from proofmill.cli.loader import LazyGroup
from proofmill.errors import UserError
from proofmill.terminal.hooks import CommandHost
from proofmill.terminal.options import Folder, say
from proofmill.toolchain.import_path import protect_child_imports

if TYPE_CHECKING:
    from proofmill.workspace import Workspace

_OBJECTS_BETWEEN_COLLECTIONS = 50_000
_COLLECTIONS_BETWEEN_OLDER_GENERATIONS = 30

app = typer.Typer(
    cls=LazyGroup,
    help="Measure how well language models reason: ingest, ask, check, and query in SQL.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"proofmill {version('proofmill')}")
        raise typer.Exit


@app.callback()
def _start(
    context: typer.Context,
    folder: Folder = None,
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    context.obj = CommandHost(_update_marts)


def _update_marts(workspace: "Workspace") -> None:
    from proofmill.running import update_marts  # Most commands never need the engine.

    update_marts(workspace)


def main() -> None:
    """Run the command line. Bad input and system errors get one message, and exit status 2."""
    protect_child_imports()
    _collect_garbage_rarely()
    # Frames are the size of a piece, for which more threads only cost CPU time and memory.
    os.environ.setdefault("POLARS_MAX_THREADS", "1")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        app(prog_name="proofmill")
    except (UserError, OSError) as error:
        say(f"error: {_error_message(error)}")
        sys.exit(2)


def _collect_garbage_rarely() -> None:
    """Most objects here are modules and classes, which never become garbage."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS, _COLLECTIONS_BETWEEN_OLDER_GENERATIONS)
    atexit.register(gc.freeze)  # Otherwise Python searches them all once more as it exits.


def _error_message(error: Exception) -> str:
    if not isinstance(error, OSError):
        return str(error)
    where = f"{error.filename}: " if error.filename else ""
    full = "space" in str(error).lower() or "quota" in str(error).lower()
    advice = "Free some space" if full else "Mend that"
    return f"{where}{error.strerror or error}. {advice} and try again; nothing stored was lost."
