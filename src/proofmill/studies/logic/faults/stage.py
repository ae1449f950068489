"""The locate stage: holds each translation against its argument's gold formulas."""

from proofmill.extend.job import Job, Tables
from proofmill.studies.logic.faults.locator import Locator
from proofmill.studies.logic.faults.tables import FAULTS, TRANSLATIONS
from proofmill.studies.logic.fol.jsonfol import Argument
from proofmill.studies.logic.tables import ANSWERS, GOLD_FORMULAS


def locate(job: Job) -> Tables:
    golds = dict(job.columns(GOLD_FORMULAS, "sample_id", "gold"))
    answers = job.read(ANSWERS).select(*TRANSLATIONS.key, "translation")
    locator = Locator()
    faults, translations = [], []
    for row in answers.iter_rows(named=True):
        texts = (row.pop("translation"), golds[row["sample_id"]])
        if all(texts):
            found = locator.faults(*map(Argument.model_validate_json, texts))
            translations.append(row | {"faithful": None if found is None else not found})
            faults += [row | vars(fault) for fault in found or ()]
    return {FAULTS: faults, TRANSLATIONS: translations}
