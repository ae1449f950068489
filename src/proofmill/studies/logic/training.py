"""The training set: generated arguments, each answered by its gold JSONFOL.

Each scheme gives `train_per_scheme` arguments, valid and invalid in turn. They come from the
generator configs in `train_source`, or else from the built-in generator under another seed. A
training argument that is also in the experiment's source is an error.

`train_vocabulary = "built-in"` keeps a config's schemes and wordings, with Proofmill's names,
relations and openings. That vocabulary has under a hundred relations. `"wide"` makes thousands of
them from the words of `generate`, so that the model learns to copy a relation.
"""

import re
from collections.abc import Mapping, Sequence

from proofmill.errors import Problem, UserError, plural
from proofmill.extend.job import Job, Tables
from proofmill.extend.training_set import TrainingExample, training_tables
from proofmill.reading.mapping import ColumnMap
from proofmill.reading.sources import SourceFile
from proofmill.reading.text import read_source
from proofmill.studies.logic.datasets.aac.config import looks_like_config, read_config
from proofmill.studies.logic.datasets.aac.generator import config_makers
from proofmill.studies.logic.datasets.built_in.generator import Maker, built_in_makers, draw_twins
from proofmill.studies.logic.datasets.samples import Sample
from proofmill.studies.logic.datasets.sources import read_samples
from proofmill.studies.logic.datasets.training_domains import VOCABULARIES, wide_built_in_domains

_OTHER_SEED = 1_000_003


def training_set(
    job: Job,
    *,
    train_files: Sequence[str],
    test_files: Sequence[str],
    train_per_scheme: int,
    train_vocabulary: str,
    mapping: ColumnMap,
    per_scheme: int | None,
    seed: int,
) -> Tables:
    files = {file.name: file for file in job.files}
    sources = [_makers(files[name], train_vocabulary, job) for name in train_files]
    if not sources:
        is_wide = train_vocabulary == "wide"
        sources = [built_in_makers(wide_built_in_domains()) if is_wide else built_in_makers()]
    drawn = {
        sample.sample_id: sample
        for makers in sources
        for sample in _draw(makers, train_per_scheme, seed + _OTHER_SEED)
    }
    tested = [files[name] for name in test_files]
    # A source's whole content counts, whatever part of it today's settings draw.
    for count in (per_scheme, None):
        items, _ = read_samples(tested, mapping, per_scheme=count, seed=seed)
        _refuse_overlap(drawn, [each.sample for each in items])
    return training_tables(
        [
            TrainingExample(
                sample.sample_id,
                job.prompts.render("jsonfol_tuned", argument=_as_released(sample)),
                sample.formulas or "",
            )
            for sample in drawn.values()
        ]
    )


def _makers(file: SourceFile, vocabulary: str, job: Job) -> dict[str, Maker]:
    text, warnings = read_source(file)
    job.report(warnings)
    if not looks_like_config(text):
        raise UserError(
            f"{file.name}: train_source must be a generator config, so that it cannot hold "
            "arguments of the test set. Leave the key out for the built-in generator."
        )
    config = read_config(text, file.name)
    if vocabulary in VOCABULARIES:
        kinds = sorted({domain.type for domain in config.domains})
        config = config.model_copy(update={"domains": VOCABULARIES[vocabulary](kinds)})
    makers, problems = config_makers(config, file.name)
    job.report(Problem(each.file, each.place, each.message, warning=True) for each in problems)
    return makers


def _draw(makers: Mapping[str, Maker], count: int, seed: int) -> list[Sample]:
    """One of each pair of twins, valid and invalid in turn: the other would teach little."""
    return [
        twins[turn % 2]
        for scheme_id, make in makers.items()
        for turn, twins in enumerate(draw_twins(make, scheme_id, count, seed))
    ]


def _as_released(sample: Sample) -> str:
    """The released corpus lowers a name that opens a conclusion, so half of the examples do."""
    start, stop, conclusion = sample.text.rpartition(". ")
    if int(sample.sample_id, 16) % 2:
        for name in re.findall(r'"const": ?"([^"]+)"', sample.formulas or "")[:1]:
            conclusion = conclusion.replace(f", {name} ", f", {name[0].lower()}{name[1:]} ", 1)
    return start + stop + conclusion


def _refuse_overlap(drawn: Mapping[str, Sample], tested: Sequence[Sample]) -> None:
    folded = {sample.text.casefold() for sample in drawn.values()}
    if shared := [sample for sample in tested if sample.text.casefold() in folded]:
        raise UserError(
            f"the test set holds {plural(len(shared), 'training argument')}, such as "
            f"{min(each.sample_id for each in shared)}. Give another train_source, or set "
            'train_vocabulary = "built-in".'
        )
