"""Looks at what a run will need. It installs nothing, downloads nothing and asks no model."""

import asyncio
import os
import shutil
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from proofmill.config.loading import load_config
from proofmill.config.settings import Notify
from proofmill.engine.graph import Graph
from proofmill.engine.workers.cluster import open_cluster
from proofmill.errors import UserError, plural
from proofmill.extend.finding import Finding
from proofmill.extend.registry import installed_studies
from proofmill.llm.cache.store import ReplyCache
from proofmill.maintenance.model_checkup import check_models
from proofmill.notify.delivery import address_faults
from proofmill.progress import Reporter
from proofmill.toolchain.home import home
from proofmill.training.tuning import INSTALL_TRAINING, missing_libraries
from proofmill.workspace import CONFIG_NAME, Workspace

_MIN_FREE_BYTES = 100e6
_AMPLE_FREE_BYTES = 5e9


def check_up(workspace: Workspace) -> Iterator[Finding]:
    """Check everything that a run depends on, and yield each finding as it is made."""
    yield from _check_config(workspace)
    # A workspace whose warehouse has another format cannot be opened at all.
    yield Finding("ok", "warehouse", "Its format is one that this version reads.")
    yield _check_cache(workspace)
    yield _check_space(workspace.root, "move the workspace")
    yield _check_space(home(), "set PROOFMILL_HOME to another folder")


def _check_config(workspace: Workspace) -> Iterator[Finding]:
    try:
        config = load_config(workspace.config_file, installed_studies())
    except UserError as error:
        yield Finding("problem", "config", f"{error} Sources and models are checked after that.")
        return
    counts = plural(len(config.models), "model"), plural(len(config.experiments), "experiment")
    yield Finding("ok", "config", f"{CONFIG_NAME} has {' and '.join(counts)}.")
    try:
        yield from _check_experiments(Graph(workspace, offline=True))
    except UserError as error:
        yield Finding("problem", "experiments", str(error))
    yield from check_models(config, workspace.root, workspace.reporter)
    if config.finetunes:
        yield _check_training()
    if cluster := config.nightly.cluster:
        yield asyncio.run(_check_cluster(cluster.scheduler))
    if notify := config.nightly.notify:
        yield from _check_addresses(notify)


def _check_experiments(graph: Graph) -> Iterator[Finding]:
    for name, study in graph.config.study_of.items():
        if name in graph.faults:
            yield Finding("problem", f"{study}.{name}", graph.faults[name])
            continue
        files = {file for each in graph.stages if each.id.experiment == name for file in each.files}
        has_source = graph.config.experiments[name].source
        found = f"Found {plural(len(files), 'file')}." if has_source else "Uses built-in samples."
        yield Finding("ok", f"{study}.{name}", found)
        if checkup := graph.studies[study].checkup:
            yield from checkup(sorted(files, key=lambda file: file.name))
    for name, fault in graph.faults.items():
        if name not in graph.config.experiments:
            yield Finding("problem", "sql", fault)


def _check_addresses(notify: Notify) -> Iterator[Finding]:
    faults = address_faults(notify)
    yield from (Finding("problem", "notify", fault) for fault in faults)
    if not faults:
        yield Finding("ok", "notify", "Apprise reads every address. Nothing was sent.")


def _check_training() -> Finding:
    if missing := missing_libraries():
        text = f"It needs {', '.join(missing)}. Run: {INSTALL_TRAINING}"
        return Finding("problem", "training", text)
    return Finding("ok", "training", "The train extra is installed.")


async def _check_cluster(scheduler: str) -> Finding:
    try:
        cluster = open_cluster(scheduler, Reporter())
        try:
            threads = await cluster.threads()
        finally:
            await cluster.close()
    except UserError as error:
        return Finding("problem", "cluster", str(error))
    if not threads:
        text = f"It has no worker, so a run would wait. Start one with `dask worker {scheduler}`."
        return Finding("warning", "cluster", text)
    counts = plural(len(threads), "worker"), plural(sum(threads.values()), "thread")
    return Finding("ok", "cluster", f"It has {' with '.join(counts)}.")


def _check_cache(workspace: Workspace) -> Finding:
    if not (workspace.cache_dir / "replies").exists():
        return Finding("ok", "cache", "It holds no replies yet.")
    try:
        with closing(ReplyCache(workspace.cache_dir, workspace.reporter)) as cache:
            cache.get("")  # The database is opened at first use.
            return Finding("ok", "cache", "It opens. `proofmill cache verify` reads all of it.")
    except UserError as error:
        return Finding("problem", "cache", str(error))


def _check_space(folder: Path, alternative: str) -> Finding:
    """Check that a folder has room. `alternative` says how to use another folder instead."""
    nearest = next(each for each in (folder, *folder.parents) if each.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        return Finding(
            "problem", "disk", f"{folder} cannot be written. Mend that, or {alternative}."
        )
    free = shutil.disk_usage(nearest).free
    text = f"{free / 1e9:,.1f} GB are free for {folder}."
    if free >= _AMPLE_FREE_BYTES:
        return Finding("ok", "disk", text)
    text += f" Free some space, or {alternative}."
    return Finding("problem" if free < _MIN_FREE_BYTES else "warning", "disk", text)
