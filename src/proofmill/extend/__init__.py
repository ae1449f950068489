"""All that another package needs to add a method or a study. See docs/extending.md."""

from typing import TYPE_CHECKING

from proofmill.config.settings import Experiment
from proofmill.errors import Problem, Unparsed
from proofmill.extend.evaluation.dataset import Contents, Dataset, Item
from proofmill.extend.evaluation.evaluation import Evaluation
from proofmill.extend.evaluation.method import Method
from proofmill.extend.evaluation.modifiers import MODIFIERS, Modifier
from proofmill.extend.evaluation.scorer import Score, Scorer
from proofmill.extend.evaluation.settings import EvaluationSettings
from proofmill.extend.job import Job
from proofmill.extend.released import Stage
from proofmill.extend.stage import AskStage, ComputeStage
from proofmill.extend.study import Blueprint, Headline, Study
from proofmill.llm.reply import Ask, Reply
from proofmill.stats.scores import Measure
from proofmill.warehouse.schema import CELL, EXPERIMENT, REPEAT, Column, Table

if TYPE_CHECKING:
    from proofmill.llm.asking import Asker

__all__ = [
    "CELL",
    "EXPERIMENT",
    "MODIFIERS",
    "REPEAT",
    "Ask",
    "AskStage",
    "Asker",
    "Blueprint",
    "Column",
    "ComputeStage",
    "Contents",
    "Dataset",
    "Evaluation",
    "EvaluationSettings",
    "Experiment",
    "Headline",
    "Item",
    "Job",
    "Measure",
    "Method",
    "Modifier",
    "Problem",
    "Reply",
    "Score",
    "Scorer",
    "Stage",
    "Study",
    "Table",
    "Unparsed",
]


def __getattr__(name: str) -> object:
    """`Asker` loads Polars and the cache, which a run with nothing to do should not wait for."""
    if name != "Asker":
        raise AttributeError(f"module 'proofmill.extend' has no attribute '{name}'")
    from proofmill.llm.asking import Asker

    return Asker
