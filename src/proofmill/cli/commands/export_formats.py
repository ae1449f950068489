"""Rows as the text of a file for a spreadsheet, a program or a paper."""

import csv
import io
import re
from collections.abc import Sequence

from proofmill.files import json_line
from proofmill.terminal.render import inert, jsonable, numeric_columns, one_line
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
_LATEX_ESCAPES = str.maketrans(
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


def as_spreadsheet(answer: Answer) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(map(_cell, row) for row in (answer.columns, *answer.rows))
    return _BYTE_ORDER_MARK + text.getvalue()


def _cell(value: object) -> str:
    # Quotes do not stop Excel from converting, and `="012"` would be a formula.
    if isinstance(value, str) and _CHANGED_BY_EXCEL.fullmatch(value.strip()):
        return f"'{value}"
    return inert(value)


def as_jsonl(answer: Answer) -> str:
    return "".join(json_line(jsonable(record)) for record in answer.records())


def as_latex(answer: Answer) -> str:
    def line(values: Sequence[object]) -> str:
        return " & ".join(one_line(value).translate(_LATEX_ESCAPES) for value in values) + r" \\"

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
