"""`proofmill compare`."""

import sys
from dataclasses import asdict, fields
from typing import Annotated

import typer

from proofmill.errors import UserError, plural
from proofmill.extend.registry import installed_measures
from proofmill.stats.differences import Difference, regressions
from proofmill.stats.naming import compare_named
from proofmill.terminal.options import Only, open_workspace, say
from proofmill.terminal.render import PrintFormat, print_answer
from proofmill.warehouse.notices import notices, stale_in
from proofmill.warehouse.query import Answer, current_names
from proofmill.workspace import Workspace

_MAX_FLIPS_SHOWN = 20
_FIGURES = ("mean_a", "mean_b", "difference", "ci_low", "ci_high", "p", "p_holm", "verdict")


def compare(
    a: Annotated[
        str | None,
        typer.Argument(
            help="A model, a method, or a run: the start of its id, latest or previous."
        ),
    ] = None,
    b: Annotated[str | None, typer.Argument(help="Another of the same kind.")] = None,
    only: Only = None,
    gate: Annotated[
        bool, typer.Option("--gate", help="Exit with 1 if B is significantly worse than A.")
    ] = False,
    style: Annotated[
        PrintFormat, typer.Option("--format", help="How to print rows.")
    ] = PrintFormat.table,
) -> None:
    """Compare two runs, models or methods on the same items.

    With no names, the latest results are compared with those before them.
    """
    if a is not None and b is None:
        raise UserError("Give two runs, models or methods, such as `compare naive cot`, or none.")
    names = None if a is None or b is None else (a, b)
    workspace = open_workspace()
    differences = compare_named(workspace.store, installed_measures(), names, only or ())
    _warn_of_stale_scores(workspace, differences)
    if style in (PrintFormat.json, PrintFormat.csv):
        print_answer(_with_all_fields(differences, with_flips=style is PrintFormat.json), style)
    elif differences:
        _print_for_reading(differences, style)
    if not differences:
        say("Nothing to compare: there are no earlier results.")
    if gate and (worse := regressions(differences)):
        say_regressions(worse)
        raise typer.Exit(1)


def say_regressions(worse: list[Difference]) -> None:
    """Print a line on standard error for each significant regression."""
    for each in worse:
        say(
            f"regression: {each.cell}: {each.measure} is {each.mean_b:.3f}, against "
            f"{each.mean_a:.3f} for {each.a} "
            f"({plural(each.n, 'item')}, adjusted p {each.p_holm:.2g})."
        )


def _warn_of_stale_scores(workspace: Workspace, differences: list[Difference]) -> None:
    """Warn only of the experiments that were compared, and the tables that their measures read."""
    compared = {None, *(each.experiment for each in differences)}
    stale = (each for each in stale_in(workspace.snapshot()) if each.experiment in compared)
    queries = (each.sql for measures in installed_measures().values() for each in measures)
    for notice in notices(stale, current_names(" ".join(queries))):
        workspace.reporter.warn(notice)


def _with_all_fields(differences: list[Difference], *, with_flips: bool) -> Answer:

    names = [each.name for each in fields(Difference) if with_flips or each.name != "flips"]
    return Answer(names, [tuple(row[name] for name in names) for row in map(asdict, differences)])


def _print_for_reading(differences: list[Difference], style: PrintFormat) -> None:

    # Cells can have different baselines. Each pair of sides gets its own table.
    for a, b in dict.fromkeys((each.a, each.b) for each in differences):
        rows = [
            (each.cell, each.measure, each.n, *(getattr(each, name) for name in _FIGURES))
            for each in differences
            if (each.a, each.b) == (a, b)
        ]
        print_answer(Answer(["a", "b"], [(a, b)]), style)
        print()
        print_answer(Answer(["cell", "measure", "n", *_FIGURES], rows), style)
        print()

    flips = [
        (each.cell, each.measure, flip.item_id, flip.score_a, flip.score_b)
        for each in sorted(
            differences, key=lambda each: (each.verdict != "worse", each.p_holm or 0)
        )
        for flip in each.flips
    ]
    if flips:
        print(f"Items that flipped: {len(flips):,}\n")
        columns = ["cell", "measure", "item_id", "score_a", "score_b"]
        print_answer(Answer(columns, [*flips[:_MAX_FLIPS_SHOWN]]), style)
    if len(flips) > _MAX_FLIPS_SHOWN:
        print(f"\n… and {len(flips) - _MAX_FLIPS_SHOWN:,} more; --format json has them all.")
    sys.stdout.flush()
    for each in differences:
        if each.left_out:
            items = plural(each.left_out, "item")
            say(
                f"{each.cell}, {each.measure}: {items} left out, with no score on one side or both."
            )
