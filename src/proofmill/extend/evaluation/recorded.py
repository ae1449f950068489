"""The generate stage of a model that is a file of replies. Nothing is sent."""

import json
import math
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from proofmill.errors import Problem, UserError, listed, plural
from proofmill.extend.evaluation.long_replies import stored_once
from proofmill.extend.job import Job, Tables
from proofmill.extend.tables import INPUTS, LEFT_OUT, REPLIES
from proofmill.llm.responses.reasoning import split_reasoning
from proofmill.llm.tables import LLM_CALLS
from proofmill.reading.bad_records import BadRecord, skip_if_bad
from proofmill.reading.lists import printed_items
from proofmill.reading.mapping import ColumnMap, as_id
from proofmill.reading.records import read_records
from proofmill.reading.sources import SourceFile

_COLUMNS = {"id": ("item_id",), "reply": ("replies",)}
_SPREADSHEETS = (".csv", ".tsv", ".txt", ".xlsx")
_MISSING = "the file of replies has none for it."

_Recorded = Sequence[str | None]
"""An item's replies. None stands where the file has a null."""


def replay(job: Job, *, mapping: ColumnMap, as_votes: bool) -> Tables:
    """Several replies to one item are its repeats, or else the draws of one vote."""
    ids = [item_id for (item_id,) in job.columns(INPUTS, "item_id")]
    recorded = _read(job, mapping)
    _compare_ids(job, ids, recorded)
    count = max(len(recorded.get(item_id, ())) for item_id in ids) or 1
    rows = [
        row
        for item_id in ids
        for row in (_draws if as_votes else _repeats)(item_id, recorded.get(item_id, ()), count)
    ]
    if lacking := sorted({str(row["item_id"]) for row in rows if row["status"] == "error"}):
        what = "a reply" if count == 1 or as_votes else f"some of the {count} replies"
        message = (
            f"lacks {what} to {plural(len(lacking), 'item')} of {job.id.experiment} "
            f"({listed(lacking)}). What is missing is an error, and is in no figure. Add it."
        )
        job.report([Problem(job.files[0].name, "its ids", message)])
        job.missing += len(lacking)
    # The prompt is unknown, so `messages` stays null.
    known = {"purpose": "answer", "asked_model": job.id.model}
    calls = [row | known for row in rows if row["status"] == "ok"]
    return {REPLIES: stored_once(rows, calls), LLM_CALLS: calls}


def _read(job: Job, mapping: ColumnMap) -> dict[str, _Recorded]:
    found: dict[str, _Recorded] = {}
    places: dict[str, str] = {}
    for file in job.files:
        records, problems = read_records(file, _COLUMNS, _COLUMNS, mapping)
        for record in records:
            with skip_if_bad(file, record, problems):
                if not (item_id := as_id(record.fields["id"])):
                    raise BadRecord("the id is empty. Fill it in.")
                cells = (record.source[name] for name in record.written("reply"))
                replies = [_as_text(each) for cell in cells for each in _listed(cell, file)]
                first = places.setdefault(item_id, f"{file.name}, {record.place}")
                if found.setdefault(item_id, replies) != replies:
                    raise BadRecord(
                        f"has another reply to '{item_id}' than {first}, and is left out. To give "
                        "an item several, write them as one list."
                    )
        job.report(problems)
    return found


def _listed(cell: object, file: SourceFile) -> Sequence[object]:
    """A spreadsheet has a blank for null, and text for a list. In JSON, a text is one reply."""
    if isinstance(cell, str) and file.path.suffix.lower() in _SPREADSHEETS:
        return printed_items(cell) or [cell or None]
    return cell if isinstance(cell, list) else [cell]


def _as_text(value: object) -> str | None:
    if isinstance(value, dict) and value.keys() & {"role", "choices"}:
        raise BadRecord("the reply is a whole message or response. Give its text alone.")
    if isinstance(value, dict | list):
        return json.dumps(value, ensure_ascii=False)
    is_null = value is None or (isinstance(value, float) and math.isnan(value))
    return None if is_null else str(value)


def _compare_ids(job: Job, ids: Sequence[str], recorded: dict[str, _Recorded]) -> None:
    name = job.files[0].name
    if recorded.keys().isdisjoint(ids):
        raise UserError(
            f"{name}: none of its ids ({listed(recorded)}) is that of an item of "
            f"{job.id.experiment} ({listed(ids)}). Use those, or map `id` in `columns`."
        )
    left_out = (item_id for (item_id,) in job.columns(LEFT_OUT, "item_id"))
    if surplus := recorded.keys() - {*ids, *left_out}:
        message = (
            f"has {plural(len(surplus), 'id')} that {job.id.experiment} lacks ({listed(surplus)}). "
            "Those replies are not used."
        )
        job.report([Problem(name, "its ids", message, warning=True)])


def _repeats(item_id: str, replies: _Recorded, count: int) -> Iterator[dict[str, object]]:
    for repeat, reply in zip_longest(range(1, count + 1), replies):
        yield {"repeat": repeat, "item_id": item_id, "draw": 0, "path": [], **_facts(reply)}


def _draws(item_id: str, replies: _Recorded, count: int) -> Iterator[dict[str, object]]:
    if not replies or None in replies:
        yield from _repeats(item_id, (), 1)
        return
    for draw, reply in enumerate(replies):
        yield {"repeat": 1, "item_id": item_id, "draw": draw, "path": [str(draw)], **_facts(reply)}


def _facts(reply: str | None) -> dict[str, object]:
    if reply is None:
        return {"status": "error", "reply": _MISSING}
    text, reasoning = split_reasoning(reply)
    return {"status": "ok", "reply": text, "reasoning": reasoning or None}
