"""`proofmill export`: results as files for other tools."""

import re
from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from proofmill.errors import UserError, plural, suggest
from proofmill.files import replacing
from proofmill.plugins import loading, registered
from proofmill.terminal.formats import as_jsonl, as_latex, as_markdown, as_spreadsheet
from proofmill.terminal.hooks import NamedExport
from proofmill.terminal.options import open_workspace, say, write_output
from proofmill.terminal.render import print_text
from proofmill.warehouse.notices import warn_if_stale
from proofmill.warehouse.query import Answer, Snapshot


class FileFormat(StrEnum):
    """The kinds of file that `export` can write."""

    csv = "csv"
    jsonl = "jsonl"
    parquet = "parquet"
    markdown = "markdown"
    latex = "latex"
    svg = "svg"
    png = "png"


_BY_SUFFIX = {f".{style}": style for style in FileFormat} | {
    ".md": FileFormat.markdown,
    ".tex": FileFormat.latex,
}
_IMAGES = (FileFormat.svg, FileFormat.png)
_WRITERS: dict[FileFormat, Callable[[Answer], str]] = {
    FileFormat.csv: as_spreadsheet,
    FileFormat.jsonl: as_jsonl,
    FileFormat.markdown: as_markdown,
    FileFormat.latex: as_latex,
}


def export(
    what: Annotated[
        str,
        typer.Argument(
            metavar="WHAT",
            help="A table, a query, figures, or pairs (Lean proofs with their translations).",
        ),
    ],
    output: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Left out: standard output. For figures, a folder (figures/)."
        ),
    ] = None,
    style: Annotated[
        FileFormat | None, typer.Option("--format", help="Left out: told by the file's suffix.")
    ] = None,
) -> None:
    """Write a table, a query's rows or the figures for other tools."""
    workspace = open_workspace()
    if output:
        workspace.check_output(output)
    snapshot = workspace.snapshot()
    if what == "figures":
        _export_figures(snapshot, output or Path("figures"), style or FileFormat.svg)
        return
    file = None if output == Path("-") else output
    style = style or (_BY_SUFFIX.get(file.suffix.lower()) if file else None)
    if point := registered("exports").get(what):
        with loading(point):
            named: NamedExport = point.load()
        if named.needs not in snapshot.tables:
            raise UserError(f"There are no {what} yet. {named.advice}")
        _export_rows(snapshot, named.query, file, style or FileFormat.jsonl, named.noun)
    elif file and style is None:
        raise UserError(
            f"{file}: its suffix tells no format. End it in .csv, .jsonl, .parquet, .md or .tex, "
            "or give --format."
        )
    else:
        _export_rows(snapshot, _query_for(what, snapshot), file, style or FileFormat.csv, "row")


def _export_figures(snapshot: Snapshot, folder: Path, style: FileFormat) -> None:
    if style not in _IMAGES or folder.suffix.lower() in _BY_SUFFIX or folder == Path("-"):
        raise UserError("Each figure is a file. Give --output a folder, and --format svg or png.")

    # Altair is slow to import, and an export of rows does not need it.
    from proofmill.report.figures import figures, render

    if not (charts := figures(snapshot)):
        raise UserError("There are no figures yet. Start with `proofmill run`.")
    warn_if_stale(snapshot)
    for name, chart in charts.items():
        with replacing(folder / f"{name}.{style}") as temporary:
            temporary.write_bytes(render(chart, "png" if style is FileFormat.png else "svg"))
    say(f"Wrote {plural(len(charts), 'figure')} to {folder}.")


def _query_for(what: str, snapshot: Snapshot) -> str:
    """Return a query for the table that `what` names, or `what` itself if it is a query."""
    name = re.fullmatch(r"(history\.)?(\w*)", what.strip().lower())
    if name is None:
        return what
    if name[2] not in snapshot.tables:
        advice = suggest(name[2], [*snapshot.tables, "figures", *registered("exports")])
        first = "" if snapshot.manifest else " Tables come with the first `proofmill run`."
        raise UserError(f"There is no table '{name[2]}'. {advice}{first}")
    return f'from {name[1] or ""}"{name[2]}"'


def _export_rows(
    snapshot: Snapshot, query: str, file: Path | None, style: FileFormat, noun: str
) -> None:

    if style in _IMAGES:
        raise UserError(f"Rows cannot be written as {style}. Try `proofmill export figures`.")
    if file and file.is_dir():
        raise UserError(f"{file} is a folder. Name a file in it.")
    warn_if_stale(snapshot, query)
    if style is FileFormat.parquet:
        count = _write_parquet(snapshot, query, file)
    else:
        answer = snapshot.query(query)
        if not answer.columns:
            raise UserError("That statement gives no rows. Name a table, or write a select.")
        if file is None:
            print_text(_WRITERS[style](answer))
            return
        write_output(file, _WRITERS[style](answer))
        count = len(answer.rows)
    say(f"Wrote {plural(count, noun)} to {file}.")


def _write_parquet(snapshot: Snapshot, query: str, file: Path | None) -> int:
    if file is None or (file.exists() and not file.is_file()):
        raise UserError("Parquet is written only to a file. Name one with --output.")
    return snapshot.write_parquet(query, file.resolve())
