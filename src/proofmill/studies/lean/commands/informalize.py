"""`proofmill informalize`: one Lean file, straight to the terminal."""

from pathlib import Path
from typing import Annotated

import typer

from proofmill.config.starter import STARTER
from proofmill.studies.lean.translate.markdown import section
from proofmill.studies.lean.translate.one_file import FileTranslator
from proofmill.terminal.live import showing_progress
from proofmill.terminal.options import open_workspace, printable
from proofmill.toolchain.home import home
from proofmill.workspace import CONFIG_NAME


def informalize(
    file: Annotated[
        str, typer.Argument(metavar="FILE.lean", help="Lean checks it, which runs its code.")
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
    """Print a Lean file's theorems and proofs in English, as Markdown."""
    with showing_progress(all_stages=True) as reporter:
        if Path(CONFIG_NAME).exists():
            workspace = open_workspace(reporter)
            translator = FileTranslator(
                workspace.config_file, workspace.root, workspace.cache_dir, reporter
            )
        else:
            translator = FileTranslator(STARTER, home(), home() / "cache", reporter)
        results = translator.informalize(file, model, method, theorem)
    print(printable("\n\n".join(section(*result) for result in results)))
    if any(translation and translation.status == "error" for _, translation in results):
        raise typer.Exit(1)
