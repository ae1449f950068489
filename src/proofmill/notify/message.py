"""Words the message about a run.

It holds names, counts and Proofmill's own sentences. The error of a request, a stage or a check is
never quoted, since it may quote a model. Each list in it is cut after a few lines.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from proofmill.engine.run import Summary
from proofmill.errors import UserError, listed, plural
from proofmill.extend.registry import installed_studies
from proofmill.llm.responses.causes import cause_of
from proofmill.llm.tables import LLM_CALLS
from proofmill.stats.differences import Difference, regressions
from proofmill.stats.history import History
from proofmill.warehouse.manifest import Manifest
from proofmill.warehouse.notices import ending_of
from proofmill.warehouse.query import query_results
from proofmill.warehouse.store import Store
from proofmill.workspace import Workspace

MAX_LINES = 5
"""The most lines of changes, and of failures, in a message."""
_MAX_CHARACTERS = 300

_FAILED_REQUESTS = """
    select asked_model, error, count(distinct cache_key) from llm_calls
    where status = 'error' group by all order by all
"""


class Message(NamedTuple):
    title: str
    body: str
    is_trouble: bool


def about_run(workspace: Workspace, summary: Summary) -> Message:
    """Say what changed, what failed and what it cost."""
    run, ending = summary.manifest, ending_of(summary.manifest)
    is_trouble = summary.exit_status != 0
    try:
        changes, worse = _changes(workspace.store, run)
    except UserError:
        changes, worse = ["The scores could not be compared. `proofmill compare` says why."], 0
        is_trouble = True
    ending += ", with bad input" if summary.bad_input and run.status != "failed" else ""
    ending += f", {plural(worse, 'regression')}" if worse else ""
    cost = _cost(run)
    cost += f" That leaves out {listed(summary.unpriced)}: no price." if summary.unpriced else ""
    lines = [*changes, *_first([*_failures(workspace.store, summary)]), cost]
    return _message(workspace.root, ending, lines, is_trouble=is_trouble or worse > 0)


def about_error(root: Path, error: Exception, run: Manifest | None) -> Message:
    """Say why a run ended without tables. `run` is None if no stage had begun."""
    if isinstance(error, OSError):
        lines = [f"The system refused: {error.strerror or type(error).__name__}."]
    elif isinstance(error, UserError) and not (run and (run.requests_sent or run.cache_hits)):
        lines = _first(str(error).splitlines())
    else:
        lines = [f"It ended with {type(error).__name__}. The run's log has the details."]
    could_not_start = run is None and isinstance(error, UserError | OSError)
    lines += [_cost(run)] if run else []
    return _message(root, "could not start" if could_not_start else "crashed", lines)


def about_kill(root: Path) -> Message:
    line = "Its process died, perhaps for want of memory. The next run goes on from there."
    return _message(root, "crashed", [line])


def _changes(store: Store, run: Manifest) -> tuple[list[str], int]:
    """Return the lines on the scores, and the number of regressions."""
    tried = [each.id for each in run.stages if each.id.experiment]
    measures = {name: installed_studies()[name].measures for name in {s.family for s in tried}}
    history = History(store, measures, {each.experiment or "" for each in tried})
    if history.previous(run) is None:
        return ["There is no earlier run to compare with."], 0
    if not history.is_news(run):
        return ["No result changed."], 0
    # The list is cut, so the largest changes go first.
    changes = sorted(history.changes(run), key=lambda each: -abs(each.difference or 0))
    worse = regressions(changes)
    clear = [*worse, *(each for each in changes if each.verdict == "better")]
    compared = sum(each.n > 0 for each in changes)
    count = (
        f"Of {plural(compared, 'score')} compared, {len(clear) or 'none'} changed significantly."
    )
    return [count, *_first([_change(each) for each in clear])], len(worse)


def _change(each: Difference) -> str:
    return (
        f"{each.verdict.capitalize()}: {each.cell}: {each.measure} went from {each.mean_a:.3f} to "
        f"{each.mean_b:.3f} ({plural(each.n, 'item')})."
    )


def _failures(store: Store, summary: Summary) -> Iterator[str]:
    run = summary.manifest
    partial = {each.id for each in run.stages if each.missing}
    kept = {each.experiment for each in run.stale if each.run_id != run.run_id}
    results = (
        each for each in run.results if each.id in partial and each.id.experiment not in kept
    )
    causes: Counter[tuple[str, str]] = Counter()
    for model, error, count in query_results(store, LLM_CALLS, results, _FAILED_REQUESTS):
        causes[model, cause_of(error or "")] += count
    for (model, cause), count in causes.most_common():
        yield f"{model} has no reply to {plural(count, 'request')}: {cause}."
    if partial and not causes:
        yield f"Left unfinished: {listed(map(str, partial))}."

    failed = [each for each in run.stages if each.error]
    # An experiment's stages are declared before any reply is read.
    declared = [each for each in failed if each.id.stage.endswith(".declare")]
    yield from (str(each.error) for each in declared)
    if others := [str(each.id) for each in failed if each not in declared]:
        yield f"Failed: {listed(others)}. The table stage_runs says why."
    elif summary.errors and not declared:
        yield f"The run's log has {plural(len(summary.errors), 'error')}."
    if problems := [each for each in summary.problems if not each.warning]:
        yield f"The table input_problems lists {plural(len(problems), 'problem')} with the input."


def _cost(run: Manifest) -> str:
    sent = plural(run.requests_sent, "request")
    return f"Run {run.run_id} sent {sent} and cost ${run.cost_usd:,.4f}."


def _first(lines: Sequence[str]) -> list[str]:
    more = len(lines) - MAX_LINES
    return [*lines[:MAX_LINES], *([f"And {more:,} more."] if more > 0 else [])]


def _message(root: Path, ending: str, lines: Sequence[str], *, is_trouble: bool = True) -> Message:
    title = f"Proofmill, {root.resolve().name}: {ending}"
    return Message(_one_line(title), "\n".join(map(_one_line, lines)), is_trouble)


def _one_line(text: str) -> str:
    shown = "".join(each if each.isprintable() else " " for each in text)
    return shown if len(shown) <= _MAX_CHARACTERS else f"{shown[:_MAX_CHARACTERS]}…"
