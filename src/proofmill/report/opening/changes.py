"""The first card of the report's opening: which scores changed, and which are missing."""

from collections.abc import Sequence

from proofmill.errors import UserError, listed, plural
from proofmill.extend.registry import installed_measures
from proofmill.report.opening.failures import Failure, failures_in
from proofmill.report.opening.marks import measure_name
from proofmill.report.parts import Entry, Listing, Tone, Topic, link
from proofmill.stats.differences import Contest, Difference
from proofmill.stats.history import History
from proofmill.stats.rows import differences_of
from proofmill.stats.scores import Subject
from proofmill.warehouse.manifest import Manifest
from proofmill.warehouse.query import Snapshot

_TITLE = "What changed"
_MAX_REASONS = 3
_VERDICTS: dict[str, Tone] = {"worse": "bad", "better": "good", "unclear": ""}
_COLUMNS = ["cell", "measure", "verdict", "before", "now", "change, in points", "items moved"]
_CAPTION = (
    "Paired on the same items unless marked, with 95% intervals. Better and worse are significant "
    "after Holm's correction. A count opens the items that moved, or the proofs that hold them."
)
_OWN_BASELINES = " A cell that was partial then is set against its last whole run."


def what_changed(
    snapshot: Snapshot, run: Manifest, against: Manifest | None = None
) -> tuple[Topic, list[Difference]]:
    """Return the card and the scores that moved. Without `against`, the baseline is the gate's."""
    history = History(snapshot.store, installed_measures())
    baseline = against or history.baseline(run)
    try:
        contests = history.between_runs(against, run) if against else history.with_baselines(run)
        if baseline is None and any(each.missing for each in run.results):
            contests = history.between_runs(run, run)  # Even a first run can lack scores.
    except UserError as error:
        return Topic(_TITLE, "Not compared", str(error), tone="warning"), []
    missing = _missing(snapshot, run, contests)
    lacking = [f"{plural(len(missing), 'score')} missing"] if missing else []
    if baseline is None:
        summary = f"There is no earlier run to compare with.{_why(missing)}"
        headline = ", ".join(["First run", *lacking])
        return Topic(_TITLE, headline, summary, _table(missing), "warning" if missing else ""), []

    differences = differences_of([each for each in contests if each.subject not in missing])
    moved = [each for each in differences if each.moved]
    moved.sort(key=lambda each: (list(_VERDICTS).index(each.verdict), each.p_holm or 0))
    verdicts = [each.verdict for each in differences]
    counts = [f"{verdicts.count(each)} {each}" for each in ("worse", "better") if each in verdicts]
    new = verdicts.count("no shared items")
    summary = f"Of {plural(len(contests), 'score')}, {len(moved)} moved"
    summary += f" and {new} had nothing to compare with" if new else ""
    summary += f", against the run of {baseline.started_at:%d %b %Y, %H:%M}."
    if unpaired := sum(each.test == "unpaired" for each in moved):
        summary += f" {plural(unpaired, 'score')} had fresh items, and so an unpaired test."
    if not (against or history.is_news(run)):
        summary += " The latest run itself changed nothing."
    quiet = "No clear change" if moved else plural(new, "new score") if new else "No change"
    caption = _CAPTION + ("" if against else _OWN_BASELINES)
    tables = [Listing(_TITLE, _COLUMNS, [*map(_change, moved)], caption, labels=3)] if moved else []
    tone: Tone = (
        "bad" if "worse" in verdicts else "warning" if missing else "good" if counts else ""
    )
    headline = ", ".join([*counts, *lacking]) or quiet
    return Topic(_TITLE, headline, summary + _why(missing), tables + _table(missing), tone), moved


def _missing(snapshot: Snapshot, run: Manifest, contests: Sequence[Contest]) -> dict[Subject, str]:
    """Return the scores that `run` has for no item, each with the reason."""
    unscored = [
        subject
        for subject, sides in contests
        if all(each.value is None for each in sides[-1].scores.values())
    ]
    failures = failures_in(snapshot) if unscored else []
    cells = {(each.id.experiment, each.id.model, each.id.method) for each in run.results}
    return {
        each: _reason(each, failures) if each[:3] in cells else "this run does not have the cell"
        for each in unscored
    }


def _reason(subject: Subject, failures: Sequence[Failure]) -> str:
    cells = {(subject.model, subject.method), (None, None)}
    own = (each for each in failures if each.experiment == subject.experiment)
    causes = (
        f"requests to {each.asked_model} failed: {each.cause}" for each in own if cells & each.cells
    )
    return next(causes, "no item got a score")


def _why(missing: dict[Subject, str]) -> str:
    models: dict[str, dict[str, None]] = {}
    for subject, reason in missing.items():
        models.setdefault(reason, {})[str(subject.model)] = None
    return "".join(
        f" Scores of {listed(names)} are missing, since {reason}."
        for reason, names in list(models.items())[:_MAX_REASONS]
    )


def _table(missing: dict[Subject, str]) -> list[Listing]:
    rows = [
        [Entry(_cell(each)), Entry(measure_name(each.measure)), Entry(reason)]
        for each, reason in missing.items()
    ]
    columns = ["cell", "measure", "reason"]
    return [Listing("Missing scores", columns, rows, labels=3)] if rows else []


def _cell(each: Subject | Difference) -> str:
    return f"{each.experiment} · {each.model} · {each.method}"


def _change(each: Difference) -> list[Entry]:
    points = [100 * (value or 0) for value in (each.difference, each.ci_low, each.ci_high)]
    interval = "" if each.ci_low is None else f"{points[1]:+.1f} to {points[2]:+.1f}"
    measure = measure_name(each.measure)
    flipped = link(each.experiment or "", model=each.model, method=each.method, moved=measure)
    return [
        Entry(_cell(each)),
        Entry(measure),
        Entry(each.verdict, tone=_VERDICTS[each.verdict]),
        Entry(f"{each.mean_a:.1%}"),
        Entry(f"{each.mean_b:.1%}"),
        Entry(f"{points[0]:+.1f}", interval),
        Entry(f"{len(each.flips):,}", f"of {each.n:,}", flipped)
        if each.test == "paired"
        else Entry("unpaired", f"{each.n:,} a side"),
    ]
