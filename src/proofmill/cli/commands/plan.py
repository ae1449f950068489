"""`proofmill plan`."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from enum import StrEnum
from typing import Annotated

import typer

from proofmill.engine.plan import Plan, PlannedStage
from proofmill.engine.planner import make_plan
from proofmill.errors import plural
from proofmill.terminal.live import showing_progress
from proofmill.terminal.options import Only, open_workspace, printable, say
from proofmill.terminal.render import print_table, say_problems
from proofmill.warehouse.query import Answer


class PlanFormat(StrEnum):
    """The ways in which a plan can be printed."""

    table = "table"
    json = "json"


def plan(
    only: Only = None,
    style: Annotated[
        PlanFormat, typer.Option("--format", help="How to print the plan.")
    ] = PlanFormat.table,
) -> None:
    """Say which stages would run and why, with requests and cost. It sends nothing."""
    with showing_progress() as reporter:
        planned = make_plan(open_workspace(reporter), only or ())
    if style is PlanFormat.json:
        print(json.dumps(_as_json(planned), indent=2))
    else:
        columns = ["stage", "state", "requests", "cost_usd", "reason"]
        print_table(Answer(columns, [_row(stage) for stage in planned.stages]))
        print(f"\n{printable(_summary(planned))}")
    say_problems(planned.problems)
    for error in planned.errors:
        say(f"error: {error}")
    raise typer.Exit(2 if planned.all_errors else 0)


def _as_json(plan: Plan) -> dict[str, object]:
    stages = [asdict(stage) for stage in plan.stages]
    return {
        "requests": plan.requests,
        "estimated_requests": plan.estimated_requests,
        "cost_usd": plan.cost_usd,
        **asdict(plan),
        "errors": plan.all_errors,
        "stages": [stage.pop("id").model_dump() | stage for stage in stages],
    }


def _row(stage: PlannedStage) -> tuple[object, ...]:
    state = "reused" if stage.reused else "stale"
    reason = stage.reason
    if stage.estimated_requests:
        reason += f"; {stage.estimated_requests:,} of the requests are estimates"
    return str(stage.id), state, stage.requests or None, stage.cost_usd or None, reason


def _summary(plan: Plan) -> str:
    stale = sum(not stage.reused for stage in plan.stages)
    if not stale:
        return f"Up to date: all {len(plan.stages)} stages would be reused, and nothing sent."
    line = f"{stale} of {len(plan.stages)} stages are stale: {plural(plan.requests, 'request')}"
    if plan.estimated_requests:
        line += f" ({plan.estimated_requests:,} estimated, as they follow replies not yet had)"
    lines = [f"{line}, about ${plan.cost_usd:,.4f}." if plan.cost_usd else f"{line}."]
    if plan.unpriced:
        lines.append(f"No price is set for {', '.join(plan.unpriced)}, so its cost is left out.")
    if plan.guessed:
        lines.append(
            f"The cost of {', '.join(plan.guessed)} rests on a guess: no earlier reply shows how "
            "much it writes, and a reasoning model may write a hundred times more than is assumed. "
            "Try it with a `limit` first, or set a budget."
        )
    if plan.offline:
        lines.append(
            f"No base_url is set for {', '.join(plan.offline)}, so a run sends nothing there. "
            "`proofmill requests export FILE` writes those requests."
        )
    lines += same_as_hints(plan)
    if plan.budget_usd is not None and plan.cost_usd > plan.budget_usd:
        lines.append(f"That is over the budget of ${plan.budget_usd:g}, so a run would stop short.")
    return "\n".join(lines)


def same_as_hints(plan: Plan) -> Iterator[str]:
    """Yield the line to add for each model whose replies are stored under another address."""
    for model, counts in plan.same_as.items():
        address = max(counts, key=counts.__getitem__)
        yield (
            f"The cache has replies to {plural(counts[address], 'request')} of '{model}' under "
            f"{address}. If that is the same model, keep them: add "
            f"same_as = {json.dumps([address], ensure_ascii=False)} to [models.{model}]."
        )
