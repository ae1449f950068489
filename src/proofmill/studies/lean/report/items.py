"""Each translated theorem, as the report opens it: the proof beside its explanations."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from operator import itemgetter

from proofmill.report.mathematics import prose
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
from proofmill.studies.lean.evaluate.tables import CORRECT, JUDGE, MECHANICAL

_PROOFS = """
    select informal_proofs.*, source
    from informal_proofs join lean_theorems using (experiment, file, theorem)
"""
_STEPS = """
    select step_explanations.*, parent_step, tactic, goals_before, goals_after
    from step_explanations join lean_steps using (experiment, file, theorem, step)
"""
_LABELS = f"""
    select * exclude (categories), unnest(categories) as category from step_labels
    where not (labeller = '{MECHANICAL}' and categories = ['{CORRECT}'])  -- In the first release.
"""
_MARKS = "from key_point_marks join key_points using (experiment, file, theorem, position)"
# Deeper steps are shown at this depth: a long chain of cases would leave them no room.
_MAX_DEPTH = 8

_Key = tuple[str, str, int, str, str]


def items(results: Results, _: Chosen) -> Iterator[ListedItem]:
    steps = grouped(results.rows(_STEPS, "step"), _key)
    labels = grouped(results.rows(_LABELS, "labeller, category"), _key)
    marks = grouped(results.rows(_MARKS, "position, labeller"), _key)
    for row in results.rows(_PROOFS, "file, theorem, model, method, repeat"):
        key = _key(row)
        facets = {
            "outcome": _outcome(row, labels[key], marks[key]),
            "status": row["status"],
            "file": row["file"],
            "step": tuple(dict.fromkeys(map(_named, labels[key]))),
        }
        opened = partial(_details, row, steps[key], labels[key], marks[key])
        name = f"{row['file']} {row['theorem']}"
        scored_as = [name, *(f"{name} {each['step']}" for each in steps[key])]
        title = f"{row['theorem']}  ({row['file']})"
        asked_as = [x["label_id"] for x in (*labels[key], *marks[key]) if x["labeller"] == JUDGE]
        yield ListedItem(key, title, facets, opened, scored_as, asked_as)


def _details(
    row: Row,
    steps: Sequence[Row],
    labels: Sequence[Row],
    marks: Sequence[Row],
    exchanges: Exchanges,
) -> Block:
    cell = row["model"], row["method"], row["repeat"]
    requests = exchanges((*cell, f"{row['file']}::{row['theorem']}"))
    return block(
        "group",
        "",
        facts(file=row["file"], status=row["status"], repeat=row["repeat"]),
        prose("Theorem", row["statement"]),
        prose("Proof", row["proof"]),
        block("table", "Key points", *(_mark(exchanges, each) for each in marks)),
        block(
            "columns",
            "",
            block("code", "In Lean", row["source"]),
            block("group", "Step by step", *_tree(exchanges, steps, labels)),
        ),
        block("fold", "Replies and prompts", *requests),
    )


def _key(row: Row) -> _Key:
    return row["model"], row["method"], row["repeat"], row["file"], row["theorem"]


def _outcome(proof: Row, labels: Sequence[Row], marks: Sequence[Row]) -> str:
    """A proof is right if a judge or a person labelled it, and no labeller found a fault."""
    if proof["status"] != "ok":
        return outcome(None if proof["status"] == "error" else False)
    sound = [each["category"] == CORRECT for each in labels]
    sound += [each["mark"] == "met" for each in marks if each["mark"]]
    return "unlabelled" if not sound else "right" if all(sound) else "flawed"


def _named(label: Row) -> str:
    return f"{label['labeller']}: {label['category']}"


def _reasons(exchanges: Exchanges, label: Row) -> Block | None:
    if label["labeller"] != JUDGE:
        return None
    key = label["model"], label["method"], label["repeat"], label["label_id"]
    return block("fold", "The judge's reasons", *exchanges(key))


def _mark(exchanges: Exchanges, row: Row) -> Block:
    verdict = f"{row['labeller']}: {row['mark'] or row['status']}"
    kind = verdict_kind(row["mark"] == "met" if row["mark"] else None)
    point = block("group", "", prose("", row["point"]), _reasons(exchanges, row))
    return block("row", "", point, block(kind, "", verdict))


def _tree(exchanges: Exchanges, steps: Sequence[Row], labels: Sequence[Row]) -> list[Block]:
    labels_of = grouped(labels, itemgetter("step"))
    under: defaultdict[int | None, list[Row]] = defaultdict(list)
    above: dict[int | None, tuple[int, ...]] = {}
    for step in steps:
        parents = above.get(step["parent_step"], ())
        under[parents[-1] if parents else None].append(step)
        above[step["step"]] = (*parents, step["step"])[:_MAX_DEPTH]

    def step_block(step: Row) -> Block:
        own = labels_of[step["step"]]
        verdicts = [
            block(verdict_kind(each["category"] == CORRECT), "", _named(each)) for each in own
        ]
        if step["status"] != "ok":
            verdicts.append(block("bad", "", step["status"]))
        goals = (block("code", when, step[f"goals_{when}"]) for when in ("before", "after"))
        return block(
            "step",
            step["tactic"],
            prose("", step["explanation"]),
            block("text", "", *verdicts),
            block("fold", "Goals", *goals),
            *dict.fromkeys(_reasons(exchanges, each) for each in own),
            block("fold", "Summary", prose("", step["summary"])),
            *map(step_block, under[step["step"]]),
        )

    return [step_block(step) for step in under[None]]
