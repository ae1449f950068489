"""The ingest stage: sources to `logic_samples`."""

from proofmill.extend.job import Job, Tables
from proofmill.studies.logic.datasets.sources import load_samples
from proofmill.studies.logic.tables import SAMPLES


def ingest(job: Job, *, per_scheme: int | None, limit: int | None, seed: int) -> Tables:
    samples, problems = load_samples(job.files, per_scheme=per_scheme, limit=limit, seed=seed)
    job.report(problems)
    return {SAMPLES: ({**vars(sample), "gold": sample.formulas} for sample in samples)}
