"""`proofmill finetune`."""

from pathlib import Path
from typing import Annotated

import typer

from proofmill.cli.commands.run import run_and_report
from proofmill.engine.run import Options
from proofmill.errors import plural
from proofmill.maintenance.training_export import training_lines
from proofmill.terminal.live import showing_progress
from proofmill.terminal.options import open_workspace, say, write_output
from proofmill.terminal.render import say_problem


def finetune(
    name: Annotated[str, typer.Argument(metavar="NAME", help="An entry [finetune.NAME].")],
    export: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Train nothing; write the training set as chat JSONL."),
    ] = None,
) -> None:
    """Train a model now, or export its training set. `run` trains what it needs by itself."""
    if export is None:
        run_and_report(Options(only=None, train=[name]))
    else:
        _export(name, export)


def _export(name: str, file: Path) -> None:

    with showing_progress() as reporter:
        workspace = open_workspace(reporter)
        workspace.check_output(file)
        lines, problems = training_lines(workspace, name)
    write_output(file, "".join(lines))
    for problem in problems:
        say_problem(problem)
    say(f"Wrote {plural(len(lines), 'example')} to {file}.")
    raise typer.Exit(0 if all(problem.warning for problem in problems) else 2)
