"""`proofmill book`: a Lean experiment as a document."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from proofmill.config.loading import load_config
from proofmill.errors import UserError, plural, suggest
from proofmill.extend.registry import installed_studies
from proofmill.studies.lean.book.blueprint import as_blueprint
from proofmill.studies.lean.book.document import Book
from proofmill.studies.lean.book.html import as_html
from proofmill.studies.lean.book.loading import Cell, load_book
from proofmill.studies.lean.book.markdown import as_markdown
from proofmill.studies.lean.book.output import write_files
from proofmill.studies.lean.settings import LeanExperiment
from proofmill.terminal.options import open_workspace, printable, say
from proofmill.warehouse.order import CellOrder
from proofmill.warehouse.query import Snapshot

_FIRST = "Left out: the first in the config."


class BookFormat(StrEnum):
    html = "html"
    markdown = "markdown"
    blueprint = "blueprint"


def book(
    output: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Left out: book, or for a blueprint, blueprint."),
    ] = None,
    format_: Annotated[
        BookFormat, typer.Option("--format", help="A blueprint is LaTeX for leanblueprint.")
    ] = BookFormat.html,
    experiment: Annotated[str | None, typer.Option(metavar="NAME", help=_FIRST)] = None,
    model: Annotated[str | None, typer.Option(metavar="NAME", help=_FIRST)] = None,
    method: Annotated[str | None, typer.Option(metavar="NAME", help=_FIRST)] = None,
) -> None:
    """Write a Lean experiment's latest results as a book. No model is asked."""
    folder = output or Path("blueprint" if format_ is BookFormat.blueprint else "book")
    if folder.exists() and not folder.is_dir():
        raise UserError(f"--output: {folder} is a file. Name a folder.")
    workspace = open_workspace()
    experiments = load_config(workspace.config_file, installed_studies()).experiments
    snapshot = workspace.snapshot()
    cell = _chosen(_cells(snapshot, list(experiments)), experiment, model, method)
    settings = experiments.get(cell.experiment)
    language = settings.language if isinstance(settings, LeanExperiment) else "en"

    loaded = load_book(snapshot, cell, language)
    if not loaded.entries:
        raise UserError(f"[lean.{cell.experiment}]: its source gave nothing to put in a book.")
    files = {folder / name: text for name, text in _files(loaded, format_).items()}
    write_files(workspace, files)
    say(
        f"Wrote {next(iter(files))}: {plural(len(loaded.entries), 'declaration')} of experiment "
        f"{cell.experiment}, by model {cell.model} and method {cell.method}, repeat 1."
    )
    if lacking := sum(each.shortfall is not None for each in loaded.entries):
        say(f"The prose of {lacking:,} of them is missing or cut short. The book marks each one.")


def _cells(snapshot: Snapshot, experiments: list[str]) -> list[Cell]:
    """The cells that have been translated, in the config's order."""
    stages = (each.id for each in (snapshot.manifest.results if snapshot.manifest else ()))
    cells = {
        Cell(each.experiment, each.model, each.method)
        for each in stages
        if each.stage == "lean.generate" and each.experiment and each.model and each.method
    }
    if not cells:
        raise UserError("There is no Lean result yet. Run a [lean.NAME] experiment first.")
    order = CellOrder(snapshot.store, snapshot.manifest)
    places = {name: place for place, name in enumerate(experiments)}
    return sorted(
        cells, key=lambda cell: (places.get(cell.experiment, len(places)), order.key(*cell))
    )


def _chosen(cells: list[Cell], *wanted: str | None) -> Cell:
    for place, (option, name) in enumerate(zip(Cell._fields, wanted, strict=True)):
        names = [cell[place] for cell in cells]
        if name is not None and name not in names:
            raise UserError(f"--{option}: '{name}' has no Lean result. {suggest(name, names)}")
        cells = [cell for cell in cells if name in (None, cell[place])]
    return cells[0]


def _files(loaded: Book, format_: BookFormat) -> dict[str, str]:
    """The text of each file, the main one first."""
    if format_ is BookFormat.blueprint:
        return as_blueprint(loaded)
    if format_ is BookFormat.markdown:
        return {"book.md": printable(as_markdown(loaded))}
    return {"index.html": as_html(loaded)}
