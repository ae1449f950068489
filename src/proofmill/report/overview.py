"""Builds the report's opening: what changed, what failed and what it cost."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from proofmill.errors import UserError, plural
from proofmill.extend.registry import installed_measures
from proofmill.report.parts import Entry, Listing, Tone, dollars, link, listing
from proofmill.stats.differences import Difference
from proofmill.stats.history import History
from proofmill.warehouse.manifest import Manifest
from proofmill.warehouse.notices import ending_of, what_was_published
from proofmill.warehouse.order import CellOrder
from proofmill.warehouse.query import Answer, Snapshot

_MAX_ROWS = 50
_VERDICTS: dict[str, Tone] = {"worse": "bad", "better": "good", "unclear": ""}

_FAILED_REQUESTS = """
    select experiment, model, method, left(first(error order by n desc, error), 300), sum(n)
    from (
        select experiment, model, method, error, count(*) as n from llm_calls
        where status = 'error' group by all
    )
    group by all order by all
"""
_PROBLEMS = "select experiment, file, place, message, warning from input_problems order by 5, 1, 2"
# The first release stored no costs, and priced the tokens alone.
_USAGE = """
    select
        asked_model as model, count(*) filter (status != 'error'), sum(input_tokens),
        sum(output_tokens), median(seconds),
        sum(coalesce(cost_usd, (input_tokens * input_price + output_tokens * output_price) / 1e6))
    from (
        select distinct
            cache_key, asked_model, status, input_tokens, output_tokens, seconds, cost_usd
        from (from llm_calls union all by name select null::double as cost_usd where false)
        where status != 'error' or cost_usd > 0
    )
    left join (select model as asked_model, input_price, output_price from models)
        using (asked_model)
    group by all order by all
"""


@dataclass(frozen=True)
class Topic:
    """One card of the report's opening, with the tables that give its details."""

    title: str
    headline: str
    summary: str
    listings: Sequence[Listing] = ()
    tone: Tone = ""


def what_changed(snapshot: Snapshot, run: Manifest) -> tuple[Topic, list[Difference]]:
    title, history = "What changed", History(snapshot.store, installed_measures())
    previous = history.previous(run)
    if previous is None:
        return Topic(title, "First run", "There is no earlier run to compare with."), []
    try:
        differences = history.changes(run)
    except UserError as error:
        return Topic(title, "Not compared", str(error), tone="warning"), []
    moved = [each for each in differences if each.moved]
    moved.sort(key=lambda each: (list(_VERDICTS).index(each.verdict), each.p_holm or 0))
    verdicts = [each.verdict for each in differences]
    counts = [f"{verdicts.count(each)} {each}" for each in ("worse", "better") if each in verdicts]
    new = verdicts.count("no shared items")
    summary = f"Of {plural(len(differences), 'score')}, {len(moved)} moved"
    summary += f" and {new} had nothing to compare with" if new else ""
    summary += f", against the run of {previous.started_at:%d %b %Y, %H:%M}."
    if unpaired := sum(each.test == "unpaired" for each in moved):
        summary += f" {plural(unpaired, 'score')} had fresh items, and so an unpaired test."
    if not history.is_news(run):
        summary += " The latest run itself changed nothing."
    columns = ["cell", "measure", "verdict", "before", "now", "change, in points", "items moved"]
    caption = (
        "Paired on the same items unless marked, with 95% intervals. Better and worse are "
        "significant after Holm's correction. A cell that was partial then is set against its last "
        "whole run."
    )
    table = Listing(title, columns, [_change(each) for each in moved], caption, labels=3)
    headline = ", ".join(counts) or ("No clear change" if moved else "No change")
    if new and not moved:
        headline = plural(new, "new score")
    tone: Tone = "bad" if "worse" in verdicts else "good" if counts else ""
    return Topic(title, headline, summary, [table] if moved else [], tone), moved


