"""`proofmill show`."""

from collections.abc import Mapping, Sequence
from typing import Annotated

import typer

from proofmill.errors import UserError, listed
from proofmill.report.items.finding import Experiment, Match, published_experiments
from proofmill.report.items.one_item import item_blocks
from proofmill.report.items.plain_text import lines_of
from proofmill.report.parts import few_words
from proofmill.report.results import tables_of
from proofmill.terminal.options import Only, open_workspace, printable
from proofmill.warehouse.notices import notices, stale_in

_MAX_CANDIDATES = 20


def show(
    item: Annotated[str, typer.Argument(help="An item's id, or its start; or a theorem's name.")],
    only: Only = None,
) -> None:
    """Print one item, with every prompt, reply, reading and fault.

    If several ids begin alike, they are listed; a whole id wins over longer ones. An id that
    several experiments have is shown for each. A prompt is printed once, however many answers share
    it, and a recorded reply has none. Control characters are spelt out, and a reply of over 30,000
    characters loses its middle. The table `llm_calls` has the exact text.
    """
    workspace = open_workspace()
    snapshot = workspace.snapshot()
    experiments = {each.name: each for each in published_experiments(snapshot, only or ())}
    matches = sorted(match for each in experiments.values() for match in each.starting_with(item))
    if not matches:
        raise UserError(
            f"No item of {listed(experiments) or 'any experiment'} has an id that begins with "
            f"'{item}'. `proofmill sql \"select distinct item_id from llm_calls\"` lists the ids."
        )
    for match in _meant(item, matches, experiments):
        experiment = experiments[match.experiment]
        stale = (each for each in stale_in(snapshot) if each.experiment in (experiment.name, None))
        for notice in notices(stale, tables_of(experiment.study)):
            workspace.reporter.warn(notice)
        for block in item_blocks(experiment, match.item_id):
            print(printable("\n".join(lines_of(block))), end="\n\n")


def _meant(
    start: str, matches: Sequence[Match], experiments: Mapping[str, Experiment]
) -> Sequence[Match]:
    """Return one item, in each experiment that has it. A whole id wins over longer ones."""
    whole = [each for each in matches if each.item_id == start]
    named = [each for each in matches if each.item_id.endswith(f"::{start}")]
    meant = whole or named or matches
    names = list(dict.fromkeys(each.item_id for each in meant))
    if len(names) == 1:
        return meant
    shown = names[:_MAX_CANDIDATES]
    texts: dict[str, str] = {}
    for name in sorted({each.experiment for each in meant}, reverse=True):
        texts |= experiments[name].texts(shown)
    lines = [f"{name}  {few_words(texts[name])}" for name in shown]
    if more := len(names) - len(lines):
        lines.append(f"… and {more:,} more")
    opening = f"{len(names):,} items match '{start}'. Give more of the id, or add --only:"
    raise UserError("\n  ".join([opening, *lines]))
