"""Each translated theorem, as the report opens it: the proof with its steps and their verdicts."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from operator import itemgetter

from proofmill.report.parts import (
    Block,
    Chosen,
    Exchanges,
    ListedItem,
    block,
    facts,
    outcome,
    verdict_kind,
)
from proofmill.report.results import Results, Row, grouped
from proofmill.report.typesetting.prose import prose
from proofmill.studies.lean.book.document import ProofPart
from proofmill.studies.lean.book.proof_view import ProofView
from proofmill.studies.lean.evaluate.tables import CORRECT, JUDGE, MECHANICAL

_UNJUDGED = "unjudged"

_PROOFS = """
    select informal_proofs.*, source
    from informal_proofs join lean_theorems using (experiment, file, theorem)
"""
_STEPS = """
    select step_explanations.*, parent_step, tactic, goals_before, goals_after, line
    from step_explanations join lean_steps using (experiment, file, theorem, step)
"""
_LABELS = f"""
    select
        * exclude (categories), unnest(if(status = 'ok', categories, ['{_UNJUDGED}'])) as category
    from step_labels
    -- The first release stored correct where mechanical checks found nothing.
    where labeller != '{MECHANICAL}' or categories != ['{CORRECT}']
"""
_MARKS = "from key_point_marks join key_points using (experiment, file, theorem, position)"
_UNDRAWN = """
    select experiment, item_id from llm_calls where purpose = 'draw_points' and status = 'error'
"""
_OF_A_PART = ("step", "explanation", "summary", "tactic", "goals_before", "goals_after", "line")

_Key = tuple[str, str, int, str, str]


def items(results: Results, _: Chosen) -> Iterator[ListedItem]:
    steps = grouped(results.rows(_STEPS, "step"), _key)
    labels = grouped(results.rows(_LABELS, "labeller, category"), _key)
    marks = grouped(results.rows(_MARKS, "position, labeller"), _key)
    undrawn = {row["item_id"] for row in results.rows(_UNDRAWN)}
    for row in results.rows(_PROOFS, "file, theorem, model, method, repeat"):
        key = _key(row)
        lacks_points = f"{row['file']}::{row['theorem']}" in undrawn
        facets = {
            "outcome": _outcome(row, labels[key], marks[key], lacks_points=lacks_points),
            "status": row["status"],
            "file": row["file"],
            "step": tuple(dict.fromkeys(map(_named, labels[key]))),
        }
        details = partial(_details, row, steps[key], labels[key], marks[key])
        scored_as = [f"{row['file']} {row['theorem']}", *map(_scored_as, steps[key])]
        title = f"{row['theorem']}  ({row['file']})"
        asked_as = [x["label_id"] for x in (*labels[key], *marks[key]) if x["labeller"] == JUDGE]
        yield ListedItem(key, title, facets, partial(details, {}), scored_as, asked_as, details)


def _details(
    row: Row,
    steps: Sequence[Row],
    labels: Sequence[Row],
    marks: Sequence[Row],
    tags: Mapping[str, Sequence[Block]],
    exchanges: Exchanges,
) -> Block:
    cell = row["model"], row["method"], row["repeat"]
    requests = exchanges((*cell, f"{row['file']}::{row['theorem']}"))
    return block(
        "group",
        "",
        facts(file=row["file"], status=row["status"], repeat=row["repeat"]),
        prose("Theorem", row["statement"]),
        _proof(exchanges, row["proof"], steps, labels, tags),
        block("table", "Key points", *(_mark(exchanges, each) for each in marks)),
        block("code", "In Lean", row["source"]),
        block("fold", "Replies and prompts", *requests),
    )


def _key(row: Row) -> _Key:
    return row["model"], row["method"], row["repeat"], row["file"], row["theorem"]


def _scored_as(step: Row) -> str:
    return f"{step['file']} {step['theorem']} {step['step']}"


def _outcome(proof: Row, labels: Sequence[Row], marks: Sequence[Row], *, lacks_points: bool) -> str:
    """A proof in which no labeller found a fault is right if a judge or a person labelled it.

    It is unjudged instead if the judge gave no verdict on some part, and no person did either.
    """
    if proof["status"] != "ok":
        return outcome(None if proof["status"] == "error" else False)
    sound = [each["category"] == CORRECT for each in labels if each["status"] == "ok"]
    sound += [each["mark"] == "met" for each in marks if each["mark"]]
    if not all(sound):
        return "flawed"
    asked = {each["label_id"] for each in (*labels, *marks)}
    judged = {each["label_id"] for each in (*labels, *marks) if each["status"] == "ok"}
    return _UNJUDGED if asked - judged or lacks_points else "right" if sound else "unlabelled"


def _named(label: Row) -> str:
    return f"{label['labeller']}: {label['category']}"


def _reasons(exchanges: Exchanges, label: Row) -> Block | None:
    if label["labeller"] != JUDGE:
        return None
    key = label["model"], label["method"], label["repeat"], label["label_id"]
    return block("fold", "The judge's reasons", *exchanges(key))


def _mark(exchanges: Exchanges, row: Row) -> Block:
    verdict = f"{row['labeller']}: {row['mark'] or _UNJUDGED}"
    kind = verdict_kind(row["mark"] == "met" if row["mark"] else None)
    point = block("group", "", prose("", row["point"]), _reasons(exchanges, row))
    return block("row", "", point, block(kind, "", verdict))


def _proof(
    exchanges: Exchanges,
    proof: str | None,
    steps: Sequence[Row],
    labels: Sequence[Row],
    tags: Mapping[str, Sequence[Block]],
) -> Block:
    """The book's view of a proof, with the verdicts, and unfolded as far as its faults and tags."""
    labels_of = grouped(labels, itemgetter("step"))
    remarks = {
        each["step"]: _remarks(
            exchanges, each, labels_of[each["step"]], tags.get(_scored_as(each), ())
        )
        for each in steps
    }
    faulty = {each["step"] for each in labels if each["category"] != CORRECT}
    faulty |= {each["step"] for each in steps if each["status"] != "ok" or _scored_as(each) in tags}
    return ProofView(remarks=remarks, in_sight=faulty).of(proof, _parts(steps))


def _remarks(
    exchanges: Exchanges, step: Row, labels: Sequence[Row], tags: Sequence[Block]
) -> list[Block]:
    verdicts = [
        block(
            verdict_kind(x["category"] == CORRECT if x["status"] == "ok" else None), "", _named(x)
        )
        for x in labels
    ]
    if step["status"] != "ok":
        verdicts.append(block("bad", "", step["status"]))
    reasons = dict.fromkeys(_reasons(exchanges, each) for each in labels)
    return [block("text", "", *verdicts, *tags), *filter(None, reasons)]


def _parts(steps: Sequence[Row]) -> list[ProofPart]:
    known = {each["step"] for each in steps}
    under: defaultdict[int | None, list[ProofPart]] = defaultdict(list)
    for row in reversed(steps):
        own = {name: row[name] for name in _OF_A_PART}
        parent = row["parent_step"] if row["parent_step"] in known else None
        under[parent].insert(0, ProofPart(**own, parts=tuple(under[row["step"]])))
    return under[None]
