"""Builds an argument's text from a row, whose premises and conclusion may be separate columns.

With the columns `premises` and `conclusion`, the model sees one premise a line, and then
`Conclusion: …`. If a file has `text` and `conclusion`, and most of its texts draw no conclusion,
`text` is taken as the premises, with a warning. Another warning names any column, such as
`hypothesis` or `context`, that looks like part of the argument but is not sent.
"""

from collections.abc import Container, Iterator, Mapping, Sequence
from contextlib import suppress

from proofmill.errors import Problem
from proofmill.reading.bad_records import BadRecord
from proofmill.reading.lists import lines_in, texts_in
from proofmill.reading.patterns import regex
from proofmill.reading.records import Record
from proofmill.reading.sources import SourceFile
from proofmill.reading.values import folded

MAX_ARGUMENT = 20_000
"""Characters in one argument."""

# Other data sets keep a part of the argument under these names.
_OTHER_PARTS = (
    *("premises", "premise", "context", "前提"),
    *("conclusion", "hypothesis", "claim", "question", "結論"),
)
_SENTENCE_END = regex(r"[.!?]\s|[。\n]")
_INFERENCE = regex(
    r"\b(?:so|therefore|thus|hence|consequently|follows?|conclu\w+|infer|ergo|since|because"
    r"|means that)\b"
    r"|∴|よって|したがって|従って|ゆえに|故に|だから|つまり|結論"
)
_NON_WORD = regex(r"\W+")

Fields = Mapping[str, object]


def required_text(fields: Fields, column: str) -> str:
    if texts := texts_in(fields, column):
        return "\n".join(texts)
    raise BadRecord(f"'{column}' is empty. Fill it in, or remove the row.")


def from_parts(fields: Fields, premises_column: str) -> tuple[str, list[str]]:
    """The argument's text, which has each premise on a line, and its premises."""
    premises, conclusion = lines_in(fields, premises_column), lines_in(fields, "conclusion")
    if not premises or not conclusion:
        empty = "conclusion" if premises else premises_column
        raise BadRecord(f"'{empty}' is empty. Fill it in, or remove the row.")
    return "\n".join([*premises, f"Conclusion: {' '.join(conclusion)}"]), premises


def within_limit(text: str) -> str:
    if len(text) > MAX_ARGUMENT:
        raise BadRecord(f"the argument is over {MAX_ARGUMENT:,} characters long. Shorten it.")
    return text


def texts_lack_conclusions(records: Sequence[Record], labels: Container[str | int]) -> bool:
    """Whether `text` holds only the premises, and the column `conclusion` the rest.

    The whole file decides, since one argument may have "so" in a premise, or conclude a premise.
    """
    given = [each.fields for each in records if "text" in each.fields]
    given = [fields for fields in given if fields.get("conclusion")]
    return 2 * sum(_lacks_conclusion(fields, labels) for fields in given) > len(given)


def _lacks_conclusion(fields: Fields, labels: Container[str | int]) -> bool:
    with suppress(BadRecord):
        text, conclusion = (
            folded(required_text(fields, each)).rstrip(".?!。 ") for each in ("text", "conclusion")
        )
        is_whole = _INFERENCE.search(text) or _SENTENCE_END.split(text)[-1].strip() == conclusion
        return not (is_whole or conclusion in labels or conclusion.isdecimal())
    return False


def unsent_parts(file: SourceFile, record: Record, text: str) -> Iterator[Problem]:
    """A warning for each column that seems to hold a part of the argument that `text` lacks."""
    for column in filter(record.fields.__contains__, _OTHER_PARTS):
        sent = _bare(text)
        with suppress(BadRecord):
            if any(_bare(line) not in sent for line in lines_in(record.fields, column)):
                message = (
                    f"the column '{column}' is not sent to models. If it is part of the argument, "
                    "give the columns 'premises' and 'conclusion' in place of 'text'."
                )
                yield Problem(file.name, record.place, message, warning=True)


def _bare(text: str) -> str:
    return _NON_WORD.sub("", folded(text))
