"""What the senders of one run share."""

from collections.abc import Mapping
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from pathlib import Path

from proofmill.config.settings import Model
from proofmill.llm.costs.budget import Budget
from proofmill.llm.http.stops import Stops
from proofmill.progress import Reporter


@dataclass(frozen=True)
class RunContext:
    """The state that a `Gateway` shares with its endpoints and batches."""

    root: Path
    cache_dir: Path
    models: Mapping[str, Model]
    reporter: Reporter
    budget: Budget
    stops: Stops = field(default_factory=Stops)
    resources: AsyncExitStack = field(default_factory=AsyncExitStack)
    """Whatever is put here is closed when the run ends."""
