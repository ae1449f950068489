"""`proofmill plan`."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from enum import StrEnum
from typing import Annotated

import typer

from proofmill.engine.plan import Plan, PlannedStage
from proofmill.engine.planner import make_plan
from proofmill.errors import listed, plural
from proofmill.terminal.folding import (
    NO_EARLIER_RESULT,
    commonest,
    fold,
    follows_from_an_input,
    say_some,
)
from proofmill.terminal.live import showing_progress
from proofmill.terminal.options import AllStages, Only, open_workspace, printable
from proofmill.terminal.render import print_table, say_problems
from proofmill.warehouse.query import Answer

_MAX_ROWS = 24
_MAX_HINTS = 5


class PlanFormat(StrEnum):
    """The ways in which a plan can be printed."""

    table = "table"
    json = "json"


def plan(
    only: Only = None,
    style: Annotated[
        PlanFormat, typer.Option("--format", help="How to print the plan.")
    ] = PlanFormat.table,
    all_stages: AllStages = False,
) -> None:
    """Say which stages would run and why, with requests and cost. It sends nothing."""
    with showing_progress(all_stages=all_stages) as reporter:
        planned = make_plan(open_workspace(reporter), only or ())
    if style is PlanFormat.json:
        print(json.dumps(_as_json(planned), indent=2))
    else:
        _print_stages(planned.stages, all_stages)
        print(printable(_summary(planned, all_stages)))
    say_problems(planned.problems)
    say_some("error", planned.errors, "--all-stages prints them all", show_all=all_stages)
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


def _print_stages(stages: list[PlannedStage], all_stages: bool) -> None:
    omitted = Counter(None if all_stages else _why_omitted(stage) for stage in stages)
    shown = [stage for stage in stages if all_stages or not _why_omitted(stage)]
    if shown:
        groups = fold(shown, lambda stage: str(stage.id), len(shown) if all_stages else _MAX_ROWS)
        columns = ["stage", "state", "requests", "cost_usd", "reason"]
        print_table(Answer(columns, [_row(*group) for group in groups]))
        print()
    counts = [f"{count:,} {why}" for why, count in omitted.items() if why]
    if counts and not all(stage.reused for stage in stages):
        print(f"Not listed without --all-stages: {', '.join(counts)}.")


def _why_omitted(stage: PlannedStage) -> str | None:
    if stage.reused:
        return "reused"
    if stage.id.family in ("mart", "check"):
        return "stale among marts and data checks"
    of_a_new_cell = stage.id.method and stage.reason == NO_EARLIER_RESULT
    if not stage.requests and (of_a_new_cell or follows_from_an_input(stage.reason)):
        return "whose input is new or may change"
    return None


def _row(label: str, stages: list[PlannedStage]) -> tuple[object, ...]:
    together = Plan(stages)
    state = "reused" if stages[0].reused else "stale"
    if len(stages) > 1:
        label += f" ({len(stages):,} stages)"
    reason = commonest(stage.reason for stage in stages)
    if together.estimated_requests:
        reason += f"; {together.estimated_requests:,} of the requests are estimates"
    return label, state, together.requests or None, together.cost_usd or None, reason


def _summary(plan: Plan, all_stages: bool) -> str:
    stale = sum(not stage.reused for stage in plan.stages)
    if not stale:
        return f"Up to date: all {len(plan.stages)} stages would be reused, and nothing sent."
    line = f"{stale} of {len(plan.stages)} stages are stale: {plural(plan.requests, 'request')}"
    if plan.estimated_requests:
        line += f" ({plan.estimated_requests:,} estimated, since they depend on earlier replies)"
    lines = [f"{line}, about ${plan.cost_usd:,.4f}." if plan.cost_usd else f"{line}."]
    if plan.unpriced:
        lines.append(f"No price is set for {listed(plan.unpriced)}, so its cost is left out.")
    if plan.guessed:
        lines.append(
            f"The cost of {listed(plan.guessed)} rests on a guess: no earlier reply shows how "
            "much it writes, and a reasoning model may write a hundred times more than is assumed. "
            "Try it with a `limit` first, or set a budget."
        )
    if plan.offline:
        lines.append(
            f"No base_url is set for {listed(plan.offline)}, so a run sends nothing there. "
            "`proofmill requests export FILE` writes those requests."
        )
    hints = list(same_as_hints(plan))
    if not all_stages and (more := len(hints[_MAX_HINTS:])):
        hints[_MAX_HINTS:] = [f"The same holds for {plural(more, 'more model')}; see --all-stages."]
    lines += hints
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
