"""All that another package needs to add a method or a study. See docs/how-to/extend.md."""

from typing import TYPE_CHECKING

from proofmill.config.settings import Experiment, OneOrMore
from proofmill.errors import Problem, Unparsed, UserError
from proofmill.extend.evaluation.dataset import Contents, Dataset, Item
from proofmill.extend.evaluation.evaluation import Evaluation
from proofmill.extend.evaluation.examples import varied as varied_examples
from proofmill.extend.evaluation.method import Method
from proofmill.extend.evaluation.modifiers import MODIFIERS, Modifier
from proofmill.extend.evaluation.scorer import Chooser, Score, Scorer
from proofmill.extend.evaluation.settings import EvaluationSettings
from proofmill.extend.evaluation.table_items import read_items
from proofmill.extend.job import Job
from proofmill.extend.released import Stage
from proofmill.extend.stage import AskStage, ComputeStage
from proofmill.extend.study import RECORD_SUFFIXES, Blueprint, Headline, Study
from proofmill.llm.prompts import Prompt
from proofmill.llm.reply import Ask, Reply, together
from proofmill.reading.mapping import ColumnMap
from proofmill.stats.scores import Measure
from proofmill.warehouse.schema import CELL, EXPERIMENT, REPEAT, Column, Table

if TYPE_CHECKING:
    from proofmill.llm.asking import Asker

__all__ = [
    "CELL",
    "EXPERIMENT",
    "MODIFIERS",
    "RECORD_SUFFIXES",
    "REPEAT",
    "Ask",
    "AskStage",
    "Asker",
    "Blueprint",
    "Chooser",
    "Column",
    "ColumnMap",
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
    "OneOrMore",
    "Problem",
    "Prompt",
    "Reply",
    "Score",
    "Scorer",
    "Stage",
    "Study",
    "Table",
    "Unparsed",
    "UserError",
    "read_items",
    "together",
    "varied_examples",
]


def __getattr__(name: str) -> object:
    """`Asker` loads Polars and the cache, which a run with nothing to do should not wait for."""
    if name != "Asker":
        raise AttributeError(f"module 'proofmill.extend' has no attribute '{name}'")
    from proofmill.llm.asking import Asker

    return Asker
