"""The bar exam study as the pipeline sees it."""

from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path

from pydantic import JsonValue

from proofmill.extend.added_methods import added_method_stage
from proofmill.extend.stage import Stage
from proofmill.extend.study import RECORD_SUFFIXES, SQL, Blueprint, Headline, Study
from proofmill.extend.training_set import TRAINING_OUTPUTS
from proofmill.reading.sources import SourceFile, find_sources
from proofmill.stats.scores import Measure
from proofmill.studies.exam.settings import METHODS, TRAINING_PROMPTS, ExamExperiment
from proofmill.studies.exam.tables import (
    ANSWERS,
    ASKED,
    EXAMPLES,
    QUESTIONS,
    READINGS,
    REPLIES,
    YEARS,
)
from proofmill.warehouse.manifest import StageId

_SUFFIXES = (".pdf", *RECORD_SUFFIXES)
_MAX_PDFS_A_STAGE = 12  # Two years.
_MEMORY_FOR_A_PDF = 300_000_000
_PROMPTS = {
    "zero_shot": ["exam_zero_shot"],
    "few_shot": ["exam_few_shot"],
    "multi_agent": ["exam_retriever", "exam_verifier", "exam_extractor", "exam_reasoner"],
}

_STARTER = """\
# The Japanese bar exam's short-answer test, by its official scoring. With no source, a mock exam.
[exam.mock]
# source = ["exams/2024", "exams/past.jsonl"]  # a year's six PDFs, and earlier questions
models = ["tiny_digit"]
methods = ["zero_shot", "zero_shot+verify"]  # also few_shot, few_shot+verify and multi_agent
limit = 4  # a quick trial; remove this line for the whole exam
seed = 92  # this trial takes questions whose answer is one digit

# The tiny model knows no Japanese, so here it can write only a digit. A real model needs no such
# help.
[models.tiny_digit]
local = "HuggingFaceTB/SmolLM2-135M-Instruct"
quantize = "q8_0"
[models.tiny_digit.params]
temperature = 0
max_tokens = 16
stop = ["\\n", "\\t", " "]
response_format.type = "json_schema"
response_format.json_schema = { name = "digit", schema = { enum = [1, 2, 3, 4, 5] } }
"""

_RESULTS = """
    select
        experiment, model, method, year, errors, accuracy, points_avg as points,
        points_min || '-' || points_max as range, pass_mark as mark, pass_rate as passed
    from exam_results
"""

_BY_SUBJECT = """
    with shown as (
        select *, round(points_avg, 1) || ' / ' || max_points as points from subject_points
    )
    select
        experiment, model, method, year,
        max(points) filter (subject = 'constitution') as constitution,
        max(points) filter (subject = 'civil') as civil,
        max(points) filter (subject = 'criminal') as criminal
    from shown
    group by all
    order by all
"""

_REPLIES = """
    select experiment, model, method, 'replies' as kind, answers.status, reply
    from exam_answers as answers
    inner join exam_replies using (experiment, model, method, repeat, item_id)
    union all
    select
        experiment, model, method, 'reviews',
        if(verification = 'unreadable' and review_status = 'ok', 'unparsed', review_status), review
    from exam_answers
    inner join exam_replies using (experiment, model, method, repeat, item_id)
    where review_status is not null
"""

_CORRECT = """
    select experiment, model, method, item_id, item_id as cluster, correct as score
    from exam_answers
"""

_POINTS_SHARE = """
    select
        experiment, model, method, item_id, item_id as cluster,
        answers.points / nullif(questions.points, 0) as score
    from exam_answers as answers
    inner join exam_questions as questions using (experiment, year, subject, question)
"""


