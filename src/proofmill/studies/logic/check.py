"""The check stage: reads each reply's label, or has Z3 judge its translation."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from proofmill.extend.job import Job, Tables
from proofmill.studies.logic.datasets.samples import INVALID, LABELS, UNCERTAIN, VALID
from proofmill.studies.logic.fol.jsonfol import Argument, Malformed
from proofmill.studies.logic.fol.solver import Prover, Verdict
from proofmill.studies.logic.readers import parse_reply
from proofmill.studies.logic.tables import ANSWERS, REPLIES, SAMPLES

Reading = dict[str, str | None]

_THREE_LABELS = {"entailed": VALID, "contradicted": INVALID, "undetermined": UNCERTAIN}


class _Sample(NamedTuple):
    sample_id: str
    label: str
    label_count: int


def check(job: Job, *, method: str) -> Tables:
    return {ANSWERS: _answers(job, method)}


def check_gold(job: Job) -> Tables:
    """The data set's own formulas, judged as a model's translation would be."""
    prover, rows = Prover(), []
    for gold, gold_text, *rest in job.columns(SAMPLES, "gold", "gold_text", *_Sample._fields):
        sample = _Sample(*rest)
        reading: Reading = {"status": "unparsed", "detail": "the source gives no formulas"}
        if formulas := gold or gold_text:
            reading = _read(prover, formulas, "jsonfol" if gold else "fol", sample.label_count)
        rows.append({"model": "dataset", **_answer(sample, 1, reading)})
    return {ANSWERS: rows}


def _answers(job: Job, method: str) -> Iterator[dict[str, object]]:
    samples = {row[0]: _Sample(*row) for row in job.columns(SAMPLES, *_Sample._fields)}
    replies = job.columns(REPLIES, "repeat", "sample_id", "status", "reply")
    prover = Prover()
    for (repeat, sample_id), draws in groupby(replies, itemgetter(0, 1)):
        sample = samples[sample_id]
        readings = [
            _read(prover, reply, method, sample.label_count)
            if status == "ok"
            else _unread(status, reply)
            for _, _, status, reply in draws
        ]
        yield _answer(sample, repeat, _elect(readings))


def _answer(sample: _Sample, repeat: int, reading: Reading) -> dict[str, object]:
    correct = None if reading["status"] == "error" else reading.get("predicted") == sample.label
    return {"repeat": repeat, "sample_id": sample.sample_id, "correct": correct, **reading}


def _elect(readings: list[Reading]) -> Reading:
    """The earliest draw among those whose label has the most votes. Draws without one abstain."""
    votes = Counter(label for each in readings if (label := each.get("predicted")))
    if len(readings) == 1 or not votes:
        return readings[0]
    winner = max(readings, key=lambda each: votes[each.get("predicted") or ""])
    tally = ", ".join(f"{label} {count}" for label, count in votes.most_common())
    note = f"Votes of {len(readings)} draws: {tally}."
    return winner | {"detail": f"{note} {winner.get('detail') or ''}".strip()}


def _unread(status: str, reply: str) -> Reading:
    return {"status": status, "detail": reply if status == "error" else None}


def _read(prover: Prover, reply: str, method: str, label_count: int) -> Reading:
    try:
        parsed = parse_reply(reply, method, label_count)
    except Malformed as fault:
        return {"status": "unparsed", "fault_path": fault.path or None, "detail": fault.message}
    if not isinstance(parsed, Argument):
        return {"status": "ok", "predicted": parsed}
    decision = prover.decide(parsed)
    return {
        "status": "undecided" if decision.verdict == "unknown" else "ok",
        "verdict": decision.verdict,
        "predicted": _label_of(decision.verdict, label_count),
        "translation": parsed.to_json(),
        "countermodel": decision.countermodel,
        "detail": " ".join(decision.notes) or None,
    }


def _label_of(verdict: Verdict, label_count: int) -> str | None:
    if label_count == len(LABELS) or verdict == "unknown":
        return _THREE_LABELS.get(verdict)
    return VALID if verdict == "entailed" else INVALID
