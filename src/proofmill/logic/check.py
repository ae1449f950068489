"""The check stage: reads each reply's label, or has Z3 judge its translation."""

from functools import partial

from proofmill.logic.extraction import find_argument
from proofmill.logic.jsonfol import Malformed
from proofmill.logic.labels import read_label
from proofmill.logic.solver import Prover
from proofmill.logic.tables import ANSWERS, REPLIES, SAMPLES
from proofmill.pipeline.job import Job, Tables

Reading = dict[str, str | None]


def check(job: Job, *, method: str) -> Tables:
    labels = dict(job.read(SAMPLES).select("sample_id", "label").iter_rows())
    read = partial(_judge_translation, Prover()) if method == "jsonfol" else _read_label
    rows = []
    for row in job.read(REPLIES).iter_rows(named=True):
        reply = row.pop("reply")
        if row["status"] == "error":
            row["detail"] = reply
        else:
            if row["status"] == "ok":
                row |= read(reply)
            row["correct"] = row.get("predicted") == labels[row["sample_id"]]
        rows.append(row)
    return {ANSWERS: rows}


def _read_label(reply: str) -> Reading:
    if label := read_label(reply):
        return {"predicted": label}
    detail = "the reply gives no single label" if reply.strip() else "the reply is empty"
    return {"status": "unparsed", "detail": detail}


def _judge_translation(prover: Prover, reply: str) -> Reading:
    try:
        argument = find_argument(reply)
    except Malformed as fault:
        return {"status": "unparsed", "fault_path": fault.path, "detail": fault.message}
    decision = prover.decide(argument)
    decided = decision.verdict != "unknown"
    return {
        "status": "ok" if decided else "undecided",
        "verdict": decision.verdict,
        "predicted": str(decision.verdict == "entailed") if decided else None,
        "translation": argument.to_json(),
        "countermodel": decision.countermodel,
        "detail": " ".join(decision.notes) or None,
    }
