"""`proofmill init` and `proofmill prompts`: the files that a workspace starts from."""

import tomllib
from pathlib import Path
from typing import Annotated

import typer

from proofmill.errors import UserError
from proofmill.terminal.options import Folder, as_typed

STARTER = Path(__file__).with_name("starter.toml")


def init(
    context: typer.Context,
    directory: Annotated[Path, typer.Argument(metavar="[DIR]", help="Where to write it.")] = Path(),
    folder: Folder = None,
) -> None:
    """Write a starter workspace that runs as it is."""
    from proofmill.workspace import CONFIG_NAME

    config = directory / CONFIG_NAME
    if config.exists():
        raise UserError(f"{config} already exists. Edit it, or name another folder.")
    for name in ("cache", "warehouse"):
        (directory / name).mkdir(parents=True, exist_ok=True)
    config.write_text(starter_config(), encoding="utf-8")
    if not (ignore := directory / ".gitignore").exists():
        ignore.write_text("/cache/\n/warehouse/\n", encoding="utf-8")
    print(f"Wrote {config}. Next: {as_typed(context, directory)} run")


def starter_model() -> str:
    return str(tomllib.loads(STARTER.read_text("utf-8"))["models"]["tiny"]["local"])


def starter_config() -> str:
    from proofmill.extend.registry import installed_studies

    models = STARTER.read_text(encoding="utf-8")
    studies = reversed([*installed_studies().values()])
    return "\n".join([models, *(study.starter for study in studies if study.starter)])


def prompts(
    name: Annotated[str | None, typer.Argument(help="Left out: list the names.")] = None,
    folder: Folder = None,
) -> None:
    """Print a built-in prompt. Save it as prompts/NAME.txt to override it."""
    from proofmill.extend.registry import prompt_library

    library = prompt_library(Path.cwd())
    print(library.original(name) if name else "\n".join(library.built_in))
