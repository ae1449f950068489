"""Declares the stages that check an open-book experiment: its citations and its retrieval."""

from collections.abc import Iterator, Sequence

from proofmill.errors import UserError
from proofmill.extend import Blueprint, ComputeStage
from proofmill.extend.sources import find_files
from proofmill.extend.stage import BaseStage
from proofmill.extend.study import RECORD_SUFFIXES
from proofmill.extend.tables import INPUTS, REPLIES
from proofmill.llm.tables import LLM_CALLS
from proofmill.studies.exam.settings import ExamExperiment
from proofmill.studies.exam.statutes.citations.replies import check_citations
from proofmill.studies.exam.statutes.retrieval.reference_file import load_references
from proofmill.studies.exam.statutes.tables import CITATIONS, REFERENCES, RETRIEVALS, STATUTES


def checking_stages(
    blueprint: Blueprint[ExamExperiment], stages: Sequence[BaseStage]
) -> Iterator[ComputeStage]:
    """They follow the experiment's other `stages`, none of which depends on them."""
    settings = blueprint.settings
    shared = {table: each[table] for each in reversed(stages) for table in each.outputs}
    if settings.references:
        if RETRIEVALS not in shared:
            raise UserError("`references` needs articles to search. Name them in `statutes`.")
        yield ComputeStage(
            blueprint.id("references"),
            load_references,
            outputs=[REFERENCES],
            inputs=[shared[INPUTS], shared[STATUTES], shared[RETRIEVALS]],
            files=find_files(
                settings.references,
                blueprint.root,
                RECORD_SUFFIXES,
                settings.encoding,
                offline=blueprint.offline,
            ),
        )
    if STATUTES not in shared:
        return
    for replies in (each for each in stages if REPLIES in each.outputs):
        inputs = [shared[INPUTS], shared[STATUTES], replies[REPLIES], replies[LLM_CALLS]]
        is_open_book = "statutes" in str(replies.id.method).split("+")[1:]
        yield ComputeStage(
            blueprint.id("citations", replies.id.model, replies.id.method),
            check_citations,
            outputs=[CITATIONS],
            inputs=[*inputs, shared[RETRIEVALS]] if is_open_book else inputs,
            looks_up=[LLM_CALLS],
            piecewise=True,
        )
