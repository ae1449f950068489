"""Each answer of the logic study, as the report opens it."""

import json
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from typing import Any

from proofmill.report.parts import (
    AnswerKey,
    Block,
    Chosen,
    Exchanges,
    ListedItem,
    block,
    facts,
    given,
    outcome,
)
from proofmill.report.results import Results, Row, grouped, of_answers, of_items
from proofmill.studies.logic.fol.jsonfol import Argument, Formula
from proofmill.studies.logic.fol.notation.formulas import show
from proofmill.studies.logic.settings import GOLD

_STEP = re.compile(r"\w+")
_HOLE = "\x00"
_FIDELITY = {True: "faithful", False: "unfaithful", None: "too large to compare"}


def items(results: Results, chosen: Chosen) -> Iterator[ListedItem]:
    arguments = results.rows("logic_samples", "sample_id", of_items(chosen, "sample_id"))
    samples = {row["sample_id"]: row for row in arguments}
    own = partial(results.rows, among=of_answers(chosen, "sample_id"))
    faults = grouped(own("logic_faults"), _key)
    fidelity = {_key(row): _FIDELITY[row["faithful"]] for row in own("logic_translations")}
    for row in own("logic_answers", "sample_id, model, method, repeat"):
        key, sample = _key(row), samples[row["sample_id"]]
        found = faults.get(key, [])
        facets = {
            "outcome": outcome(row["correct"]),
            "status": row["status"],
            "label": sample["label"],
            "answer": row["predicted"],
            "schema": sample["schema"],
            "variant": sample["variant"],
            "scheme": sample["scheme_id"],
            "terms": sample["term_group"],
            "translation": fidelity.get(key),
            "fault": tuple(dict.fromkeys(each["kind"] for each in found)),
        }
        opened = partial(_details, row, sample, found, fidelity.get(key))
        yield ListedItem(key, sample["text"], facets, opened, [row["sample_id"]])


def _key(row: Row) -> AnswerKey:
    return row["model"], row["method"], row["repeat"], row["sample_id"]


def _details(
    row: Row, sample: Row, faults: Sequence[Row], fidelity: str | None, exchanges: Exchanges
) -> Block:
    paths = tuple(each["path"] for each in faults)
    translation = None if row["method"] == GOLD else row["translation"]
    return block(
        "group",
        "",
        facts(
            label=sample["label"],
            answer=row["predicted"],
            verdict=row["verdict"],
            status=row["status"],
            translation=fidelity,
            scheme=sample["scheme_id"],
            repeat=row["repeat"],
            origin=sample["origin"],
        ),
        given(block("text", "Argument", sample["text"])),
        block(
            "columns",
            "",
            _formulas("Translation", translation, paths),
            given(
                _formulas("Gold formulas", sample["gold"])
                or block("code", "Gold formulas, which cannot be read", sample["gold_text"])
            ),
        ),
        *map(_fault, faults),
        block("text", "Countermodel", row["countermodel"]),
        block("text", "Note", ": ".join(filter(None, (row["fault_path"], row["detail"])))),
        *exchanges(_key(row)),
    )


def _fault(fault: Row) -> Block:
    place = f"premise {fault['premise']}" if fault["premise"] else fault["place"]
    found, expected = (fault[name] or "nothing" for name in ("found", "expected"))
    words = ("Found ", block("bad", "", found), " in place of ", block("good", "", expected))
    return block("text", f"Fault in {place}: {fault['kind']}", *words)


@lru_cache(4096)
def _formulas(label: str, jsonfol: str | None, paths: tuple[str, ...] = ()) -> Block | None:
    """One sentence a line, with the part at each path marked."""
    if jsonfol is None:
        return None
    lines = _lines(Argument.model_validate_json(jsonfol))
    text = "".join(lines)
    if not paths:
        return block("code", label, text)
    pieces: list[str | Block] = []
    done = 0
    for start, end in sorted(filter(None, (_span(text, jsonfol, path) for path in paths))):
        if start >= done:
            pieces += [text[done:start], block("mark", "", text[start:end])]
            done = end
    return block("code", label, *pieces, text[done:])


def _lines(argument: Argument) -> list[str]:
    numbered: list[tuple[object, Formula]] = [*enumerate(argument.premises, 1)]
    return [f"{n}  {show(each)}\n" for n, each in [*numbered, ("∴", argument.conclusion)]]


def _span(text: str, jsonfol: str, path: str) -> tuple[int, int] | None:
    """Finds where the part at `path` stands in `text`, by writing the argument with a hole."""
    *steps, last = (int(step) if step.isdigit() else step for step in _STEP.findall(path))
    holed: Any = json.loads(jsonfol)
    parent = holed
    try:
        for step in steps:
            parent = parent[step]
        if not isinstance(parent[last], dict):
            return None  # A missing premise stands nowhere.
    except LookupError:
        return None
    parent[last] = {"predicate": _HOLE, "args": []}
    argument = Argument.model_validate_json(json.dumps(holed))
    before, _, after = "".join(_lines(argument)).partition(json.dumps(_HOLE))
    return len(before), len(text) - len(after)
