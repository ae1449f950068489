import json

from proofmill.extend.evaluation.dataset import limited
from proofmill.reading.sources import SourceFile
from proofmill.studies.logic.datasets.sources import read_samples


def load(*paths, per_scheme=None, limit=None, seed=0):
    files = [SourceFile(path, path.name) for path in paths]
    return load_samples(files, per_scheme=per_scheme, limit=limit, seed=seed)


def twins_of(samples):
    by_id = {sample.sample_id: sample for sample in samples}
    return [(by_id[sample.pair_id], sample) for sample in samples if sample.label == "False"]


def write_lines(path, *rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def read_lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def load_samples(files, *, per_scheme, limit, seed):
    """The samples that an experiment keeps, sorted by id, and the problems."""
    items, problems = read_samples(files, per_scheme=per_scheme, seed=seed)
    kept = sorted(limited(items, limit, seed), key=lambda item: item.id)
    return [item.sample for item in kept], problems
