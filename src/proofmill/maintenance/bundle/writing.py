"""Writes a bundle, and keeps it only once it has given the workspace's tables.

A bundle holds the last run, which must not have failed. The config, prompts, SQL, sources and
Proofmill's own code must be as they were then. Earlier runs, and replies that only they used, are
left out. People's labels are included, with the labellers' names.
"""

import zipfile
from collections.abc import Callable, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from proofmill.engine.graph import Graph
from proofmill.engine.run import Run
from proofmill.errors import UserError
from proofmill.files import replacing
from proofmill.maintenance.bundle.config import bundled_config
from proofmill.maintenance.bundle.contents import Contents, File
from proofmill.maintenance.bundle.freshness import check_unchanged
from proofmill.maintenance.bundle.notes import caveats, readme, versions
from proofmill.maintenance.bundle.replies import copy_records, copy_replies
from proofmill.maintenance.bundle.secrets import Secrets
from proofmill.maintenance.bundle.trial import differences_in_trial, unpack
from proofmill.warehouse.manifest import Manifest
from proofmill.workspace import CONFIG_NAME, Workspace


class Bundle(NamedTuple):
    """What was written."""

    replies: int
    files: int
    left_out: int
    caveats: list[str]


def write_bundle(
    workspace: Workspace, target: Path, run_stale: Callable[[Run], None], *, sources: bool
) -> Bundle:
    """Write the new file `target`. `run_stale` runs the trial, as in `perform_run`."""
    workspace.check_output(target)
    if target.exists():
        raise UserError(f"{target} already exists. Name a new file.")
    _last_run(workspace)  # Without one there is no warehouse to lock.
    with workspace.locked(), TemporaryDirectory(prefix="proofmill-bundle-") as scratch:
        run, graph = _last_run(workspace), Graph(workspace, offline=True)
        if graph.faults:
            raise UserError("\n".join(graph.faults.values()))
        check_unchanged(workspace, graph, run)
        contents, secrets = Contents(workspace.root, graph), Secrets(graph.config)
        kinds = ("weights",) if sources else ("weights", "source")
        left_out = {place: file for place, file in contents.files.items() if file.kind in kinds}
        files = {place: file for place, file in contents.files.items() if place not in left_out}

        cache_dir = Path(scratch, "cache")
        replies, addresses = copy_replies(workspace, run, cache_dir, secrets)
        copy_records(workspace, graph, run, cache_dir)
        config = bundled_config(workspace, graph.config, contents, addresses)
        secrets.check_settings(CONFIG_NAME, config.encode())
        with replacing(target) as archive:
            with _opened(archive) as opened:
                opened.writestr(CONFIG_NAME, config)
                opened.writestr("versions.txt", versions(graph))
                _add_files(opened, files, secrets)
                for path in sorted(cache_dir.rglob("*")):
                    if path.is_file() and path.suffix != ".lock":
                        opened.write(path, path.relative_to(scratch))
            workspace.reporter.note("Trying the bundle: it is unpacked and run offline.")
            copy = unpack(archive, Path(scratch, "trial"), left_out)
            differences = differences_in_trial(workspace, graph, run, contents, copy, run_stale)
            notes = list(caveats(graph, run, contents, differences))
            with _opened(archive) as opened:
                opened.writestr("BUNDLE.md", readme(run, notes, left_out))
    return Bundle(replies, len(files), len(left_out), notes)


def _last_run(workspace: Workspace) -> Manifest:
    run = workspace.store.newest_published()
    if run is None:
        raise UserError("There is no run to bundle yet. Start with `proofmill run`.")
    if run.status == "failed":
        raise UserError(
            f"The last run, {run.run_id}, failed, so a bundle would not give its tables. Mend what "
            "`proofmill run` reports first."
        )
    return run


def _opened(archive: Path) -> zipfile.ZipFile:
    return zipfile.ZipFile(archive, "a", zipfile.ZIP_DEFLATED, strict_timestamps=False)


def _add_files(archive: zipfile.ZipFile, files: Mapping[str, File], secrets: Secrets) -> None:
    for place, file in files.items():
        names_packages = file.path.name.startswith(("lakefile.", "lake-manifest."))
        check = secrets.check_settings if names_packages else secrets.check
        check(str(file.path), file.path.read_bytes())
        archive.write(file.path, place)
