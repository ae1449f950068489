"""`proofmill init`: the files that a workspace starts from."""

import tomllib
from pathlib import Path
from typing import Annotated

import typer

from proofmill.config.starter import STARTER
from proofmill.errors import UserError
from proofmill.extend.registry import installed_studies
from proofmill.terminal.options import as_typed
from proofmill.workspace import CONFIG_NAME


def init(
    context: typer.Context,
    directory: Annotated[Path, typer.Argument(metavar="[DIR]", help="Where to write it.")] = Path(),
) -> None:
    """Write a starter workspace that runs as it is."""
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
    """Return the Hugging Face id of the starter's tiny model."""
    return str(tomllib.loads(STARTER.read_text("utf-8"))["models"]["tiny"]["local"])


def starter_config() -> str:
    """Return the config that `init` writes: the models, then each study's example."""
    models = STARTER.read_text(encoding="utf-8")
    studies = reversed([*installed_studies().values()])
    return "\n".join([models, *(study.starter for study in studies if study.starter)])
