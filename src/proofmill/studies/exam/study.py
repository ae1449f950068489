"""The bar exam study: Japan's short-answer test."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from importlib.metadata import version
from pathlib import Path

from proofmill.extend import (
    MODIFIERS,
    Blueprint,
    ComputeStage,
    Dataset,
    Evaluation,
    Headline,
    Measure,
    Method,
    Modifier,
    Scorer,
)
from proofmill.extend.evaluation.method import Answering
from proofmill.extend.evaluation.modifiers import repair, verify
from proofmill.extend.stage import BaseStage
from proofmill.extend.study import RECORD_SUFFIXES, SQL
from proofmill.extend.training_set import TRAINING_OUTPUTS
from proofmill.llm.prompts import Prompt
from proofmill.reading.sources import SourceFile, find_sources
from proofmill.studies.exam.datasets.ingest import load, load_examples
from proofmill.studies.exam.examples import drawn, nearest
from proofmill.studies.exam.methods import SHORTLIST, SHOTS, ask_once, multi_agent, review
from proofmill.studies.exam.papers import downloads
from proofmill.studies.exam.scoring import describe_reply, read_digits, score_digits
from proofmill.studies.exam.settings import TRAINING_PROMPTS, ExamExperiment, Roles
from proofmill.studies.exam.statutes.checking import checking_stages
from proofmill.studies.exam.statutes.law.downloads import statutes as download_statutes
from proofmill.studies.exam.statutes.law.source import statutes_stage
from proofmill.studies.exam.statutes.retrieval.modifier import retrieval_stage, with_statutes
from proofmill.studies.exam.statutes.tables import (
    CITATIONS,
    PASSAGES,
    REFERENCES,
    RETRIEVALS,
    STATUTES,
)
from proofmill.studies.exam.tables import ANSWERS, QUESTIONS, YEARS
from proofmill.studies.exam.training.sets import training_set
from proofmill.studies.exam.voting import elect
from proofmill.warehouse.manifest import StageId
from proofmill.warehouse.query import Snapshot

ExamBlueprint = Blueprint[ExamExperiment]

_SUFFIXES = (".pdf", *RECORD_SUFFIXES)
_MEMORY_FOR_A_PDF = 300_000_000

_RESULTS = """
    select
        experiment, model, method, year, errors, accuracy, points_avg as points,
        points_min || '-' || points_max as range, pass_mark as mark, pass_rate as passed,
        scoring
    from exam_results
    left join (select distinct experiment, scoring from exam_answers where scoring = 'paper')
        using (experiment)
    order by all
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


def _dataset(blueprint: ExamBlueprint) -> Dataset:
    settings, own = blueprint.settings, blueprint.sources(*_SUFFIXES)
    has_pdfs = any(file.path.suffix.lower() == ".pdf" for file in own)
    plain = {name.partition("+")[0] for name in settings.methods}
    return Dataset(
        partial(
            load,
            test_years=settings.test_years,
            pass_marks=settings.pass_marks,
            mock=settings.source is None,
            mapping=settings.mapping,
            needs_examples=bool(plain & {"few_shot", "multi_agent"}),
        ),
        own or mock_exam(),
        load_examples=partial(load_examples, mapping=settings.mapping),
        tools=_pdf_tools(),
        memory=_MEMORY_FOR_A_PDF if has_pdfs else 0,
        remote=has_pdfs,
    )


def _prompt(blueprint: ExamBlueprint, name: str) -> Prompt:
    return blueprint.prompt(f"exam_{name}", format=blueprint.prompt("exam_format"))


def _in_one_turn(blueprint: ExamBlueprint, name: str) -> Method:
    built_in = _prompt(blueprint, name)

    def prompted(prompt: Prompt) -> Answering:
        return partial(ask_once, prompt=replace(prompt, parts=built_in.parts))

    return Method(prompted(built_in), read_digits, prompted=prompted)


def _zero_shot(blueprint: ExamBlueprint, model: str) -> Method:
    return _in_one_turn(blueprint, "zero_shot")


def _cot(blueprint: ExamBlueprint, model: str) -> Method:
    return _in_one_turn(blueprint, "cot")


