"""Unpacks a new bundle, runs it offline, and compares its tables with the workspace's.

Experiments on a Lake project are not tried, since the project would have to be built. The bundle is
refused if a table of Proofmill's differs, with two exceptions, which are listed in `BUNDLE.md`.
Text may differ where files or weights have another place. After a partial run, what is recorded of
the failed requests differs.
"""

import zipfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NoReturn

from proofmill.engine.graph import Graph
from proofmill.engine.lifecycle import perform_run
from proofmill.engine.run import Options, Run
from proofmill.errors import UserError, listed
from proofmill.maintenance.bundle.contents import Contents, File
from proofmill.progress import Reporter
from proofmill.warehouse.manifest import Manifest, Result
from proofmill.warehouse.query import query_results
from proofmill.warehouse.schema import REAL, TEXT, Table, identifier
from proofmill.warehouse.store import Store
from proofmill.workspace import Workspace

_ROWS = "the number of rows"


def unpack(archive: Path, folder: Path, left_out: Mapping[str, File]) -> Workspace:
    """Do as the reader will, with links in place of the files that were left out."""
    with zipfile.ZipFile(archive) as opened:
        opened.extractall(folder)
    for place, file in left_out.items():
        (folder / place).parent.mkdir(parents=True, exist_ok=True)
        (folder / place).symlink_to(file.path)
    return Workspace(folder, Reporter())


def differences_in_trial(
    workspace: Workspace,
    graph: Graph,
    run: Manifest,
    contents: Contents,
    copy: Workspace,
    run_stale: Callable[[Run], None],
) -> dict[str, list[str]]:
    """Run `copy`, and return the columns that differ for a known reason, by table."""
    untried = {name for names in contents.lake_projects.values() for name in names}
    if not (tried := [name for name in graph.selected if name not in untried]):
        return {}
    _check_self_contained(copy, tried)
    summary = perform_run(copy, Options(tried, offline=True, gate=False), run_stale)
    # Without the untried experiments, the marts are built from fewer rows.
    before, after = (
        [each for each in one.results if not untried or each.id.experiment in tried]
        for one in (run, summary.manifest)
    )
    failed = (each for each in summary.manifest.stages if each.error)
    if stage := next((each for each in failed if each.id.experiment or not untried), None):
        _refuse(f"fails in {stage.id} ({stage.error})", contents)
    if sum(each.missing for each in after) > sum(each.missing for each in before):
        _refuse("lacks replies", contents)

    is_partial, is_moved = run.status == "partial", bool(contents.moved or graph.trainings)
    is_moved |= any(file.kind == "weights" for file in contents.files.values())
    found = {}
    for name, table in sorted(workspace.store.catalog(run).items()):
        if not (differing := list(_differing(table, workspace.store, before, copy.store, after))):
            continue
        texts = {each.name for each in table.columns if TEXT in each.type and is_moved}
        if not (table.own or is_partial or texts.issuperset(differing)):
            _refuse(f"gives another table {name} ({listed(differing)})", contents)
        found[name] = differing
    return found


def _check_self_contained(copy: Workspace, experiments: Sequence[str]) -> None:
    """A path in a plugin's own key is not rewritten, and would be found on this computer alone."""
    for stage in Graph(copy, experiments, offline=True).stages:
        for file in stage.files:
            if Path(file.name).is_absolute() or "://" in file.name:
                raise UserError(
                    f"{stage.id} reads {file.name}, which cannot be bundled from there. Put it in "
                    "the workspace, name it by a relative path, and run again."
                )


def _differing(
    table: Table, store: Store, results: list[Result], other: Store, other_results: list[Result]
) -> Iterator[str]:
    one, two = store.paths(table.name, results), other.paths(table.name, other_results)
    if [path.name for path in one] == [path.name for path in two]:
        return  # Files are named by their content.
    values = (
        f"round({identifier(each.name)}, 9)" if each.type == REAL else identifier(each.name)
        for each in table.columns
    )
    sums = ", ".join(f"sum(hash({value}))" for value in values)
    sql = f"select count(*), {sums} from {identifier(table.name)}"
    found = (
        query_results(store, table, results, sql),
        query_results(other, table, other_results, sql),
    )
    if not all(found) or found[0][0][0] != found[1][0][0]:
        yield _ROWS
        return
    for column, a, b in zip(table.columns, found[0][0][1:], found[1][0][1:], strict=True):
        if a != b:
            yield column.name


def _refuse(what: str, contents: Contents) -> NoReturn:
    advice = "If the config has changed since the last run, run `proofmill run` first."
    if contents.moved:
        advice += " Otherwise put the sources in the workspace, since their names may matter."
    raise UserError(f"Unpacked and run offline, the bundle {what}, so none was written. {advice}")
