"""`proofmill compare`."""

import sys
from collections.abc import Iterable, Sequence
from dataclasses import fields
from typing import Annotated

import typer

from proofmill.errors import UserError, plural
from proofmill.extend.registry import installed_measures
from proofmill.extend.tables import ITEM_TABLES
from proofmill.stats.differences import Contest, Difference, regressions
from proofmill.stats.items import Items, experiments_of
from proofmill.stats.naming import Comparison, comparison_named
from proofmill.stats.ranking import Standing
from proofmill.stats.rows import Row, difference_rows, differences_of, ranking_rows
from proofmill.stats.scores import Subject
from proofmill.terminal.options import Only, open_workspace, say
from proofmill.terminal.render import PrintFormat, print_answer
from proofmill.warehouse.damage import CheckedSnapshot
from proofmill.warehouse.notices import notices, stale_in
from proofmill.warehouse.query import Answer, current_names
from proofmill.workspace import Workspace

_MAX_FLIPS_SHOWN = 20
_MAX_GROUPS_SHOWN = 200
_FIGURES = ("n", "mean_a", "mean_b", "difference", "ci_low", "ci_high", "p", "p_holm", "verdict")
_PLACES = ("rank", "name", "n", "mean", "tied_with")
_BY_GROUP = "By the columns that `by` names"
_UNPAIRED = "In an unpaired row, each side has n items of its own, so no item can flip."
_WHY_LEFT_OUT = {
    "paired": "with no score on one side or both",
    "unpaired": "for lack of a score, or to give both sides the same mix of items",
}

_DIFFERENCE_COLUMNS = [each.name for each in fields(Difference)]
_RANKING_COLUMNS = [*Subject._fields, *(each.name for each in fields(Standing))]


def compare(
    a: Annotated[
        str | None,
        typer.Argument(
            help="A model, a method, an experiment, or a run: the start of its id, latest or "
            "previous. A swept model stands for its combinations."
        ),
    ] = None,
    b: Annotated[str | None, typer.Argument(help="Another of the same kind.")] = None,
    more: Annotated[list[str] | None, typer.Argument(help="Further ones, for a ranking.")] = None,
    only: Only = None,
    gate: Annotated[
        bool,
        typer.Option("--gate", help="Exit with 1 if B is significantly worse than A."),
    ] = False,
    style: Annotated[
        PrintFormat, typer.Option("--format", help="How to print rows.")
    ] = PrintFormat.table,
) -> None:
    """Compare two runs, models, methods or experiments on the same items, or rank more.

    With no names, the latest results are compared with those before them.
    """
    names = [name for name in (a, b, *(more or ())) if name is not None]
    (contests, _, ranked), items = _look_up(open_workspace(), names, only or ())
    if gate and ranked:
        raise UserError("--gate: a ranking has no baseline. Name exactly two, and no swept model.")
    if ranked:
        _print_ranking(ranking_rows(contests, items), style)
        return
    differences = differences_of(contests)
    _print_differences(difference_rows(contests, differences, items), style)
    if not differences:
        say("Nothing to compare: there are no earlier results.")
    if gate and (worse := regressions(differences)):
        say_regressions(worse)
        raise typer.Exit(1)


def compared(workspace: Workspace, names: Sequence[str], only: Sequence[str]) -> Answer:
    """Return the rows that `--format json` prints."""
    (contests, _, ranked), items = _look_up(workspace, names, only)
    if ranked:
        return _answer(ranking_rows(contests, items), [*_RANKING_COLUMNS, "breakdown"])
    rows = difference_rows(contests, differences_of(contests), items)
    return _answer(rows, [*_DIFFERENCE_COLUMNS, "breakdown"])


def _look_up(
    workspace: Workspace, names: Sequence[str], only: Sequence[str]
) -> tuple[Comparison, Items]:
    comparison = comparison_named(workspace.store, installed_measures(), names, only)
    _warn_of_stale_scores(workspace, comparison.contests)
    snapshot = CheckedSnapshot(workspace.store, comparison.run)
    snapshot.tables |= {table.name: table for table in ITEM_TABLES}
    return comparison, Items(snapshot)


def say_regressions(worse: list[Difference]) -> None:
    """Print a line on standard error for each significant regression."""
    for each in worse:
        items = plural(each.n, "item") + (" a side, unpaired" if each.test == "unpaired" else "")
        say(
            f"regression: {each.cell}: {each.measure} is {each.mean_b:.3f}, against "
            f"{each.mean_a:.3f} for {each.a} ({items}, adjusted p {each.p_holm:.2g})."
        )