def _few_shot(blueprint: ExamBlueprint, model: str) -> Method:
    shots = partial(drawn, count=SHOTS, seed=blueprint.settings.seed)
    return replace(_in_one_turn(blueprint, "few_shot"), examples=shots)


def _multi_agent(blueprint: ExamBlueprint, model: str) -> Method:
    prompts = {role: _prompt(blueprint, role) for role in Roles.model_fields}
    roles = blueprint.settings.roles.named()

    def prompted(prompt: Prompt) -> Answering:
        reasoner = replace(prompt, parts=prompts["reasoner"].parts)
        return partial(multi_agent, prompts=prompts | {"reasoner": reasoner}, roles=roles)

    return Method(
        prompted(prompts["reasoner"]),
        read_digits,
        models=[*roles.values()],
        examples=partial(nearest, count=SHORTLIST),
        prompted=prompted,
    )


def _repair(method: Method, blueprint: ExamBlueprint) -> Method:
    return repair(method, blueprint, _prompt(blueprint, "repair"))


def _verify(method: Method, blueprint: ExamBlueprint) -> Method:
    return verify(method, blueprint, partial(review, prompt=_prompt(blueprint, "review")))


def _scorer(blueprint: ExamBlueprint) -> Scorer:
    score = partial(score_digits, official=blueprint.settings.scoring == "official")
    vote = partial(elect, score=score, by_slot=blueprint.settings.vote_by == "slot")
    return Scorer(score, unanswered=score, describe=describe_reply, elect=vote)


def _stages(blueprint: ExamBlueprint) -> Iterator[BaseStage]:
    items, *cells = EVALUATION.stages(blueprint)
    stages = [items]
    if statutes := statutes_stage(blueprint):
        stages += [statutes, retrieval_stage(blueprint, items, statutes)]
    stages += cells
    yield from stages
    yield from checking_stages(blueprint, stages)


def _training_stage(blueprint: ExamBlueprint, stage_id: StageId, format: str) -> ComputeStage:
    years, mock = blueprint.settings.test_years, blueprint.settings.source is None
    return ComputeStage(
        stage_id,
        partial(
            training_set,
            format=format,
            test_years=years,
            mock=mock,
            mapping=blueprint.settings.mapping,
        ),
        outputs=TRAINING_OUTPUTS,
        files=blueprint.sources(*_SUFFIXES) or mock_exam(),
        prompts=blueprint.prompts("exam_format", TRAINING_PROMPTS[format]),
        tools=_pdf_tools(),
    )


def _report(snapshot: Snapshot) -> Iterable[object]:
    from proofmill.studies.exam.report.figures import sections  # Altair is slow to import.

    return sections(snapshot)


def _pdf_tools() -> dict[str, str]:
    return {name: version(name) for name in ("pdfplumber", "pdfminer.six")}


def mock_exam() -> list[SourceFile]:
    return find_sources(["samples"], Path(__file__).parent, _SUFFIXES)


EVALUATION = Evaluation(
    "exam",
    _dataset,
    {"zero_shot": _zero_shot, "few_shot": _few_shot, "cot": _cot, "multi_agent": _multi_agent},
    _scorer,
    modifiers={
        **MODIFIERS,
        "repair": Modifier(_repair),
        "verify": Modifier(_verify),
        "statutes": Modifier(with_statutes),  # The last, so that it reaches the others' requests.
    },
    settings=ExamExperiment,
    tables=[QUESTIONS, YEARS],
    answers=ANSWERS,
)

STUDY = replace(
    EVALUATION.study(),
    stages=_stages,
    tables=[*EVALUATION.study().tables, STATUTES, RETRIEVALS, PASSAGES, CITATIONS, REFERENCES],
    prompts=Path(__file__).with_name("prompts"),
    marts=SQL / "exam",
    headlines=[
        Headline("exam_results: mean points over repeats, against the pass mark", _RESULTS),
        Headline("subject_points: mean points, a column a subject", _BY_SUBJECT),
    ],
    measures=[Measure("correct", _CORRECT), Measure("points_share", _POINTS_SHARE)],
    training_formats=tuple(TRAINING_PROMPTS),
    training_set=_training_stage,
    report=_report,
    starter=Path(__file__).with_name("starter.toml").read_text("utf-8"),
    downloads={"exam": downloads.exam, "statutes": download_statutes},
)
