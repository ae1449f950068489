"""What a failed check keeps from being published."""

from collections.abc import Sequence
from dataclasses import dataclass

from proofmill.warehouse.manifest import Result, StageId
from proofmill.warehouse.sql.checks import Check, Failure


@dataclass(frozen=True)
class Withheld:
    experiments: set[str]
    shared: set[StageId]
    """Marts, and stages that belong to no one experiment."""

    def __str__(self) -> str:
        experiments = (f"experiment {name}" for name in sorted(self.experiments))
        names = ", ".join([*experiments, *sorted(map(str, self.shared))]) or "nothing"
        return f"Withheld until the check passes: {names}."


def withheld_by(check: Check, failure: Failure, results: Sequence[Result]) -> Withheld:
    """The marts that the check reads, and the experiments to blame for its other tables."""
    fillers = {each.id for each in results if any(name in each.files for name in check.reads)}
    experiments = {each.experiment for each in fillers if each.experiment}
    shared = {each for each in fillers if not each.experiment}
    named = set(failure.experiments)
    if named and named <= {each.id.experiment for each in results} - {None}:
        marts = {each for each in shared if each.is_mart}
        return Withheld({name for name in experiments if name in named}, marts)
    return Withheld(experiments, shared)
