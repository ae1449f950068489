"""The logic study: does an argument's conclusion follow from its premises?"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from operator import attrgetter
from pathlib import Path

from proofmill.extend import (
    MODIFIERS,
    Blueprint,
    ComputeStage,
    Dataset,
    Evaluation,
    Measure,
    Method,
    Modifier,
    Scorer,
)
from proofmill.extend.evaluation.modifiers import look_again, repair, verify
from proofmill.extend.evaluation.scorer import Reader
from proofmill.extend.stage import BaseStage
from proofmill.extend.study import RECORD_SUFFIXES, SQL
from proofmill.extend.tables import SCORES
from proofmill.extend.training_set import TRAINING_OUTPUTS
from proofmill.llm.prompts import Prompt
from proofmill.reading.sources import find_sources
from proofmill.studies.logic import readers
from proofmill.studies.logic.datasets import downloads
from proofmill.studies.logic.datasets.sources import load, load_examples, load_generated
from proofmill.studies.logic.faults.stage import locate
from proofmill.studies.logic.faults.tables import TABLES as FAULT_TABLES
from proofmill.studies.logic.methods import (
    ask_once,
    gold_formulas,
    stated_label,
    with_prompt,
    within_schema,
)
from proofmill.studies.logic.report.headlines import HEADLINES
from proofmill.studies.logic.scoring import check_gold, score_label, z3_scorer
from proofmill.studies.logic.settings import GOLD, LogicExperiment
from proofmill.studies.logic.tables import ANSWERS, CLUSTERED_SAMPLES, GOLD_FORMULAS, SAMPLES
from proofmill.studies.logic.training import training_set
from proofmill.warehouse.manifest import StageId
from proofmill.warehouse.query import Snapshot

LogicBlueprint = Blueprint[LogicExperiment]

_TUNED_PROMPT = "jsonfol_tuned"
_Z3 = z3_scorer()

_CORRECT = f"""
    select experiment, model, method, sample_id as item_id, cluster, correct as score
    from logic_answers
    inner join {CLUSTERED_SAMPLES} using (experiment, sample_id)
"""
# A stratum holds all that `generate` lets a user change. Earlier releases lack these columns.
_DRAWS = """
    select
        experiment, sample_id as item_id, seed as draw,
        concat_ws(' ', depth, edit_kind, distractors, language, belief is null) as stratum
    from (
        from logic_samples union all by name
        select
            null::text as seed, null as depth, null as edit_kind, null as distractors,
            null as language, null as belief
        where false
    )
    where contains(seed, '/')
"""


def _dataset(blueprint: LogicBlueprint) -> Dataset:
    settings = blueprint.settings
    mapping, seed = settings.mapping, settings.seed
    examples = partial(load_examples, mapping=mapping, seed=seed)
    if settings.generate:
        period = blueprint.period or settings.fresh
        generated = partial(load_generated, generate=settings.generate, seed=seed, period=period)
        return Dataset(generated, [], load_examples=examples)
    return Dataset(
        partial(load, mapping=mapping, per_scheme=settings.per_scheme, seed=seed),
        load_examples=examples,
    )


def _prompt(blueprint: LogicBlueprint, name: str, japanese: str | None = None) -> Prompt:
    """The prompt in the language of the problems. Its Japanese twin's name ends in `_ja`."""
    generate = blueprint.settings.generate
    in_japanese = generate and generate.language == "ja"
    return blueprint.prompt(f"{japanese or name}_ja" if in_japanese else name)


def _labelling(name: str, blueprint: LogicBlueprint, model: str) -> Method:
    two, three = blueprint.prompt(name), _prompt(blueprint, f"{name}_three_labels", name)
    labels = blueprint.settings.labels
    return Method(
        partial(ask_once, two_labels=two, three_labels=three),
        readers.label,
        prompted=with_prompt,
        demonstrate=stated_label if name == "cot" else None,
        foreign_reader=partial(readers.label_in_either_words, labels=labels) if labels else None,
    )


def _translating(name: str, reader: Reader, blueprint: LogicBlueprint, model: str) -> Method:
    tuned = name == "jsonfol" and model in blueprint.tuned
    return Method(
        with_prompt(blueprint.prompt(_TUNED_PROMPT) if tuned else _prompt(blueprint, name)),
        reader,
        scorer=_Z3,
        prompted=with_prompt,
        demonstrate=partial(gold_formulas, notation=name),
    )


