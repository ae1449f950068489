"""`proofmill informalize`: Lean files, straight to the terminal."""

from pathlib import Path
from typing import Annotated

import typer

from proofmill.config.starter import STARTER
from proofmill.studies.lean.translate.markdown import sections
from proofmill.studies.lean.translate.one_file import FileTranslator
from proofmill.terminal.live import showing_progress
from proofmill.terminal.options import open_workspace, printable
from proofmill.toolchain.home import home
from proofmill.workspace import CONFIG_NAME


def informalize(
    file: Annotated[
        str,
        typer.Argument(
            metavar="PATH", help="A .lean file or a folder. Checking a file runs its code."
        ),
    ],
    model: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Left out: the first Lean experiment's, else the first."),
    ] = None,
    method: Annotated[
        str, typer.Option(metavar="NAME", help="stepwise, templated, flat or direct.")
    ] = "stepwise",
    theorem: Annotated[str | None, typer.Option(metavar="NAME", help="Just this one.")] = None,
) -> None:
    """Print the definitions, theorems and proofs of Lean files in words, as Markdown."""
    with showing_progress(all_stages=True) as reporter:
        if Path(CONFIG_NAME).exists():
            workspace = open_workspace(reporter)
            translator = FileTranslator(
                workspace.config_file, workspace.root, workspace.cache_dir, reporter
            )
        else:
            translator = FileTranslator(STARTER, home(), home() / "cache", reporter)
        results = translator.informalize(file, model, method, theorem)
    print(printable(sections(results, translator.language)))
    if any(translation and translation.status == "error" for _, translation in results):
        raise typer.Exit(1)
    if translator.bad_files:
        raise typer.Exit(2)
