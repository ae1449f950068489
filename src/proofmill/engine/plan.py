"""What a run would do, and what it would cost.

`plan --format json` prints one object, with the keys `requests`, `estimated_requests`, `cost_usd`,
`unpriced`, `guessed`, `offline`, `same_as`, `budget_usd`, `errors`, `problems` and `stages`. The
problems have the columns of `input_problems`. Each stage has `stage`, `experiment`, `model`,
`method`, `shard`, `reused`, `reason`, `cache_hits`, `requests`, `estimated_requests` and
`cost_usd`.
"""

from dataclasses import dataclass, field

from proofmill.errors import Problem
from proofmill.warehouse.manifest import StageId


@dataclass
class PlannedStage:
    id: StageId
    reused: bool
    reason: str
    requests: int = 0
    estimated_requests: int = 0
    """The part of `requests` that depends on replies which are not there yet."""
    cache_hits: int = 0
    cost_usd: float = 0


@dataclass
class Plan:
    stages: list[PlannedStage] = field(default_factory=list)
    unpriced: list[str] = field(default_factory=list)
    """Endpoints that would be asked, and whose cost is left out for want of a price."""
    guessed: list[str] = field(default_factory=list)
    """Priced models whose cost rests on a guess, since no earlier reply shows their length."""
    offline: list[str] = field(default_factory=list)
    """Models that lack replies and have no address. A run sends them nothing, and pays nothing."""
    same_as: dict[str, dict[str, int]] = field(default_factory=dict)
    """By model and other address: how many of its unsent requests were answered there."""
    errors: list[str] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    """What is wrong in the sources."""
    budget_usd: float | None = None

    @property
    def all_errors(self) -> list[str]:
        return [*self.errors, *(str(each) for each in self.problems if not each.warning)]

    @property
    def requests(self) -> int:
        return sum(stage.requests for stage in self.stages)

    @property
    def estimated_requests(self) -> int:
        return sum(stage.estimated_requests for stage in self.stages)

    @property
    def cost_usd(self) -> float:
        return sum(stage.cost_usd for stage in self.stages)
