"""Builds the report's opening: what changed, what failed and what it cost."""

from collections.abc import Container, Sequence
from typing import Any

from proofmill.errors import listed, plural
from proofmill.report.opening.changes import what_changed
from proofmill.report.opening.failures import Failure, failures_in
from proofmill.report.parts import Entry, Listing, Tone, Topic, dollars, listing
from proofmill.warehouse.manifest import Manifest
from proofmill.warehouse.notices import ending_of, what_was_published
from proofmill.warehouse.order import CellOrder
from proofmill.warehouse.query import Answer, Snapshot

__all__ = ["Topic", "what_changed", "what_failed", "what_it_cost"]

_MAX_ROWS = 50
_MAX_LINES = 4
_MAX_ERROR = 300

_PROBLEMS = "select experiment, file, place, message, warning from input_problems order by 5, 1, 2"
# The first release stored no costs, and priced the tokens alone. Recorded replies have no key, and
# cost nothing here.
_USAGE = """
    select
        asked_model as model, count(*) filter (status != 'error'), sum(input_tokens),
        sum(output_tokens), median(seconds),
        sum(coalesce(cost_usd, (input_tokens * input_price + output_tokens * output_price) / 1e6))
    from (
        select distinct
            cache_key, asked_model, status, input_tokens, output_tokens, seconds, cost_usd
        from (from llm_calls union all by name select null::double as cost_usd where false)
        where cache_key is not null and (status != 'error' or cost_usd > 0)
    )
    left join (select model as asked_model, input_price, output_price from models)
        using (asked_model)
    group by all order by all
"""


def what_failed(snapshot: Snapshot, run: Manifest, links: Container[str] = ()) -> Topic:
    """`links` are those of `Failure.link` that lead to some item of the page."""
    stages = [(str(each.id), each.error) for each in run.stages if each.error]
    failures = failures_in(snapshot)
    problems = snapshot.query(_PROBLEMS).rows if "input_problems" in snapshot.tables else []
    counts = {
        "stage": len(stages),
        "request": len({(each.asked_model, key) for each in failures for key in each.requests}),
        "input": sum(not row[-1] for row in problems),
    }
    headline = ", ".join(plural(count, noun) for noun, count in counts.items() if count)
    summary = f"The run {'' if run.status == 'failed' else 'is '}{ending_of(run)}."
    summary = f"{summary} {what_was_published(run)}".rstrip()
    if failures:
        summary += " Failed requests are in no figure, and the next run asks again."
    newest = next(snapshot.store.manifests(), run)
    if newest.run_id != run.run_id:
        headline = headline or f"Later run: {newest.status}"
        summary += f" A later run, {newest.run_id}, has published nothing ({newest.status})."
    noted = [(*row[:-1], "warning" if row[-1] else "error") for row in problems[:_MAX_ROWS]]
    listings = [
        listing("Stages that failed", Answer(["stage", "error"], [*stages])),
        _failed_requests(failures, links),
        listing(
            "Problems with inputs",
            Answer(["experiment", "file", "place", "message", "kind"], noted),
            f"The table input_problems has all {len(problems):,}." if problems[_MAX_ROWS:] else "",
        ),
    ]
    shown = [each for each in listings if each.rows]
    tone: Tone = "bad" if stages else "warning" if headline else ""
    lines = _lines(failures, links)
    return Topic("What failed", headline or "Nothing", summary, shown, tone, lines)


def _lines(failures: Sequence[Failure], links: Container[str]) -> list[Entry]:
    """Each model and cause gets a line before any gets one for a second experiment."""
    names = [each.name for each in failures]
    ranked = sorted(range(len(names)), key=lambda at: names.index(names[at]) < at)
    lines = [
        Entry(
            each.name,
            f"{plural(len(each.requests), 'request')} in {each.experiment}",
            _link(each, links),
        )
        for each in (failures[at] for at in sorted(ranked[:_MAX_LINES]))
    ]
    if rest := dict.fromkeys(failures[at].asked_model for at in ranked[_MAX_LINES:]):
        lines.append(Entry(f"More failed for {listed(rest)}"))
    return lines


def _failed_requests(failures: Sequence[Failure], links: Container[str]) -> Listing:
    rows = [
        [
            Entry(each.asked_model),
            Entry(each.experiment, ", ".join(sorted(each.purposes)).replace("_", " ")),
            Entry(each.errors.most_common(1)[0][0][:_MAX_ERROR]),
            Entry(f"{len(each.requests):,}", link=_link(each, links)),
        ]
        for each in failures
    ]
    columns = ["model asked", "for", "commonest error", "requests"]
    caption = "A request that several answers share counts once, and its link opens them all."
    return Listing("Failed requests", columns, rows, caption, labels=3)


def _link(failure: Failure, links: Container[str]) -> str:
    return failure.link if failure.link in links else ""


def what_it_cost(snapshot: Snapshot, run: Manifest) -> Topic:
    title, usage = "What it cost", _of_requests(snapshot, _USAGE)
    summary = f"{plural(run.requests_sent, 'request')} sent, {run.cache_hits:,} from the cache"
    if run.finished_at:
        took = _duration((run.finished_at - run.started_at).total_seconds())
        summary += ", in " + took.replace(" ", "\N{NO-BREAK SPACE}")
    unpriced = [str(row[0]) for row in usage if row[-1] is None]
    # The table names them all, and many names would make the card long.
    named = ", ".join(unpriced) if len(unpriced) < 3 else plural(len(unpriced), "model")
    summary += f". No price is set for {named}." if unpriced else "."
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
