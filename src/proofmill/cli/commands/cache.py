"""Look after the stored replies and the warehouse's files."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import closing, suppress
from pathlib import Path
from typing import Annotated

import typer

from proofmill.engine.graph import Graph
from proofmill.errors import plural
from proofmill.llm.cache.store import CacheDamaged, ReplyCache
from proofmill.llm.cache.transfer import export_replies, import_replies
from proofmill.maintenance.pruning import plan_pruning, unused_replies
from proofmill.terminal.options import open_workspace, printable, say
from proofmill.terminal.render import print_table
from proofmill.warehouse.damage import verify_warehouse
from proofmill.warehouse.query import Answer
from proofmill.workspace import Workspace

_MEGABYTE = 1e6

cache = typer.Typer(help=__doc__, no_args_is_help=True)


@cache.command()
def stats() -> None:
    """Count the replies of each model, and the warehouse's runs and size."""
    workspace = open_workspace()
    by_model: dict[tuple[str, str], list[tuple[int, str]]] = defaultdict(list)
    with _open_cache(workspace) as replies:
        for row in replies.scan():
            model = _model_and_source(row.entry.identity) if row.entry else ("(damaged)", "")
            by_model[model].append((row.size, row.entry.time[:10] if row.entry else ""))
    rows = []
    for model, found in sorted(by_model.items()):
        sizes, days = zip(*found, strict=True)
        rows.append((*model, len(found), sum(sizes) / _MEGABYTE, min(days), max(days)))
    if rows:
        print_table(Answer(["model", "source", "replies", "megabytes", "first", "last"], rows))
        print()
    count = sum(map(len, by_model.values()))
    print(f"Cache: {_count_replies(count)}, {_folder_size(workspace.cache_dir)}.")
    days_run = [f"{run.started_at:%Y-%m-%d}" for run in workspace.store.manifests()]
    span = f" from {min(days_run)} to {max(days_run)}" if days_run else ""
    print(
        f"Warehouse: {plural(len(days_run), 'run')}{span}, {_folder_size(workspace.store.folder)}."
    )


@cache.command()
def verify() -> None:
    """Check every reply and Parquet file. Exit with 1 if any is damaged."""
    workspace = open_workspace()
    faults, count = [], 0
    try:
        with _open_cache(workspace) as replies:
            for row in replies.scan():
                count += 1
                if row.entry is None:
                    faults.append(
                        f"Reply {row.key[:12]} is damaged. Import a copy, or it is asked again "
                        "when it is next needed."
                    )
            replies.check_database()
    except CacheDamaged as error:
        faults.append(str(error))
    files = plural(len(workspace.store.data_files()), "Parquet file")
    faults += verify_warehouse(workspace.store)
    for fault in faults:
        print(printable(fault))
    found = plural(len(faults), "fault") if faults else "all are sound"
    print(f"Checked {_count_replies(count)} and {files}: {found}.")
    raise typer.Exit(1 if faults else 0)


@cache.command()
def export(
    file: Annotated[Path, typer.Argument(help="A new file, such as replies.jsonl.gz.")],
) -> None:
    """Write every reply to one file, for a backup or another machine."""
    workspace = open_workspace()
    tally = export_replies(workspace.cache_dir, file, workspace.reporter)
    left_out = f"; {tally.left_out:,} left out" if tally.left_out else ""
    print(printable(f"Wrote {_count_replies(tally.moved)} to {file}{left_out}."))
    raise typer.Exit(1 if tally.left_out or tally.damaged_database else 0)


@cache.command("import")
def import_(
    file: Annotated[Path, typer.Argument(help="A file from `proofmill cache export`.")],
) -> None:
    """Add a file's replies. Those that are already here stay as they are."""
    workspace = open_workspace()
    tally = import_replies(workspace.cache_dir, file, workspace.reporter)
    left_out = f"; {plural(tally.left_out, 'bad line')} left out" if tally.left_out else ""
    print(f"Imported {_count_replies(tally.moved)}; {tally.present:,} already here{left_out}.")
    raise typer.Exit(2 if tally.left_out else 0)


@cache.command()
def prune(
    keep_runs: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Remove all but the newest N runs.")
    ] = None,
    older_than: Annotated[
        int | None, typer.Option(metavar="DAYS", min=0, max=36500, help="Remove older runs.")
    ] = None,
    replies: Annotated[
        bool, typer.Option("--replies", help="Also remove replies that no kept run used.")
    ] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Remove it. Otherwise only list it.")] = False,
) -> None:
    """Say what is no longer needed, and with --yes remove it."""
    workspace = open_workspace()
    with workspace.locked():
        pruning = plan_pruning(workspace.store, keep_runs, older_than)
        files = pruning.files.items()
        rows = [(kind, len(paths), _total_megabytes(paths)) for kind, paths in files if paths]
        unused: dict[str, int] = {}
        if replies:
            graph = Graph(workspace, ())
            experiments = [*graph.selected, *graph.faults]
            with _open_cache(workspace) as stored:
                unused = unused_replies(workspace.store, stored, pruning.kept_runs, experiments)
        if unused:
            rows.append(("replies", len(unused), sum(unused.values()) / _MEGABYTE))
        if not rows:
            print("There is nothing to remove.")
            return
        print_table(Answer(["what", "count", "megabytes"], list(rows)))
        if not yes:
            say("Nothing was removed. Add --yes to remove these.")
            return
        pruning.remove_files()
        if unused:
            with _open_cache(workspace) as stored:
                stored.remove(unused)
    say(f"Removed these, and kept {plural(len(pruning.kept_runs), 'run')}.")


def _open_cache(workspace: Workspace) -> closing[ReplyCache]:

    return closing(ReplyCache(workspace.cache_dir, workspace.reporter))


def _model_and_source(identity: object) -> tuple[str, str]:
    """Return a reply's model, and the address or the version of weights that answered."""
    fields = identity if isinstance(identity, dict) else {}
    if training := fields.get("training"):
        return "(tuned)", str(training)[:12]
    model = fields.get("model") or fields.get("hub") or "(local file)"
    address = fields.get("base_url") or fields.get("cache_as")
    return str(model), str(address or str(fields.get("revision") or fields.get("digest", ""))[:12])


def _count_replies(replies: int) -> str:
    return "1 reply" if replies == 1 else f"{replies:,} replies"


def _total_megabytes(paths: Iterable[Path]) -> float:
    size = 0
    for path in paths:
        with suppress(FileNotFoundError):  # A run renames files while they are counted.
            size += path.stat().st_size
    return size / _MEGABYTE


def _folder_size(folder: Path) -> str:
    return f"{_total_megabytes(path for path in folder.rglob('*') if path.is_file()):,.1f} MB"
