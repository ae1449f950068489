"""Reads one sheet of an Excel workbook as rows of text, as a CSV file would hold them.

A sheet is read as its CSV would be, and messages give the sheet's own row numbers.

- Titles above the header, blank rows and notes under no header are ignored.
- A number is read as `12`, not `12.0`. The format `000` keeps an id's zeros, and other formats are
  ignored. A boolean is read as `True`, and a date as `2024-02-01`.
- A formula gives its stored value. If a script stored none, open the file in Excel and save it.
- An error such as `#N/A` makes a bad row if the study reads that column. Otherwise it is text.
- A cell that is merged over several rows gives its value to each, with a warning.
- Hidden and filtered rows are read. A hidden sheet is read only if `records` names it.

Excel changes what looks like a date (`1-2`) or a long number as it is typed, so format such ids as
text first. An `.xls` file, or one with a password, must be saved again as plain `.xlsx`.
"""

import re
import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import datetime, time
from itertools import islice
from typing import IO, Any, NamedTuple
from zipfile import ZipFile

from proofmill.errors import BadFile, suggest
from proofmill.reading.columns import loosely, quoted
from proofmill.reading.mapping import ColumnMap
from proofmill.reading.sources import SIZE_LIMIT, SourceFile

ZIP_SIGNATURE = b"PK\x03\x04"
OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"
"""Both an `.xls` file and an `.xlsx` file with a password begin with this."""

_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")
_MAX_ROWS = 1_048_576  # This is Excel's own limit.
_MAX_PACKING_RATIO = 200  # That of a real workbook is about 10.
_HARMLESS_SIZE = 20_000_000
# A workbook spells a control character this way, as in `_x000D_` for a carriage return.
_ESCAPE = re.compile(r"_x(00[01][0-9A-Fa-f]|005[Ff])_")
_LINE_END = re.compile(r"\r\n?")


class Cell(NamedTuple):
    """A cell that is not blank."""

    text: str
    is_error: bool = False
    """Whether the text is one of Excel's errors, such as `#N/A`."""


UNCALCULATED = Cell("#UNCALCULATED", is_error=True)
"""A formula without a stored value, as a script writes it."""

Cells = dict[int, Cell]
"""A row's cells, by the number of their column."""


@dataclass(frozen=True)
class Sheet:
    """Rows and columns have the sheet's own numbers, from 1."""

    rows: dict[int, Cells]
    """The rows that are not blank, in order."""
    merged: list[tuple[int, range]]
    """The column and the rows of each cell that is merged with those below it."""


def read_sheet(file: SourceFile, mapping: ColumnMap | None) -> Sheet:
    """The sheet that `records` names, or else the only visible one that holds anything."""
    with _opened(file, mapping) as worksheet:
        sheet = Sheet(dict(_rows(worksheet)), [])
        # openpyxl tells of neither merges nor missing values while it streams a sheet.
        with worksheet._get_source() as xml:
            _add_merges_and_uncalculated(sheet, xml)
    return Sheet(dict(sorted(sheet.rows.items())), sheet.merged)


def first_texts(file: SourceFile, mapping: ColumnMap | None, rows: int) -> list[str]:
    """The texts in the first rows of that sheet. The rest of it is not read."""
    with _opened(file, mapping) as worksheet:
        return [cell.text for _, row in islice(_rows(worksheet), rows) for cell in row.values()]


def cell_name(row: int, column: int) -> str:
    """A cell's name in Excel, such as B7."""
    from openpyxl.utils import get_column_letter

    return f"{get_column_letter(column)}{row}"


@contextmanager
def _opened(file: SourceFile, mapping: ColumnMap | None) -> Iterator[Any]:
    """The chosen sheet. A failure to read it, within the block too, becomes a `BadFile`."""
    from openpyxl import load_workbook

    try:
        # openpyxl warns of each feature that it would lose on saving.
        with file.path.open("rb") as stream, warnings.catch_warnings(action="ignore"):
            _check_container(file, stream)
            book = load_workbook(stream, read_only=True, data_only=True, keep_links=False)
            with closing(book):
                yield _chosen(file, book.worksheets, mapping)
    except (BadFile, MemoryError):
        raise
    except Exception as error:  # The errors of zipfile, XML and openpyxl share no narrower base.
        message = "is a damaged workbook or zip archive. Open it in Excel, and save it as .xlsx."
        raise BadFile(file.name, "", message) from error


