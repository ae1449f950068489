"""A stage as a study declares it: a function, and everything that decides its result."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from pydantic import JsonValue

from proofmill.reading.sources import SourceFile
from proofmill.warehouse.manifest import StageId
from proofmill.warehouse.schema import Table


@dataclass(frozen=True, eq=False)
class Stage:
    id: StageId
    function: str
    """`module:name`, imported only if the stage runs.

    It is called as `function(job, **settings)` in a worker process, or, if the stage has
    `models`, as `await function(job, asker, **settings)`. It returns rows for each output.
    """
    outputs: Sequence[Table]
    inputs: Sequence["Output"] = ()
    settings: Mapping[str, JsonValue] = field(default_factory=dict)
    files: Sequence[SourceFile] = ()
    prompts: Mapping[str, str] = field(default_factory=dict)
    models: Sequence[str] = ()
    tools: Mapping[str, str] = field(default_factory=dict)
    """Versions of the programs and libraries that decide the result."""
    trains: str | None = None
    """The model that it makes. It is called as `await function(job, session, **settings)`."""
    prepare: str | None = None
    """`module:name` of `async (files, reporter)`, awaited first, to install what is needed.

    For a cluster, it returns `tools` as it finds them; otherwise each must be a Python package.
    """
    memory: int = 0
    """Bytes that a heavy stage may need. Stages run side by side only as far as memory goes.

    Above 0, the stage goes to the cluster, if there is one.
    """
    split_by: str | None = None
    """A text column of every input. Large inputs are split by it, and the outputs are joined."""

    def __getitem__(self, table: Table) -> "Output":
        """One of this stage's tables, to give as another's input."""
        if table not in self.outputs:
            raise KeyError(f"{self.id} does not give {table.name}")
        return Output(self, table)


class Output(NamedTuple):
    stage: Stage
    table: Table
