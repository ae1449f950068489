"""All that another package needs to add a method or a study. See docs/extending.md."""

import pkgutil
from typing import TYPE_CHECKING

from proofmill.config.settings import Experiment
from proofmill.extend.stage import Stage
from proofmill.extend.study import Blueprint, Headline, Study
from proofmill.llm.reply import Ask, Reply
from proofmill.stats.scores import Measure
from proofmill.warehouse.schema import CELL, EXPERIMENT, REPEAT, Column, Table

if TYPE_CHECKING:
    from proofmill.extend.job import Job
    from proofmill.llm.asking import Asker

__all__ = [
    "CELL",
    "EXPERIMENT",
    "REPEAT",
    "Ask",
    "Asker",
    "Blueprint",
    "Column",
    "Experiment",
    "Headline",
    "Job",
    "Measure",
    "Reply",
    "Stage",
    "Study",
    "Table",
]

# These load Polars and the cache, and most commands import every study.
_HEAVY = {"Asker": "proofmill.llm.asking", "Job": "proofmill.extend.job"}


def __getattr__(name: str) -> object:
    if name not in _HEAVY:
        raise AttributeError(f"module 'proofmill.extend' has no attribute '{name}'")
    return pkgutil.resolve_name(f"{_HEAVY[name]}:{name}")
