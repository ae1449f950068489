"""Workbooks, written by another library than the one that reads them."""

import io

import xlsxwriter


def workbook(sheets, edit=None, **options):
    """`sheets` holds rows, or rows by the name of their sheet. `edit` gets the book to change."""
    buffer = io.BytesIO()
    options = {"in_memory": True, "strings_to_urls": False, **options}
    with xlsxwriter.Workbook(buffer, {"default_date_format": "d/m/yy", **options}) as book:
        for name, rows in (sheets if isinstance(sheets, dict) else {"Sheet1": sheets}).items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
        if edit:
            edit(book, book.worksheets()[0])
    return buffer.getvalue()