def _check_container(file: SourceFile, stream: IO[bytes]) -> None:
    """Refuse, before anything is unpacked, what is no `.xlsx` file or would unpack too far."""
    if stream.read(len(OLE_SIGNATURE)) == OLE_SIGNATURE:
        if _ENCRYPTED in stream.read():
            raise BadFile(file.name, "", "is protected by a password. Save a copy without one.")
        message = "is in an old Office format, such as .xls. Save it as .xlsx or as CSV UTF-8."
        raise BadFile(file.name, "", message)
    with ZipFile(stream) as archive:
        parts = archive.infolist()
    if not any(re.fullmatch(r"xl/workbook\d*\.xml", part.filename) for part in parts):
        message = "is a zip archive, but no .xlsx workbook. Unpack it, or save it as .xlsx or CSV."
        raise BadFile(file.name, "", message)
    # zipfile gives no more of a part than the size that the archive declares.
    unpacked = sum(part.file_size for part in parts)
    plausible = max(_HARMLESS_SIZE, _MAX_PACKING_RATIO * file.path.stat().st_size)
    if unpacked > min(plausible, SIZE_LIMIT):
        message = f"would unpack to {unpacked / 1e6:,.0f} MB. Save the sheet as CSV UTF-8."
        raise BadFile(file.name, "", message)


def _chosen(file: SourceFile, worksheets: list[Any], mapping: ColumnMap | None) -> Any:
    by_name = {each.title: each for each in worksheets}
    if mapping and (name := mapping.records):
        alike = [each for each in by_name if loosely(each) == loosely(name)]
        if name not in by_name and len(alike) != 1:
            message = f"has no sheet '{name}', which `records` names. {suggest(name, by_name)}"
            raise BadFile(file.name, "", message)
        return by_name[name if name in by_name else alike[0]]
    visible = [each for each in worksheets if each.sheet_state == "visible"]
    filled = [each.title for each in visible if any(_rows(each))]
    if not filled:
        raise BadFile(file.name, "", "is empty. Fill it in, or leave it out of the source.")
    if len(filled) > 1:
        fix = 'Name one in the config: records = "…"' if mapping else "Keep only one."
        raise BadFile(file.name, "", f"has data in the sheets {quoted(filled)}. {fix}")
    return by_name[filled[0]]


def _rows(worksheet: Any) -> Iterator[tuple[int, Cells]]:
    """Each row that is not blank, after its number."""
    worksheet.reset_dimensions()  # Some programs declare too few rows, and others a million.
    for number, row in enumerate(worksheet.iter_rows(), 1):
        if number > _MAX_ROWS:
            raise ValueError("the sheet has more rows than Excel allows")
        cells = {
            cell.column: Cell(text, cell.data_type == "e")
            for cell in row
            if cell.value is not None and (text := _text(cell)).strip()
        }
        if cells:
            yield number, cells


def _text(cell: Any) -> str:
    """A value as text. Of its format only leading zeros count, since they belong to an id."""
    match value := cell.value:
        case str():
            return _LINE_END.sub("\n", _ESCAPE.sub(lambda code: chr(int(code[1], 16)), value))
        case bool():
            return str(value)
        case int() | float() if value % 1 == 0:
            pattern = cell.number_format
            return str(int(value)).zfill(0 if pattern.strip("0") else len(pattern))
        case float():
            return f"{value:.15g}"  # Excel shows no more digits, so 0.1 + 0.2 is 0.3.
        case datetime() if value.time() == time.min:
            return str(value.date())
        case _:
            return str(value)


def _add_merges_and_uncalculated(sheet: Sheet, xml: IO[bytes]) -> None:
    from xml.etree.ElementTree import iterparse

    from openpyxl.utils.cell import coordinate_to_tuple

    for _, node in iterparse(xml):
        tag = node.tag.rpartition("}")[2]
        if tag == "mergeCell" and ":" in (corners := node.attrib["ref"]):
            (top, column), (bottom, _) = map(coordinate_to_tuple, corners.split(":"))
            if bottom > top:
                sheet.merged.append((column, range(top, min(bottom, _MAX_ROWS) + 1)))
        elif tag == "row":
            for cell in node.iterfind("{*}c[@r]/{*}f/.."):
                # A formula whose value is the empty text has the type "str".
                if not cell.findtext("{*}v") and cell.get("t", "n") == "n":
                    row, column = coordinate_to_tuple(cell.attrib["r"])
                    sheet.rows.setdefault(row, {})[column] = UNCALCULATED
            node.clear()
