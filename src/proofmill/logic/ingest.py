"""The ingest stage: sources to `logic_samples`."""

from proofmill.logic.sources import load_samples
from proofmill.logic.tables import SAMPLES
from proofmill.pipeline.job import Job, Tables


def ingest(job: Job, *, per_scheme: int | None, limit: int | None, seed: int) -> Tables:
    samples, problems = load_samples(job.files, per_scheme=per_scheme, limit=limit, seed=seed)
    job.report(problems)
    return {SAMPLES: ({**vars(sample), "gold": sample.formulas} for sample in samples)}
