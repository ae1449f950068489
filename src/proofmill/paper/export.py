"""A named table as LaTeX, with a float for each experiment."""

import re
from collections.abc import Iterator

from proofmill.errors import UserError
from proofmill.extend.registry import display_names
from proofmill.files import digest
from proofmill.paper.layout import floats
from proofmill.paper.tables import Experiment, NamedTable
from proofmill.report.results import experiments
from proofmill.warehouse.notices import stale_in, warn_if_stale
from proofmill.warehouse.query import Snapshot

_PREAMBLE = "% Needs \\usepackage{booktabs}. Japanese needs a setup such as luatexja.\n"
# LaTeX stops with an error once 52 floats wait for a place.
_FLOATS_WAITING = 30


def as_floats(name: str, named: NamedTable, snapshot: Snapshot) -> str:
    """Return the text of a file to `\\input`."""
    if not (found := list(_floats(name, named, snapshot))):
        raise UserError(f"There is nothing to put in {name} yet. {named.advice}")
    warn_if_stale(snapshot, " ".join(named.reads))
    starts = range(0, len(found), _FLOATS_WAITING)
    batches = ("\n".join(found[start : start + _FLOATS_WAITING]) for start in starts)
    return _PREAMBLE + "\\clearpage\n".join(batches)


def _floats(name: str, named: NamedTable, snapshot: Snapshot) -> Iterator[str]:
    shown = display_names(snapshot)
    stale = [each for each in stale_in(snapshot) if set(each.tables) & set(named.reads)]
    stored = snapshot.manifest.results if snapshot.manifest else []
    for results in experiments(snapshot, named.study):
        own = results.experiment
        partial = (each.id for each in stored if each.missing and each.id.experiment == own)
        experiment = Experiment(results, shown, {(each.model, each.method) for each in partial})
        runs = [each.run_id for each in stale if each.experiment in (None, own)]
        note = f"Not up to date: these results are from run {min(runs)}." if runs else ""
        for table in named.build(experiment):
            if table.lines:
                parts = filter(None, ("tab", name, _for_label(own), table.part))
                yield from floats(table, ":".join(parts), note)


def _for_label(name: str) -> str:
    """Keep what a label may hold. A digest then tells apart names that lost something."""
    safe = re.sub(r"[^A-Za-z0-9_.-]", "", name)
    return safe if safe == name else f"{safe}{digest(name)[:6]}"
