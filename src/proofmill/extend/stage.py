"""The kinds of stage. Each names a function, and everything else that decides its result.

`Study.stages` is given a `Blueprint`, and yields each `ComputeStage` or `AskStage` after its
inputs. A study that declares its own stages must apply `source`, `repeats` and `limit` itself.

A stage's function returns a dict that has, for each output table, a list of rows or a Polars frame.
The columns `experiment`, `model` and `method` are filled in for it. It must read nothing that the
stage does not declare. Write `stage[TABLE]` to name an earlier stage's output as an input.

A stage with `piecewise=True` promises that an item's rows depend on no other item. Its function is
called once for each piece that changed, and `job` then shows only that piece of every input that
has `split_by`. An `AskStage` with `repeats=N` is also called once for each repeat. An evaluation's
stages work in this way, so neither a score nor an item's examples may depend on the other items.
"""

from collections.abc import Awaitable, Callable, Coroutine, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from proofmill.extend.job import Job, Tables
from proofmill.progress import Reporter
from proofmill.reading.sources import SourceFile
from proofmill.warehouse.manifest import StageId
from proofmill.warehouse.schema import Table

if TYPE_CHECKING:
    from proofmill.llm.asking import Asker

Prepare = Callable[[Sequence[SourceFile], Reporter], Coroutine[Any, Any, Mapping[str, str] | None]]


class Output(NamedTuple):
    """One table of one stage, as another stage's input."""

    stage: StageId
    table: Table


@dataclass(frozen=True, eq=False)
class BaseStage:
    """One step of an experiment. It runs again only when something that it declares changes."""

    id: StageId
    _: KW_ONLY
    outputs: Sequence[Table]
    inputs: Sequence[Output] = ()
    files: Sequence[SourceFile] = ()
    prompts: Mapping[str, str] = field(default_factory=dict)
    """The texts behind `job.prompts`, by name."""
    tools: Mapping[str, str] = field(default_factory=dict)
    """Versions of the programs and libraries that decide the result."""
    piecewise: bool = False
    """Whether an item's rows depend on no other item. The function is then called for each piece
    of the inputs that have `split_by`, and only for the pieces that have changed."""
    prepare: Prepare | None = None
    """Awaited first, to install what the files need.

    For a cluster, it returns `tools` as it finds them; otherwise each must be a Python package.
    """

    def __getitem__(self, table: Table) -> Output:
        if table not in self.outputs:
            raise KeyError(f"{self.id} does not give {table.name}")
        return Output(self.id, table)


@dataclass(frozen=True, eq=False)
class ComputeStage(BaseStage):
    """A stage that asks no model. It runs in a worker process."""

    function: Callable[[Job], Tables]
    """`function(job)` returns rows for each output. Bind its settings with `functools.partial`."""
    _: KW_ONLY
    memory: int = 0
    """Bytes that it may need. Stages run side by side only as far as memory goes."""
    remote: bool = False
    """Whether it is slow enough to be sent to the cluster, if there is one."""
    looks_up: Sequence[Table] = ()
    """Inputs in which it only looks up texts by a digest from another input. A change to them does
    not make the stage stale.
    """


@dataclass(frozen=True, eq=False)
class AskStage(BaseStage):
    """A stage that asks models. All of them share one event loop, and so each model's limits."""

    function: Callable[[Job, "Asker"], Awaitable[Tables]]
    """`await function(job, asker)` returns rows for each output."""
    _: KW_ONLY
    models: Sequence[str]
    """The first is asked unless a request names another."""
    repeats: int | None = None
    """If it is piecewise: how often each piece is asked, as `job.repeat`."""


def models_of(stage: BaseStage) -> Sequence[str]:
    return stage.models if isinstance(stage, AskStage) else ()
