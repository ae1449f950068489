"""The logic study as the pipeline sees it."""

from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path

from proofmill.comparison.scores import Measure
from proofmill.logic.settings import METHODS, LogicExperiment
from proofmill.logic.tables import ANSWERS, REPLIES, SAMPLES
from proofmill.pipeline.stage import Stage
from proofmill.pipeline.study import RECORD_SUFFIXES, SQL, Blueprint, Headline, Study
from proofmill.pipeline.training_set import TRAINING_OUTPUTS
from proofmill.reading.sources import find_sources
from proofmill.warehouse.manifest import StageId

_TUNED_PROMPT = "jsonfol_tuned"

_STARTER = """\
# Does the conclusion follow? The model says so itself (naive, cot), or translates the argument
# for Z3 (jsonfol). With no source, arguments are generated.
[logic.aac]
# source = "data/aac/*.jsonl"
models = ["tiny"]
methods = ["naive", "cot", "jsonfol"]
per_scheme = 20
limit = 8  # a quick trial; remove this line for all 1,420 arguments
"""

_ACCURACY = """
    select
        experiment, model, method, n, errors, overall_accuracy as accuracy, ci_low, ci_high,
        success_rate as success, conditional_accuracy as conditional
    from logic_accuracy
"""

_BY_SCHEMA = """
    select
        experiment, model, method, schema,
        max(overall_accuracy) filter (variant = 'base_scheme') as base,
        max(overall_accuracy) filter (variant = 'negation_variant') as negation,
        max(overall_accuracy) filter (variant = 'complex_predicates') as complex,
        max(overall_accuracy) filter (variant = 'de_morgan') as de_morgan
    from schema_variant_accuracy
    where schema is not null
    group by all
    order by all
"""

_CORRECT = """
    select experiment, model, method, sample_id as item_id, pair_id as cluster, correct as score
    from logic_answers
    inner join logic_samples using (experiment, sample_id)
"""


def stages(blueprint: Blueprint[LogicExperiment]) -> Iterator[Stage]:
    settings = blueprint.settings
    ingest = Stage(
        blueprint.id("ingest"),
        "proofmill.logic.ingest:ingest",
        outputs=[SAMPLES],
        files=blueprint.sources(*RECORD_SUFFIXES),
        settings=settings.model_dump(include={"per_scheme", "limit", "seed"}),
    )
    yield ingest
    z3 = {"z3": version("z3-solver")}
    for model, method in blueprint.cells():
        prompt = _TUNED_PROMPT if method == "jsonfol" and model in blueprint.tuned else method
        generate = Stage(
            blueprint.id("generate", model, method),
            "proofmill.logic.methods:generate",
            outputs=[REPLIES],
            inputs=[ingest[SAMPLES]],
            settings={"prompt": prompt, "repeats": settings.repeats},
            prompts=blueprint.prompts(prompt),
            models=[model],
        )
        yield generate
        yield Stage(
            blueprint.id("check", model, method),
            "proofmill.logic.check:check",
            outputs=[ANSWERS],
            inputs=[ingest[SAMPLES], generate[REPLIES]],
            settings={"method": method},
            tools=z3 if method == "jsonfol" else {},
        )


def training_set(blueprint: Blueprint[LogicExperiment], stage_id: StageId, format: str) -> Stage:
    settings, tested = blueprint.settings, blueprint.sources(*RECORD_SUFFIXES)
    configs = find_sources(settings.train_source or [], blueprint.root, [".json"])
    keys = {"train_per_scheme", "train_vocabulary", "per_scheme", "seed"}
    return Stage(
        stage_id,
        "proofmill.logic.training:training_set",
        outputs=TRAINING_OUTPUTS,
        files=[*configs, *tested],
        settings={
            "train_files": [file.name for file in configs],
            "test_files": [file.name for file in tested],
            **settings.model_dump(include=keys),
        },
        prompts=blueprint.prompts(_TUNED_PROMPT),
    )


STUDY = Study(
    settings=LogicExperiment,
    methods=METHODS,
    stages=stages,
    tables=[SAMPLES, REPLIES, ANSWERS],
    prompts=Path(__file__).with_name("prompts"),
    marts=SQL / "logic",
    headlines=[
        Headline("logic_accuracy: overall accuracy with its 95% interval", _ACCURACY),
        Headline("schema_variant_accuracy: overall accuracy, a column a variant", _BY_SCHEMA),
    ],
    measures=[Measure("correct", _CORRECT)],
    training_formats=["original"],
    training_set=training_set,
    starter=_STARTER,
)
