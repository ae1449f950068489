"""Scores a label as it stands, and a translation by Z3's verdict on it."""

from collections.abc import Iterator
from functools import partial
from importlib.metadata import version

from proofmill.extend.evaluation.dataset import Item
from proofmill.extend.evaluation.scorer import Score, Scorer, answer_tables, judge
from proofmill.extend.job import Job, Tables
from proofmill.studies.logic import readers
from proofmill.studies.logic.datasets.samples import INVALID, LABELS, UNCERTAIN, VALID
from proofmill.studies.logic.fol.jsonfol import Argument
from proofmill.studies.logic.fol.solver import Prover, Verdict
from proofmill.studies.logic.tables import ANSWERS, GOLD_FORMULAS

_THREE_LABELS = {"entailed": VALID, "contradicted": INVALID, "undetermined": UNCERTAIN}
_NO_FORMULAS = Score(False, status="unparsed", detail="the source gives no formulas")


def score_label(item: Item, label: str) -> Score:
    return Score(label == item.target, label, columns={"predicted": label})


def score_translation(item: Item, argument: Argument, *, prover: Prover) -> Score:
    decision = prover.decide(argument)
    label = _label_of(decision.verdict, item.fields["label_count"])
    return Score(
        label == item.target,
        label,
        status="undecided" if decision.verdict == "unknown" else "ok",
        detail=" ".join(decision.notes) or None,
        columns={
            "verdict": decision.verdict,
            "predicted": label,
            "translation": argument.to_json(),
            "countermodel": decision.countermodel,
        },
    )


def z3_scorer() -> Scorer:
    return Scorer(
        partial(score_translation, prover=Prover()),
        tools={"z3-solver": version("z3-solver")},
        memory=300_000_000,
        slow=True,
    )


def check_gold(job: Job) -> Tables:
    """The data set's own formulas, judged as a model's translation would be."""
    return answer_tables(_gold_scores(job, z3_scorer()), ANSWERS, "sample_id", model="dataset")


def _gold_scores(job: Job, scorer: Scorer) -> Iterator[tuple[int, Item, Score]]:
    samples = job.columns(GOLD_FORMULAS, "sample_id", "label", "label_count", "gold", "gold_text")
    for sample_id, label, count, gold, gold_text in samples:
        item = Item(sample_id, "", label, fields={"label_count": count})
        reader, formulas = (readers.jsonfol, gold) if gold else (readers.fol, gold_text)
        score = judge(reader, scorer, item, "ok", formulas) if formulas else _NO_FORMULAS
        yield 1, item, score


def _label_of(verdict: Verdict, label_count: int) -> str | None:
    if label_count == len(LABELS) or verdict == "unknown":
        return _THREE_LABELS.get(verdict)
    return VALID if verdict == "entailed" else INVALID