def _change(each: Difference) -> list[Entry]:
    points = [100 * (value or 0) for value in (each.difference, each.ci_low, each.ci_high)]
    interval = "" if each.ci_low is None else f"{points[1]:+.1f} to {points[2]:+.1f}"
    flipped = link(each.experiment or "", model=each.model, method=each.method, change="moved")
    return [
        Entry(each.cell.replace("/", " · ")),
        Entry(each.measure.replace("_", " ")),
        Entry(each.verdict, tone=_VERDICTS[each.verdict]),
        Entry(f"{each.mean_a:.1%}"),
        Entry(f"{each.mean_b:.1%}"),
        Entry(f"{points[0]:+.1f}", interval),
        Entry(f"{len(each.flips):,}", f"of {each.n:,}", flipped)
        if each.test == "paired"
        else Entry("unpaired", f"{each.n:,} a side"),
    ]


def what_failed(snapshot: Snapshot, run: Manifest) -> Topic:
    stages = [(str(each.id), each.error) for each in run.stages if each.error]
    requests = _of_requests(snapshot, _FAILED_REQUESTS)
    problems = snapshot.query(_PROBLEMS).rows if "input_problems" in snapshot.tables else []
    counts = {
        "stage": len(stages),
        "request": sum(row[-1] for row in requests),
        "input": sum(not row[-1] for row in problems),
    }
    headline = ", ".join(plural(count, noun) for noun, count in counts.items() if count)
    summary = f"The run {'' if run.status == 'failed' else 'is '}{ending_of(run)}."
    summary = f"{summary} {what_was_published(run)}".rstrip()
    if requests:
        summary += " Failed requests are in no figure, and the next run asks again."
    newest = next(snapshot.store.manifests(), run)
    if newest.run_id != run.run_id:
        headline = headline or f"Later run: {newest.status}"
        summary += f" A later run, {newest.run_id}, has published nothing ({newest.status})."
    unanswered = [
        [
            Entry(f"{name} · {model} · {method}" if model else name),
            Entry(error or ""),
            Entry(f"{count:,}", link=link(name, model=model, method=method, outcome="failed")),
        ]
        for name, model, method, error, count in requests
    ]
    noted = [(*row[:-1], "warning" if row[-1] else "error") for row in problems[:_MAX_ROWS]]
    listings = [
        listing("Stages that failed", Answer(["stage", "error"], [*stages])),
        Listing("Failed requests", ["cell", "commonest error", "requests"], unanswered, labels=2),
        listing(
            "Problems with inputs",
            Answer(["experiment", "file", "place", "message", "kind"], noted),
            f"The table input_problems has all {len(problems):,}." if problems[_MAX_ROWS:] else "",
        ),
    ]
    shown = [each for each in listings if each.rows]
    tone: Tone = "bad" if stages else "warning" if headline else ""
    return Topic("What failed", headline or "Nothing", summary, shown, tone)


def what_it_cost(snapshot: Snapshot, run: Manifest) -> Topic:
    title, usage = "What it cost", _of_requests(snapshot, _USAGE)
    summary = f"{plural(run.requests_sent, 'request')} sent, {run.cache_hits:,} from the cache"
    if run.finished_at:
        took = _duration((run.finished_at - run.started_at).total_seconds())
        summary += ", in " + took.replace(" ", "\N{NO-BREAK SPACE}")
    unpriced = [str(row[0]) for row in usage if row[-1] is None]
    summary += f". No price is set for {', '.join(unpriced)}." if unpriced else "."
    rows = [
        [
            Entry(model),
            *(Entry(f"{count or 0:,}") for count in counts),
            Entry("–" if seconds is None else f"{seconds:.1f} s"),
            Entry(dollars(cost)),
        ]
        for model, *counts, seconds, cost in usage
    ]
    columns = ["model", "requests", "tokens read", "tokens written", "median time", "cost"]
    caption = "Every reply behind this report, whichever run paid for it, at today's prices."
    table = Listing("What all the replies cost", columns, rows, caption)
    unknown = run.requests_sent and len(unpriced) == len(usage)
    headline = "Not priced" if unknown else dollars(run.cost_usd)
    return Topic(title, headline, summary, [table] if rows else [])


def _of_requests(snapshot: Snapshot, sql: str) -> list[tuple[Any, ...]]:
    """Return the rows of a query over `llm_calls`, in the config's order."""
    if "llm_calls" not in snapshot.tables:
        return []
    return CellOrder(snapshot.store, snapshot.manifest).arranged(snapshot.query(sql)).rows


def _duration(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:.1f} h"
