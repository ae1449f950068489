"""The stage that copies the config's models to a table, so that marts can use their prices."""

from proofmill.extend.job import Job, Tables
from proofmill.llm.tables import MODELS


def list_models(job: Job, *, models: list[dict[str, object]]) -> Tables:
    return {MODELS: models}