def stages(blueprint: Blueprint[ExamExperiment]) -> Iterator[Stage]:
    settings, own = blueprint.settings, blueprint.sources(*_SUFFIXES)
    pdfs = [file for file in own if file.path.suffix.lower() == ".pdf"]
    reads = [_read(blueprint, pdf) for pdf in pdfs] if len(pdfs) > _MAX_PDFS_A_STAGE else []
    yield from reads
    ingest = Stage(
        blueprint.id("ingest"),
        "proofmill.studies.exam.datasets.ingest:ingest",
        outputs=[QUESTIONS, YEARS, ASKED, EXAMPLES],
        inputs=[stage[READINGS] for stage in reads],
        files=own or mock_exam(),
        settings={
            **settings.model_dump(mode="json", include={"test_years", "limit", "pass_marks"}),
            "seed": settings.seed if settings.limit else 0,
            "mock": settings.source is None,
            "needs_examples": any(
                each in METHODS and not each.startswith("zero_shot") for each in settings.methods
            ),
        },
        tools=_pdf_tools(),
        memory=_MEMORY_FOR_A_PDF if pdfs and not reads else 0,
    )
    yield ingest
    for model, method in blueprint.cells():
        generate = _generate(blueprint, ingest, model, method)
        yield generate
        yield Stage(
            blueprint.id("check", model, method),
            "proofmill.studies.exam.check:check",
            outputs=[ANSWERS],
            inputs=[ingest[QUESTIONS], generate[REPLIES]],
            settings={"scoring": settings.scoring, "verified": method.endswith("+verify")},
        )


def _read(blueprint: Blueprint[ExamExperiment], pdf: SourceFile) -> Stage:
    return Stage(
        blueprint.id("read", shard=pdf.name),
        "proofmill.studies.exam.datasets.ingest:read",
        outputs=[READINGS],
        files=[pdf],
        tools=_pdf_tools(),
        memory=_MEMORY_FOR_A_PDF,
    )


def _generate(
    blueprint: Blueprint[ExamExperiment], ingest: Stage, model: str, method: str
) -> Stage:
    if method not in METHODS:
        return added_method_stage(blueprint, model, method, ingest[ASKED], REPLIES)
    settings = blueprint.settings
    base, _, verify = method.partition("+")
    own: dict[str, JsonValue] = {"method": method, "repeats": settings.repeats}
    roles = settings.roles.named() if base == "multi_agent" else {}
    if roles:
        own["roles"] = {**roles}
    if base == "few_shot":
        own["seed"] = settings.seed
    return Stage(
        blueprint.id("generate", model, method),
        "proofmill.studies.exam.methods:generate",
        outputs=[REPLIES],
        inputs=[ingest[ASKED]] if base == "zero_shot" else [ingest[ASKED], ingest[EXAMPLES]],
        settings=own,
        prompts=blueprint.prompts(
            "exam_format", *_PROMPTS[base], *(["exam_review"] if verify else [])
        ),
        models=list(dict.fromkeys([model, *roles.values()])),
    )


def training_set(blueprint: Blueprint[ExamExperiment], stage_id: StageId, format: str) -> Stage:
    settings = blueprint.settings
    return Stage(
        stage_id,
        "proofmill.studies.exam.training.sets:training_set",
        outputs=TRAINING_OUTPUTS,
        files=blueprint.sources(*_SUFFIXES) or mock_exam(),
        settings={
            **settings.model_dump(mode="json", include={"test_years"}),
            "format": format,
            "mock": settings.source is None,
        },
        prompts=blueprint.prompts("exam_format", TRAINING_PROMPTS[format]),
        tools=_pdf_tools(),
    )


def _pdf_tools() -> dict[str, str]:
    return {name: version(name) for name in ("pdfplumber", "pdfminer.six")}


def mock_exam() -> list[SourceFile]:
    return find_sources(["samples"], Path(__file__).parent, _SUFFIXES)


STUDY = Study(
    settings=ExamExperiment,
    methods=METHODS,
    stages=stages,
    tables=[READINGS, QUESTIONS, YEARS, ASKED, EXAMPLES, REPLIES, ANSWERS],
    prompts=Path(__file__).with_name("prompts"),
    marts=SQL / "exam",
    headlines=[
        Headline("exam_results: mean points over repeats, against the pass mark", _RESULTS),
        Headline("subject_points: mean points, a column a subject", _BY_SUBJECT),
    ],
    replies=_REPLIES,
    measures=[Measure("correct", _CORRECT), Measure("points_share", _POINTS_SHARE)],
    training_formats=tuple(TRAINING_PROMPTS),
    training_set=training_set,
    report="proofmill.studies.exam.report.figures:sections",
    starter=_STARTER,
    downloads={"exam": "proofmill.studies.exam.papers.downloads:exam"},
    takes_added_methods=True,
)
