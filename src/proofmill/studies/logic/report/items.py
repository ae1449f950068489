"""Each answer of the logic study, as the report opens it."""

import json
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from operator import itemgetter
from typing import Any

from proofmill.errors import plural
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
from proofmill.report.results import Among, Results, Row, grouped, of_answers, of_items
from proofmill.studies.logic.fol.jsonfol import Argument, Formula
from proofmill.studies.logic.fol.notation.formulas import show
from proofmill.studies.logic.settings import GOLD

_STEP = re.compile(r"\w+")
_HOLE = "\x00"
_FIDELITY = {True: "faithful", False: "unfaithful", None: "too large to compare"}
# `show` hides other items' rows behind a view, so twins are read by the table's full name.
_TRIPLETS = "select experiment, pair_id, sample_id, label, edit from memory.main.logic_samples"


def items(results: Results, chosen: Chosen) -> Iterator[ListedItem]:
    arguments = results.rows("logic_samples", "sample_id", of_items(chosen, "sample_id"))
    samples = {row["sample_id"]: row for row in arguments}
    triplets = _triplets(results, arguments)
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
            "depth": _written(sample.get("depth")),
            "edit": sample.get("edit_kind"),
            "distance": _written(sample.get("edit_distance")),
            "translation": fidelity.get(key),
            "fault": tuple(dict.fromkeys(each["kind"] for each in found)),
        }
        triplet = triplets.get(sample["pair_id"], [])
        opened = partial(_details, row, sample, triplet, found, fidelity.get(key))
        yield ListedItem(key, sample["text"], facets, opened, [row["sample_id"]])


def _triplets(results: Results, samples: Sequence[Row]) -> dict[str, list[Row]]:
    """Only generated problems have an edit. An earlier release's rows lack the column."""
    if not (ids := {(each["pair_id"],) for each in samples if each.get("edit")}):
        return {}
    rows = results.rows(_TRIPLETS, "sample_id", Among(["pair_id"], ids))
    return grouped(rows, itemgetter("pair_id"))


def _written(number: int | None) -> str | None:
    return None if number is None else str(number)


def _key(row: Row) -> AnswerKey:
    return row["model"], row["method"], row["repeat"], row["sample_id"]


def _details(
    row: Row,
    sample: Row,
    triplet: Sequence[Row],
    faults: Sequence[Row],
    fidelity: str | None,
    exchanges: Exchanges,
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
        *map(given, _making(sample, triplet) if triplet else ()),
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


def _making(sample: Row, triplet: Sequence[Row]) -> Iterator[Block]:
    """How a generated problem was made."""
    chain = " → ".join(map(str, sample["chain"]))
    yield block("text", f"Chain of depth {sample['depth']}", f"Premises {chain}")
    distance = plural(sample["edit_distance"], "step")
    yield block(
        "text", f"Edit: {sample['edit_kind']}, {distance} from the conclusion", sample["edit"]
    )
    for twin in triplet:
        if twin["sample_id"] != sample["sample_id"]:
            yield block("text", f"Twin {twin['sample_id']}: {twin['label']}", twin["edit"])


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