def _warn_of_stale_scores(workspace: Workspace, contests: Iterable[Contest]) -> None:
    """Warn only of the experiments that were compared, and the tables that their measures read."""
    compared = {None, *(name for each in contests for name in experiments_of(each))}
    stale = (each for each in stale_in(workspace.snapshot()) if each.experiment in compared)
    queries = (each.sql for measures in installed_measures().values() for each in measures)
    for notice in notices(stale, current_names(" ".join(queries))):
        workspace.reporter.warn(notice)


def _print_differences(rows: list[Row], style: PrintFormat) -> None:
    if style is PrintFormat.json:
        print_answer(_answer(rows, [*_DIFFERENCE_COLUMNS, "breakdown"]), style)
        return
    if style is PrintFormat.csv:
        print_answer(
            _answer(rows, [name for name in _DIFFERENCE_COLUMNS if name != "flips"]), style
        )
        return
    rows = [_for_reading(row) for row in rows]
    # Cells can have different baselines. Each pair of sides gets its own table.
    for a, b in dict.fromkeys((row["a"], row["b"]) for row in rows):
        own = [row for row in rows if (row["a"], row["b"]) == (a, b)]
        print_answer(Answer(["a", "b"], [(a, b)]), style)
        print()
        unpaired = any(row["test"] == "unpaired" for row in own)
        figures = [*_FIGURES, "test"] if unpaired else _FIGURES
        print_answer(_answer(own, ["cell", "measure", *figures]), style)
        print(f"\n{_UNPAIRED}\n" if unpaired else "")
        if groups := [row | group for row in own for group in row["breakdown"]]:
            columns = ["cell", "measure", "field", "value", *figures]
            _print_some(_BY_GROUP, _answer(groups, columns), _MAX_GROUPS_SHOWN, style)
            print()
    worst_first = sorted(rows, key=lambda row: (row["verdict"] != "worse", row["p_holm"] or 0))
    if flips := [row | flip for row in worst_first for flip in row["flips"]]:
        answer = _answer(flips, ["cell", "measure", "item_id", "score_a", "score_b", "item"])
        _print_some(f"Items that flipped: {len(flips):,}", answer, _MAX_FLIPS_SHOWN, style)
    for test, why in _WHY_LEFT_OUT.items():
        _say_left_out((row for row in rows if row["test"] == test), why)


def _print_ranking(rows: list[Row], style: PrintFormat) -> None:
    if style in (PrintFormat.json, PrintFormat.csv):
        nested = ["breakdown"] if style is PrintFormat.json else []
        print_answer(_answer(rows, [*_RANKING_COLUMNS, *nested]), style)
        return
    rows = [_for_reading(row) for row in rows]
    print_answer(_answer(rows, ["cell", "measure", *_PLACES]), style)
    groups: dict[tuple[object, ...], list[Row]] = {}
    columns = ["cell", "measure", "field", "value"]
    for part in (_for_reading(row | group) for row in rows for group in row["breakdown"]):
        groups.setdefault(tuple(part[name] for name in columns), []).append(part)
    if groups:
        parts = (part for each in groups.values() for part in sorted(each, key=_best_first))
        print()
        _print_some(_BY_GROUP, _answer(parts, [*columns, *_PLACES]), _MAX_GROUPS_SHOWN, style)
    _say_left_out(rows, "with no score on some side")


def _best_first(row: Row) -> tuple[bool, float]:
    return row["mean"] is None, -(row["mean"] or 0)


def _for_reading(row: Row) -> Row:
    cell = Subject(*(row[name] for name in Subject._fields)).cell
    return row | {"cell": cell, "tied_with": ", ".join(row.get("tied_with", ()))}


def _answer(rows: Iterable[Row], columns: Sequence[str]) -> Answer:
    return Answer(list(columns), [tuple(row[name] for name in columns) for row in rows])


def _print_some(title: str, answer: Answer, most: int, style: PrintFormat) -> None:
    print(f"{title}\n")
    print_answer(Answer(answer.columns, answer.rows[:most]), style)
    if len(answer.rows) > most:
        print(f"\n… and {len(answer.rows) - most:,} more; --format json has them all.")


def _say_left_out(rows: Iterable[Row], why: str) -> None:
    sys.stdout.flush()
    counts: dict[tuple[str, str], int] = {}
    for row in rows:
        counts.setdefault((row["cell"], row["measure"]), row["left_out"])
    for (cell, measure), count in counts.items():
        if count:
            say(f"{cell}, {measure}: {plural(count, 'item')} left out, {why}.")
