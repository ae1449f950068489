"""Let people label the Lean study's explanations and proofs, in a spreadsheet."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from proofmill.errors import UserError, plural, suggest
from proofmill.files import write_atomically
from proofmill.reading.sources import SourceFile
from proofmill.reading.text import codec_name
from proofmill.studies.lean.evaluate.labels import Labeller
from proofmill.studies.lean.evaluate.sheets import SHEETS, current_ids, known_ids, read_sheet
from proofmill.terminal.cells import csv_cell
from proofmill.terminal.formats import excel_csv
from proofmill.terminal.hooks import CommandHost
from proofmill.terminal.options import open_workspace, printable, say
from proofmill.terminal.render import say_problem

_MAX_CELL_UNITS = 32_000  # Excel's limit is 32,767 UTF-16 units.
_CUT_NOTICE = " … (cut to fit a cell)"

label = typer.Typer(help=__doc__, no_args_is_help=True)


class SheetKind(StrEnum):
    """What a sheet asks people to label."""

    steps = "steps"
    points = "points"


LabellerName = Annotated[
    str, typer.Option("--labeller", metavar="NAME", help="Whose labels. Each name is kept apart.")
]


@label.command()
def export(
    file: Annotated[
        Path | None, typer.Argument(help="A new CSV file. Left out: steps.csv or points.csv.")
    ] = None,
    kind: Annotated[
        SheetKind, typer.Option(help="Explanations of steps, or the key points of proofs.")
    ] = SheetKind.steps,
    only: Annotated[
        list[str] | None,
        typer.Option(metavar="EXPERIMENT", help="Just this experiment. It may be repeated."),
    ] = None,
    name: LabellerName = "human",
    sample: Annotated[
        int | None,
        typer.Option(
            metavar="N", min=1, help="Just N steps, or N proofs' points, taken at random."
        ),
    ] = None,
    seed: Annotated[int, typer.Option(metavar="N", help="Decides what --sample takes.")] = 0,
) -> None:
    """Write a sheet to fill in, with the labels that are already imported."""
    store = open_workspace().store
    target = file or Path(f"{kind}.csv")
    if target.suffix.lower() in (".xlsx", ".xls", ".ods", ".tsv"):
        raise UserError(f"{target}: the sheet is written as CSV. Name it {target.stem}.csv.")
    if target.exists():
        raise UserError(f"{target}: exists already, and may hold labels. Name another file.")
    run = store.newest_published()
    ran = {each.id.experiment or "" for each in run.results} - {""} if run else set()
    for experiment in only or ():
        if ran and experiment not in ran:
            raise UserError(f"--only: no experiment '{experiment}' ran. {suggest(experiment, ran)}")
    labels = Labeller(store.folder, name).labels()
    rows = list(SHEETS[kind].rows(store, only or (), labels, sample, seed))
    if len(rows) == 1:
        needs = "a method that explains steps" if kind is SheetKind.steps else "key_points"
        raise UserError(f"There are no {kind} to label. Run a Lean experiment that has {needs}.")
    write_atomically(target, excel_csv(map(_cell, row) for row in rows))
    how = (
        "x under `correct` or under each fault"
        if kind is SheetKind.steps
        else "met, partly or missed"
    )
    print(printable(f"Wrote {plural(len(rows) - 1, 'row')} to {target}. Mark each with {how}."))


@label.command("import")
def import_(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(help="A filled-in sheet of either kind.")],
    name: LabellerName = "human",
    encoding: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="For a sheet that is not UTF-8. Left out: it is guessed."
        ),
    ] = None,
) -> None:
    """Store a sheet's labels, and bring the tables up to date. No model is asked."""
    try:
        encoding = None if encoding is None else codec_name(encoding)
    except ValueError as error:
        raise UserError(f"--encoding: {error}.") from None
    sheet = SourceFile(file.absolute(), str(file), encoding=encoding, encoding_option="--encoding")
    workspace = open_workspace()
    labeller = Labeller(workspace.store.folder, name)
    if not (known := known_ids(workspace.store)):
        raise UserError("This workspace has nothing to label. Run a Lean experiment first.")
    labels, unmarked, problems = read_sheet(sheet, known)
    for problem in problems:
        say_problem(problem)
    bad_rows = sum(not problem.warning for problem in problems)
    changed = labeller.add(labels, file)
    print(
        f"Imported {plural(len(labels), 'label')} by {labeller.name}, {changed:,} new or changed. "
        f"Left out: {plural(unmarked, 'unmarked row')}, {plural(bad_rows, 'bad row')}."
    )
    if outdated := len(labels.keys() - current_ids(workspace.store)):
        say(
            f"warning: {plural(outdated, 'label')} will not count, because the text has changed "
            "since the sheet was exported. Export a new sheet to label the current text."
        )
    host: CommandHost = context.obj
    try:
        if labels:
            host.update_marts(workspace)
    except UserError as error:
        raise UserError(f"{error} The labels are stored, and the next run shows them.") from None
    raise typer.Exit(2 if bad_rows else 0)


def _cell(value: object) -> str:
    """Write a value so that a spreadsheet neither runs it nor finds it too long."""
    text = printable(csv_cell(value))
    units = text.encode("utf-16-le")
    if len(units) <= 2 * _MAX_CELL_UNITS:
        return text
    return units[: 2 * _MAX_CELL_UNITS].decode("utf-16-le", errors="ignore") + _CUT_NOTICE
