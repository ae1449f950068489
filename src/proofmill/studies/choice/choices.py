"""Reads a record's choices, with the markers that they may have.

A question has 2 to 26 choices. They may be a list, several columns, the lines of one cell, or an
object such as `{"A": …}`. Markers such as `a.`, `(1)`, `①` or `ア` are kept, and choices without
markers get `A`, `B` and so on. What may be a choice's own first word, as in `A positive` or `E.
coli`, counts as a marker only if most of the file's questions have markers.
"""

import ast
import json
import re
import warnings
from collections.abc import Sequence
from string import ascii_lowercase, ascii_uppercase

from proofmill.studies.choice.question import narrowed

LETTERS = tuple(ascii_uppercase)
NUMBERS = tuple(str(number) for number in range(1, len(LETTERS) + 1))
ALPHABETS = (
    LETTERS,
    tuple(ascii_lowercase),
    NUMBERS,
    tuple("アイウエオカキクケコサシスセソタチツテトナニヌネノハ"),
)

_MARKED = re.compile(
    r"""(?: (?P<circled>[①-⑳]) [.．]?
          | [(（\[]? (?P<marker>[A-Za-zＡ-Ｚａ-ｚア-ハ]|\d\d?)
            (?: [)）\]][.．]? | (?<!\d)[.．:：、] | [.．:：、](?!\d) | (?P<space>\s) )
        ) \s*+ (?P<text>.+)""",
    re.VERBOSE | re.DOTALL,
)
_STRING = re.compile(r""""(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'""")
_PRINTED_LIST = re.compile(rf"\[\s*+(?:(?:{_STRING.pattern})\s*+,?\s*+)++\]")


def read_choices(value: object, *, usually_marked: bool = True) -> tuple[Sequence[str], list[str]]:
    """The markers, which are empty if the choices have none, and the choices without them.

    What may be a choice's own first word counts as a marker only if its file is `usually_marked`.
    """
    entries = _entries(value)
    while entries and not entries[-1]:  # A table has as many columns as its longest question.
        entries.pop()
    if not 2 <= len(entries) <= len(LETTERS):
        raise ValueError(
            f"a question needs 2 to {len(LETTERS)} choices, and this has {len(entries)}. Give them "
            "as a list, as several columns, or as the lines of one cell."
        )
    if "" in entries:
        raise ValueError(f"choice {entries.index('') + 1} is empty. Fill it in.")
    markers, texts = _without_markers(entries, usually_marked or isinstance(value, dict))
    if isinstance(value, dict) and not markers:
        raise ValueError("the choices' names are not markers in order. Name them A, B and so on.")
    return markers, texts


def as_text(value: object) -> str:
    """A cell's text. A number is written as a spreadsheet shows it."""
    if isinstance(value, list | dict):
        raise ValueError(f"{str(value)[:40]} is not a text. Write a string or a number.")
    if isinstance(value, float) and value.is_integer():
        return f"{value:.0f}"
    return "" if value is None else str(value).strip()


def unprinted(value: object) -> object:
    """The list or object that a cell holds as JSON, Python or NumPy prints it, or else the cell."""
    if not isinstance(value, str) or not (cell := value.strip()).startswith(("[", "{")):
        return value
    try:
        if not _PRINTED_LIST.fullmatch(cell):
            return json.loads(cell)
        with warnings.catch_warnings(action="ignore"):  # Python warns of an unknown escape.
            return [ast.literal_eval(each) for each in _STRING.findall(cell)]
    except (ValueError, SyntaxError, RecursionError):
        return value


def _entries(value: object) -> list[str]:
    match unprinted(value):
        case {"label": list(names), "text": list(texts)} if len(names) == len(texts):
            return _entries(dict(zip(map(as_text, names), texts, strict=True)))
        case dict(named):
            return [f"{name}. {as_text(text)}" for name, text in named.items() if as_text(text)]
        case list(values):
            return [as_text(each) for each in values]
        case cell:
            return _lines(as_text(cell))


def _lines(cell: str) -> list[str]:
    """Each line is a choice, but among lines with markers one without continues the last."""
    lines = [line.strip() for line in cell.splitlines() if line.strip()]
    markers = [_marker(line) for line in lines]
    for alphabet in ALPHABETS:
        if markers[:1] == [alphabet[0]] and alphabet[1] in markers:
            entries: list[list[str]] = []
            for line, marker in zip(lines, markers, strict=True):
                if marker in alphabet[: len(entries) + 2]:
                    entries.append([])
                entries[-1].append(line)
            return ["\n".join(each) for each in entries]
    return lines


def _marker(entry: str) -> str:
    match = _MARKED.match(entry)
    return narrowed(match["marker"] or match["circled"]).strip("()") if match else ""


def _without_markers(entries: list[str], usually_marked: bool) -> tuple[Sequence[str], list[str]]:
    matches = [match for entry in entries if (match := _MARKED.match(entry))]
    if len(matches) < len(entries) or _are_quantities(matches):
        return (), entries
    markers, texts = tuple(map(_marker, entries)), [match["text"] for match in matches]
    # As in "A positive", or in "E. coli".
    is_spaced = all(match["space"] for match in matches)
    may_be_words = is_spaced or all(re.match(r"[A-Z]\. [a-z]", entry) for entry in entries)
    are_words = (may_be_words and not usually_marked) or (is_spaced and len({*texts}) < len(texts))
    for alphabet in ALPHABETS:
        if markers == alphabet[: len(markers)]:
            return ((), entries) if are_words else (markers, texts)
        # A key would be taken for a place, which is not that of the choice with its marker.
        early = {*markers}.intersection(alphabet[: len(markers) + 1])
        if alphabet[0] in markers and len(early) == len(markers):
            raise ValueError(
                f"the choices are marked {', '.join(markers)}. Mark them in order; if those are "
                "their own words, put a marker before each."
            )
    return (), entries


def _are_quantities(matches: Sequence[re.Match[str]]) -> bool:
    """Whether the numbers belong to the choices, as in "1 day", "2 weeks" and "3 months"."""
    if not all(match["space"] and match["marker"].isdigit() for match in matches):
        return False
    texts = [match["text"] for match in matches]
    is_in_order = tuple(narrowed(match["marker"]) for match in matches) == NUMBERS[: len(matches)]
    return not is_in_order or len(set(texts)) < len(texts) or any(t[0].islower() for t in texts)
