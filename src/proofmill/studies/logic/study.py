"""The logic study as the pipeline sees it."""

from collections.abc import Iterator
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

from pydantic import JsonValue

from proofmill.extend.added_methods import added_method_stage
from proofmill.extend.stage import Stage
from proofmill.extend.study import RECORD_SUFFIXES, SQL, Blueprint, Study
from proofmill.extend.training_set import TRAINING_OUTPUTS
from proofmill.reading.sources import find_sources
from proofmill.stats.scores import Measure
from proofmill.studies.logic.faults.tables import TABLES as FAULT_TABLES
from proofmill.studies.logic.modifiers import GOLD, METHODS, TRANSLATING, read_method
from proofmill.studies.logic.report.headlines import HEADLINES
from proofmill.studies.logic.settings import LogicExperiment
from proofmill.studies.logic.tables import ANSWERS, CLUSTERED_SAMPLES, REPLIES, SAMPLES
from proofmill.warehouse.manifest import StageId

_TUNED_PROMPT = "jsonfol_tuned"
_MEMORY_FOR_A_SHARD = 300_000_000

_STARTER = """\
# Does the conclusion follow? The model says so itself (naive, cot), or translates the argument
# for Z3 (jsonfol). With +schema it can write only JSONFOL. With no source, arguments are generated.
[logic.aac]
# source = "data/aac"  # `proofmill fetch aac` downloads it
models = ["tiny"]
methods = ["naive", "jsonfol+schema"]
per_scheme = 20
limit = 6  # a quick trial; remove this line for all 1,420 arguments
"""

_REPLIES = """
    select experiment, model, method, 'replies' as kind, answers.status, reply
    from logic_answers as answers
    inner join logic_replies using (experiment, model, method, repeat, sample_id)
    where draw = 0
"""

_CORRECT = f"""
    select experiment, model, method, sample_id as item_id, cluster, correct as score
    from logic_answers
    inner join {CLUSTERED_SAMPLES} using (experiment, sample_id)
"""


def stages(blueprint: Blueprint[LogicExperiment]) -> Iterator[Stage]:
    settings = blueprint.settings
    ingest = Stage(
        blueprint.id("ingest"),
        "proofmill.studies.logic.ingest:ingest",
        outputs=[SAMPLES],
        files=blueprint.sources(*RECORD_SUFFIXES),
        settings=settings.model_dump(include={"per_scheme", "limit", "seed"}),
    )
    yield ingest
    if GOLD in settings.methods:
        gold = Stage(
            blueprint.id("check", method=GOLD),
            "proofmill.studies.logic.check:check_gold",
            outputs=[ANSWERS],
            inputs=[ingest[SAMPLES]],
        )
        yield _with_z3(gold)
    for model, method in blueprint.cells():
        if method == GOLD:
            continue
        if method in METHODS:
            plain = read_method(method).plain
            generate = _generate_stage(blueprint, model, method, ingest)
        else:
            # An added method's name says how its reply is read.
            plain = next((each for each in TRANSLATING if method.startswith(f"{each}_")), "naive")
            generate = added_method_stage(blueprint, model, method, ingest[SAMPLES], REPLIES)
        yield generate
        yield from _check_stages(blueprint, ingest, generate, plain)


def _check_stages(
    blueprint: Blueprint[LogicExperiment], ingest: Stage, generate: Stage, plain: str
) -> list[Stage]:
    cell = generate.id.model, generate.id.method
    check = Stage(
        blueprint.id("check", *cell),
        "proofmill.studies.logic.check:check",
        outputs=[ANSWERS],
        inputs=[ingest[SAMPLES], generate[REPLIES]],
        settings={"method": plain},
    )
    if plain not in TRANSLATING:
        return [check]
    check = _with_z3(check)
    locate = Stage(
        blueprint.id("locate", *cell),
        "proofmill.studies.logic.faults.stage:locate",
        outputs=FAULT_TABLES,
        inputs=[ingest[SAMPLES], check[ANSWERS]],
    )
    return [check, _with_z3(locate)]


def _generate_stage(
    blueprint: Blueprint[LogicExperiment], model: str, method: str, ingest: Stage
) -> Stage:
    plain, modifiers = read_method(method)
    prompt = _TUNED_PROMPT if plain == "jsonfol" and model in blueprint.tuned else plain
    three_label_prompt = prompt if plain in TRANSLATING else f"{plain}_three_labels"
    module, prompts = "methods", [prompt, three_label_prompt]
    settings: dict[str, JsonValue] = {
        "prompt": prompt,
        "three_label_prompt": three_label_prompt,
        "repeats": blueprint.settings.repeats,
        "schema": "schema" in modifiers,
        "votes": blueprint.settings.votes if "vote" in modifiers else 1,
    }
    if "repair" in modifiers:
        module, prompts = "repair", [*prompts, "logic_repair"]
        settings |= {"method": plain, "repairs": blueprint.settings.repairs}
    return Stage(
        blueprint.id("generate", model, method),
        f"proofmill.studies.logic.{module}:generate",
        outputs=[REPLIES],
        inputs=[ingest[SAMPLES]],
        settings=settings,
        prompts=blueprint.prompts(*prompts),
        models=[model],
    )


def _with_z3(stage: Stage) -> Stage:
    """Solving is slow enough to be split, and to be sent to a cluster. Reading labels is not."""
    tools = {**stage.tools, "z3-solver": version("z3-solver")}
    return replace(stage, tools=tools, memory=_MEMORY_FOR_A_SHARD, split_by="sample_id")


def training_set(blueprint: Blueprint[LogicExperiment], stage_id: StageId, format: str) -> Stage:
    settings, tested = blueprint.settings, blueprint.sources(*RECORD_SUFFIXES)
    configs = find_sources(
        settings.train_source or [], blueprint.root, [".json"], settings.encoding
    )
    keys = {"train_per_scheme", "train_vocabulary", "per_scheme", "seed"}
    return Stage(
        stage_id,
        "proofmill.studies.logic.training:training_set",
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
    tables=[SAMPLES, REPLIES, ANSWERS, *FAULT_TABLES],
    prompts=Path(__file__).with_name("prompts"),
    marts=SQL / "logic",
    headlines=HEADLINES,
    replies=_REPLIES,
    measures=[Measure("correct", _CORRECT)],
    training_formats=["original"],
    training_set=training_set,
    report="proofmill.studies.logic.report.figures:sections",
    starter=_STARTER,
    downloads={
        name: f"proofmill.studies.logic.datasets.downloads:{name}" for name in ("aac", "folio")
    },
    takes_added_methods=True,
)
