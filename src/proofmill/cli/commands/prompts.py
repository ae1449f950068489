"""`proofmill prompts`."""

from pathlib import Path
from typing import Annotated

import typer

from proofmill.extend.registry import prompt_library


def prompts(
    name: Annotated[str | None, typer.Argument(help="Left out: list the names.")] = None,
) -> None:
    """Print a built-in prompt. Save it as prompts/NAME.txt to override it."""
    library = prompt_library(Path.cwd())
    print(library.original(name) if name else "\n".join(library.built_in))
