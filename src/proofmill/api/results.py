"""What `plan` and `run` return."""

from dataclasses import dataclass, field
from typing import Self

from proofmill.engine import plan
from proofmill.engine.run import Summary
from proofmill.errors import plural


@dataclass(frozen=True)
class Plan:
    """What a run would send and cost."""

    requests: int
    cost_usd: float
    unpriced: list[str]
    """Models that would be asked, and whose cost is left out for want of a price."""
    errors: list[str]
    stale: dict[str, str] = field(repr=False)
    """Each stage that would run, with the reason."""

    @classmethod
    def _of(cls, planned: plan.Plan) -> Self:
        stale = {str(stage.id): stage.reason for stage in planned.stages if not stage.reused}
        return cls(planned.requests, planned.cost_usd, planned.unpriced, planned.all_errors, stale)


@dataclass(frozen=True)
class Run:
    """How a run ended, and what it sent and cost."""

    run_id: str
    ok: bool
    """Whether `proofmill run` would have exited with 0. If not, `errors` says why."""
    status: str
    requests_sent: int
    cache_hits: int
    cost_usd: float
    errors: list[str]

    @classmethod
    def _of(cls, summary: Summary) -> Self:
        run = summary.manifest
        errors = [*summary.errors, *(str(each) for each in summary.problems if not each.warning)]
        if run.requests_missing:
            errors.append(f"{plural(run.requests_missing, 'request')} had no reply.")
        elif run.status == "partial":
            errors.append(
                "Some items are missing; the tables stage_runs and input_problems say where."
            )
        if summary.regressions:
            found = plural(len(summary.regressions), "significant regression")
            errors.append(f"The gate found {found}; see `proofmill compare`.")
        ok = summary.exit_status == 0
        return cls(
            run.run_id, ok, run.status, run.requests_sent, run.cache_hits, run.cost_usd, errors
        )
