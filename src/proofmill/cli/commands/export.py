"""`proofmill export`: results as files for other tools."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from proofmill.errors import UserError, plural, suggest
from proofmill.files import replacing
from proofmill.plugins import is_built_in, loading, registered
from proofmill.terminal.formats import as_jsonl, as_latex, as_markdown, as_spreadsheet
from proofmill.terminal.hooks import NamedExport
from proofmill.terminal.options import open_workspace, say
from proofmill.terminal.render import print_text
from proofmill.warehouse.by_key import batches_by_key, write_batches
from proofmill.warehouse.notices import warn_if_stale
from proofmill.warehouse.query import Answer, Snapshot
from proofmill.warehouse.views import RUN_TABLES

if TYPE_CHECKING:
    from proofmill.paper.tables import NamedTable


class FileFormat(StrEnum):
    """The kinds of file that `export` can write."""

    csv = "csv"
    jsonl = "jsonl"
    parquet = "parquet"
    markdown = "markdown"
    latex = "latex"
    svg = "svg"
    png = "png"
    pdf = "pdf"


_BY_SUFFIX = {f".{style}": style for style in FileFormat} | {
    ".md": FileFormat.markdown,
    ".tex": FileFormat.latex,
}
_IMAGES: dict[FileFormat, Literal["svg", "png", "pdf"]] = {
    FileFormat.svg: "svg",
    FileFormat.png: "png",
    FileFormat.pdf: "pdf",
}
_WRITERS: dict[FileFormat, Callable[[Answer], str]] = {
    FileFormat.csv: as_spreadsheet,
    FileFormat.jsonl: as_jsonl,
    FileFormat.markdown: as_markdown,
    FileFormat.latex: as_latex,
}
# A paper's tables have a hyphen in their names, so they hide no table of the warehouse.
_PAPER_TABLES = ", ".join(
    name for name, point in registered("exports").items() if is_built_in(point) and "-" in name
)


def export(
    what: Annotated[
        str,
        typer.Argument(
            metavar="WHAT",
            help="A table, a query, figures, pairs (Lean proofs with their translations), or a "
            f"finished LaTeX table: {_PAPER_TABLES}.",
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
    if file and file.is_dir():
        raise UserError(f"{file} is a folder. Name a file in it.")
    style = style or (_BY_SUFFIX.get(file.suffix.lower()) if file else None)
    if point := registered("exports").get(what):
        with loading(point):
            named: NamedExport | NamedTable = point.load()
        if not isinstance(named, NamedExport):
            _export_paper_table(snapshot, what, named, file, style or FileFormat.latex)
            return
        if named.needs not in snapshot.tables:
            raise UserError(f"There are no {what} yet. {named.advice}")
        _export_rows(snapshot, named.query, file, style or FileFormat.jsonl, named.noun)
    elif file and style is None:
        raise UserError(
            f"{file}: its suffix names no format. End it in .csv, .jsonl, .parquet, .md or .tex, "
            "or give --format."
        )
    else:
        query, batches = _rows_for(what, snapshot)
        _export_rows(snapshot, query, file, style or FileFormat.csv, "row", batches)


def _export_figures(snapshot: Snapshot, folder: Path, style: FileFormat) -> None:
    if style not in _IMAGES or folder.suffix.lower() in _BY_SUFFIX or folder == Path("-"):
        raise UserError(
            "Each figure is a file. Give --output a folder, and --format svg, png or pdf."
        )

    # Altair is slow to import, and an export of rows does not need it.
    from proofmill.report.figures import figures, fits_a_page, render

    if not (charts := figures(snapshot, column=style is FileFormat.pdf)):
        raise UserError("There are no figures yet. Start with `proofmill run`.")
    warn_if_stale(snapshot)
    too_tall = []
    for name, chart in charts.items():
        picture = render(chart, _IMAGES[style])
        with replacing(folder / f"{name}.{style}") as temporary:
            temporary.write_bytes(picture)
        if style is FileFormat.pdf and not fits_a_page(picture):
            too_tall.append(name)
    if too_tall:
        snapshot.store.reporter.warn(
            f"These figures are taller than a page: {', '.join(too_tall)}. An experiment with "
            "fewer models or methods gives shorter ones."
        )
    say(f"Wrote {plural(len(charts), 'figure')} to {folder}.")


def _export_paper_table(
    snapshot: Snapshot, name: str, named: "NamedTable", file: Path | None, style: FileFormat
) -> None:
    from proofmill.paper.export import as_floats  # An export of rows needs no study.

    if style is not FileFormat.latex:
        raise UserError(
            f"{name} is written only as LaTeX. For {style}, export the table {named.reads[0]}."
        )
    text = as_floats(name, named, snapshot)
    with _writing_to(file) as write:
        write(text)
    if file:
        say(f"Wrote {name} to {file}.")


def _rows_for(what: str, snapshot: Snapshot) -> tuple[str, Iterable[Answer] | None]:
    """Return `what` as a query; and if it names a table that has a key, its rows in that order."""
    name = re.fullmatch(r"(history\.)?([\w-]*)", what.strip().lower())
    if name is None:
        return what, None
    if "-" in name[2] and name[2] not in snapshot.tables:
        raise UserError(f"There is no table '{name[2]}'. The LaTeX tables are {_PAPER_TABLES}.")
    if name[2] not in snapshot.tables:
        advice = suggest(name[2], [*snapshot.tables, "figures", *registered("exports")])
        first = "" if snapshot.manifest else " Tables come with the first `proofmill run`."
        raise UserError(f"There is no table '{name[2]}'. {advice}{first}")
    query, table = f'from {name[1] or ""}"{name[2]}"', snapshot.tables[name[2]]
    if not table.key or table.name in RUN_TABLES:
        return query, None
    snapshot.query(f"{query} limit 0")  # This finds damaged files, and says how to mend them.
    return query, batches_by_key(snapshot, table, history=bool(name[1]))


def _export_rows(
    snapshot: Snapshot,
    query: str,
    file: Path | None,
    style: FileFormat,
    noun: str,
    batches: Iterable[Answer] | None = None,
) -> None:
    if style in _IMAGES:
        raise UserError(f"Rows cannot be written as {style}. Try `proofmill export figures`.")
    warn_if_stale(snapshot, query)
    if style is not FileFormat.parquet:
        count = _write_text(batches or [_answer(snapshot, query)], style, file)
    elif file is None or (file.exists() and not file.is_file()):
        raise UserError("Parquet is written only to a file. Name one with --output.")
    elif batches:
        count = write_batches(snapshot, query, batches, file.resolve())
    else:
        count = snapshot.write_parquet(query, file.resolve())
    if file:
        say(f"Wrote {plural(count, noun)} to {file}.")


def _answer(snapshot: Snapshot, query: str) -> Answer:
    answer = snapshot.query(query)
    if not answer.columns:
        raise UserError("That statement gives no rows. Name a table, or write a select.")
    return answer


def _write_text(batches: Iterable[Answer], style: FileFormat, file: Path | None) -> int:
    if style is FileFormat.latex:  # Its alignment depends on all rows, and it has an ending.
        batches = list(batches)
        batches = [Answer(batches[0].columns, [row for each in batches for row in each.rows])]
    count, heading = 0, ""
    with _writing_to(file) as write:
        for batch in batches:
            write(_WRITERS[style](batch).removeprefix(heading))
            heading = _WRITERS[style](Answer(batch.columns, []))
            count += len(batch.rows)
    return count


@contextmanager
def _writing_to(file: Path | None) -> Iterator[Callable[[str], object]]:
    if file is None:
        yield print_text
        return
    is_pipe_or_device = file.exists() and not file.is_file()
    with (
        nullcontext(file) if is_pipe_or_device else replacing(file.resolve()) as path,
        path.open("w", encoding="utf-8", newline="") as opened,
    ):
        yield opened.write
