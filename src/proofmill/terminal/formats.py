"""A query's rows as text for a spreadsheet, a program or a paper.

- `table` is aligned text with three decimals. On a terminal, long text is cut.
- `json` is one array of objects, and `jsonl` one object a line. Both have exact values.
- `parquet` has exact values and types.
- `markdown` and `latex` have three decimals, with markup escaped. A LaTeX table is a `tabular` for
  `booktabs`, and needs a Unicode engine and font for Japanese and logic symbols.
- In the `csv` of `sql`, text that a spreadsheet would run as a formula gets a leading `'`.
- The `csv` of `export` is for Excel, with a byte order mark and CRLF. Text that Excel would turn
  into a number or a date (`012`, `12e5`, `1-2`, twelve digits or more) also gets a leading `'`,
  which shows in the cell. These files are tested by their bytes, and have not been opened in Excel.
"""

import csv
import io
import json
import re
from collections.abc import Iterable, Sequence

from proofmill.files import json_line
from proofmill.terminal.cells import csv_cell, jsonable, numeric_columns, one_line
from proofmill.warehouse.query import Answer

# Without it, Excel reads the file in the system's own encoding.
_BYTE_ORDER_MARK = "\ufeff"
_CHANGED_BY_EXCEL = re.compile(
    r"""0\d+                                  # loses its zeros
    | \d{12,}                                 # is rounded
    | \d+(?:\.\d*)?[eE][+-]?\d+               # an id such as 12e5 becomes a number
    | \d{1,4}(?:[-/:]\d{1,2}){1,2}            # becomes a date or a time""",
    re.VERBOSE,
)
_MARKDOWN_MARKUP = re.compile(r"[\\|`*<>\[\]&~$]|(?<![^\W_])_|_(?![^\W_])")
LATEX_ESCAPES = str.maketrans(
    {
        **{mark: f"\\{mark}" for mark in "#$%&_{}"},
        # At the start of a row, these would be taken as an argument of the `\\` before them.
        **{mark: f"{{{mark}}}" for mark in "[*"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
    }
)


def as_csv(answer: Answer) -> str:
    """Write CSV for a pipe."""
    return _csv((map(csv_cell, row) for row in (answer.columns, *answer.rows)), newline="\n")


def as_spreadsheet(answer: Answer) -> str:
    """Write CSV in which Excel changes no text."""
    return excel_csv(map(_excel_cell, row) for row in (answer.columns, *answer.rows))


def excel_csv(rows: Iterable[Iterable[str]]) -> str:
    """Join finished cells into CSV as Excel saves it."""
    return _BYTE_ORDER_MARK + _csv(rows, newline="\r\n")


def _csv(rows: Iterable[Iterable[str]], newline: str) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator=newline).writerows(rows)
    return text.getvalue()


def _excel_cell(value: object) -> str:
    # Quotes do not stop Excel from converting, and `="012"` would be a formula.
    if isinstance(value, str) and _CHANGED_BY_EXCEL.fullmatch(value.strip()):
        return f"'{value}"
    return csv_cell(value)


def as_json(answer: Answer) -> str:
    """Write one array, with a row's object on each line."""
    rows = (json.dumps(jsonable(record), ensure_ascii=False) for record in answer.records())
    return "[" + ",\n ".join(rows) + "]\n"


def as_jsonl(answer: Answer) -> str:
    """Write one object a line."""
    return "".join(json_line(jsonable(record)) for record in answer.records())


def as_markdown(answer: Answer) -> str:
    """Write a table with all markup in its cells escaped."""

    def line(values: Sequence[object]) -> str:
        cells = (_MARKDOWN_MARKUP.sub(r"\\\g<0>", one_line(value)) for value in values)
        return f"| {' | '.join(cells)} |"

    rule = "|" + " --- |" * len(answer.columns)
    return "\n".join([line(answer.columns), rule, *map(line, answer.rows), ""])


def as_latex(answer: Answer) -> str:
    """Write a booktabs table with all markup in its cells escaped."""

    def line(values: Sequence[object]) -> str:
        return " & ".join(one_line(value).translate(LATEX_ESCAPES) for value in values) + r" \\"

    alignment = "".join("r" if numeric else "l" for numeric in numeric_columns(answer))
    lines = [
        r"% Needs \usepackage{booktabs}.",
        rf"\begin{{tabular}}{{{alignment}}}",
        r"\toprule",
        line(answer.columns),
        r"\midrule",
        *map(line, answer.rows),
        r"\bottomrule",
        r"\end{tabular}",
    ]
    return "\n".join(lines) + "\n"
