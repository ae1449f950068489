"""Which steps of a run are a task of their own, and which share one.

A stage is usually one Prefect task. All marts and checks share a task, and so do the small stages
of one kind if an experiment has many.
"""

from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import asynccontextmanager
from pathlib import Path

from proofmill.engine.fingerprints.staleness import Work
from proofmill.engine.graph import Stage
from proofmill.extend.job import Produced

Produce = Callable[[], Awaitable[Produced]]
Execute = Callable[[Work, Produce], Awaitable[Produced]]
"""Wraps the making of one step's output."""

# With more stages of one kind than this, nobody looks through a list for a small one.
MAX_LISTED = 8
_SMALL_BYTES = 64_000


class Tasks:
    """Carries out steps and records nothing. The flow's subclass makes Prefect tasks of them."""

    async def alone(self, work: Work, produce: Produce) -> Produced:
        return await produce()

    @asynccontextmanager
    async def shared(self, name: str, experiment: str | None = None) -> AsyncIterator[Execute]:
        """Yield a way to carry out any number of steps as one task, which ends with the block."""
        yield self.alone


def kinds(stages: Iterable[Stage]) -> dict[tuple[str, str | None], list[Stage]]:
    """The stages by their name and experiment, such as every cell's `logic.check`."""
    found: dict[tuple[str, str | None], list[Stage]] = {}
    for stage in stages:
        found.setdefault((stage.id.stage, stage.id.experiment), []).append(stage)
    return found


def is_small(reads: Iterable[Path]) -> bool:
    return sum(path.stat().st_size for path in reads) < _SMALL_BYTES