def _repair(method: Method, blueprint: LogicBlueprint) -> Method:
    return repair(method, blueprint, _prompt(blueprint, "logic_repair"))


def _verify(method: Method, blueprint: LogicBlueprint) -> Method:
    prompt = _prompt(blueprint, "modifier_verify", "logic_verify")
    return verify(method, blueprint, partial(look_again, prompt=prompt))


def _schema(method: Method, blueprint: LogicBlueprint) -> Method:
    return replace(method, answer=partial(within_schema, answer=method.answer))


EVALUATION = Evaluation(
    "logic",
    _dataset,
    {
        "naive": partial(_labelling, "naive"),
        "cot": partial(_labelling, "cot"),
        "jsonfol": partial(_translating, "jsonfol", readers.jsonfol),
        "fol": partial(_translating, "fol", readers.fol),
    },
    Scorer(score_label),
    modifiers={
        "schema": Modifier(_schema, only_for=["jsonfol"]),
        **MODIFIERS,
        "repair": Modifier(_repair),
        "verify": Modifier(_verify),
    },
    settings=LogicExperiment,
    tables=[SAMPLES, GOLD_FORMULAS],
    answers=ANSWERS,
    id_column="sample_id",
)


def _stages(blueprint: LogicBlueprint) -> Iterator[BaseStage]:
    """The evaluation's, with `gold`, and with a search for the faults of each translation."""
    settings = blueprint.settings
    asking = settings.model_copy(update={"methods": [n for n in settings.methods if n != GOLD]})
    ingest, *others = EVALUATION.stages(replace(blueprint, settings=asking))
    yield ingest
    with_z3 = partial(ComputeStage, tools=_Z3.tools, memory=_Z3.memory, remote=True, piecewise=True)
    if GOLD in settings.methods:
        gold = blueprint.id("check", method=GOLD)
        yield with_z3(gold, check_gold, outputs=[ANSWERS, SCORES], inputs=[ingest[GOLD_FORMULAS]])
    for stage in others:
        yield stage
        if "z3-solver" in stage.tools:  # It checks a cell's translations.
            cell = blueprint.id("locate", stage.id.model, stage.id.method)
            inputs = [ingest[GOLD_FORMULAS], stage[ANSWERS]]
            yield with_z3(cell, locate, outputs=FAULT_TABLES, inputs=inputs)


def _training_stage(blueprint: LogicBlueprint, stage_id: StageId, format: str) -> ComputeStage:
    settings, tested = blueprint.settings, blueprint.sources(*RECORD_SUFFIXES)
    configs = find_sources(
        settings.train_source or [], blueprint.root, [".json"], settings.encoding
    )
    function = partial(
        training_set,
        train_files=[file.name for file in configs],
        test_files=[file.name for file in tested],
        train_per_scheme=settings.train_per_scheme,
        train_vocabulary=settings.train_vocabulary,
        mapping=settings.mapping,
        per_scheme=settings.per_scheme,
        seed=settings.seed,
    )
    prompts = blueprint.prompts(_TUNED_PROMPT)
    return ComputeStage(
        stage_id, function, outputs=TRAINING_OUTPUTS, files=[*configs, *tested], prompts=prompts
    )


def _report(snapshot: Snapshot) -> Iterable[object]:
    from proofmill.studies.logic.report.figures import sections  # Altair is slow to import.

    return sections(snapshot)


STUDY = replace(
    EVALUATION.study(),
    methods=(*EVALUATION.methods, GOLD),
    stages=_stages,
    tables=[SAMPLES, GOLD_FORMULAS, ANSWERS, *FAULT_TABLES],
    prompts=Path(__file__).with_name("prompts"),
    marts=SQL / "logic",
    headlines=HEADLINES,
    measures=[Measure("correct", _CORRECT, draws=_DRAWS)],
    fresh=attrgetter("how_often"),
    training_formats=["original"],
    training_set=_training_stage,
    report=_report,
    starter=Path(__file__).with_name("starter.toml").read_text("utf-8"),
    downloads={"aac": downloads.aac, "folio": downloads.folio},
)
