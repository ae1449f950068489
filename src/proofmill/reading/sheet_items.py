"""Finds the header in a workbook's sheet, and makes an item of each row below it."""

from bisect import bisect_left
from collections.abc import Mapping
from itertools import islice

from proofmill.errors import BadFile, plural
from proofmill.reading.columns import ColumnMatcher
from proofmill.reading.json_items import ItemProblem, Items
from proofmill.reading.sources import SourceFile
from proofmill.reading.workbooks import UNCALCULATED, Cell, Cells, Sheet, cell_name, read_sheet

HEADER_WITHIN_ROWS = 50
"""Rows of a sheet in which the header is looked for."""


def sheet_items(file: SourceFile, matcher: ColumnMatcher) -> Items:
    """The rows by column. A cell under no header is a note in the margin, and is ignored."""
    sheet = read_sheet(file, matcher.mapping)
    if not sheet.rows:
        raise BadFile(file.name, "", "the sheet that `records` names is empty. Name another.")
    # Among rows of equal score the highest wins, unless it is a title that fills a single cell.
    top = max(
        islice(sheet.rows, HEADER_WITHIN_ROWS),
        key=lambda row: (matcher.score(_texts(sheet.rows[row])), len(sheet.rows[row]) > 1),
    )
    header = sheet.rows[top]
    if complaint := matcher.complaint(_texts(header)):
        raise BadFile(file.name, f"row {top}", complaint)
    if skipped := [number for number, row in sheet.rows.items() if number < top and len(row) > 1]:
        message = (
            f"is skipped, because it is above the header in row {top}. "
            "Move the header to the top, or delete what is not data."
        )
        yield _span(skipped[0], skipped[-1]), ItemProblem(message, warning=True)
    body = {
        number: {column: row[column] for column in row if column in header}
        for number, row in sheet.rows.items()
        if number > top and row != header and not header.keys().isdisjoint(row)
    }
    yield from _fill_merged(sheet, body)
    used = matcher.used(_texts(header))
    for number, row in body.items():
        yield f"row {number}", _error_in(row, number, header, used) or _fields(row, header)


def _texts(row: Cells) -> tuple[str, ...]:
    return tuple(cell.text for cell in row.values())


def _fields(row: Cells, header: Cells) -> dict[str, str]:
    return {name.text: row.get(column, Cell("")).text for column, name in header.items()}


def _fill_merged(sheet: Sheet, body: Mapping[int, Cells]) -> Items:
    """Give each row the value of a merged cell that spans it, and warn of that once."""
    numbers, filled = list(body), []
    for column, rows in sheet.merged:
        if cell := body.get(rows.start, {}).get(column):
            filled.append((rows.start, column, rows[-1]))
            for number in numbers[
                bisect_left(numbers, rows.start) : bisect_left(numbers, rows.stop)
            ]:
                body[number][column] = cell
    if filled:
        first, column, last = min(filled)
        more = f" (and {plural(len(filled) - 1, 'more cell')})" if filled[1:] else ""
        message = (
            f"the merged cell {cell_name(first, column)}{more} spans several rows. Each row is "
            "read as a record with that value. If they are one record, put it in one row."
        )
        yield _span(first, last), ItemProblem(message, warning=True)


def _error_in(row: Cells, number: int, header: Cells, used: set[str]) -> ItemProblem | None:
    """An error spoils its row only in a column that the study reads."""
    for column, cell in row.items():
        if cell.is_error and header[column].text in used:
            fault = (
                "a formula with no stored value. Open the workbook in Excel, and save it."
                if cell == UNCALCULATED
                else f"the error {cell.text[:20]}. Mend it, or delete the row."
            )
            return ItemProblem(f"cell {cell_name(number, column)} holds {fault}")
    return None


def _span(first: int, last: int) -> str:
    return f"rows {first} to {last}" if last > first else f"row {first}"
