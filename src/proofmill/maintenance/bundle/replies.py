"""Copies the replies behind a run's tables, with the records that their cache keys rest on."""

import shutil
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path

from proofmill.engine.graph import Graph
from proofmill.errors import UserError
from proofmill.llm.cache.past_periods import PastPeriods
from proofmill.llm.cache.store import ReplyCache
from proofmill.llm.identity import ResolvedModel
from proofmill.llm.local.weights import adopt_revision, hub_revisions
from proofmill.llm.responses.entry import CacheEntry
from proofmill.llm.tables import LLM_CALLS
from proofmill.maintenance.bundle.secrets import Secrets
from proofmill.progress import Reporter
from proofmill.training.tuning import REPORT_FILE, folder_of, tuned_model
from proofmill.warehouse.manifest import Manifest
from proofmill.warehouse.query import query_results
from proofmill.workspace import Workspace

_ANSWERED = "from llm_calls where status != 'error'"
_KEYS = f"select distinct cache_key {_ANSWERED} and cache_key is not null order by all"
_PERIODS = f"select distinct asked_model, period {_ANSWERED} and period is not null order by all"
_REPLIES_IN_A_TRANSACTION = 500


def copy_replies(
    workspace: Workspace, run: Manifest, cache_dir: Path, secrets: Secrets
) -> tuple[int, set[object]]:
    """Fill a new cache. Return the number of replies, and the addresses that they came from."""
    keys = [key for (key,) in query_results(workspace.store, LLM_CALLS, run.results, _KEYS)]
    addresses: set[object] = set()
    entries = _entries(workspace, keys)
    with closing(ReplyCache(cache_dir, Reporter())) as cache:
        while some := list(islice(entries, _REPLIES_IN_A_TRANSACTION)):
            for entry in some:
                secrets.check(f"The reply {entry.key[:12]}", entry.body.encode(errors="replace"))
                if isinstance(entry.identity, dict):
                    addresses.add(entry.identity.get("base_url") or entry.identity.get("cache_as"))
            cache.put(*some)
    return len(keys), addresses


def copy_records(workspace: Workspace, graph: Graph, run: Manifest, cache_dir: Path) -> None:
    """Copy the periods of `refresh` and `fresh`, hub revisions, and the reports of trainings."""
    PastPeriods(cache_dir).add(query_results(workspace.store, LLM_CALLS, run.results, _PERIODS))
    local = {model.local for model in graph.config.models.values()}
    for name, commit in hub_revisions(workspace.cache_dir).items():
        if name.rpartition("@")[0] in local:
            adopt_revision(cache_dir, name, commit)
    paths = [workspace.cache_dir / "fresh.json"] if graph.item_periods.periods else []
    fingerprints = {each.id: each.fingerprint for each in run.results}
    for name, stage in graph.trainings.items():
        record = workspace.store.stage_record(fingerprints[stage.id])
        assert record, "the workspace was found unchanged"
        base = ResolvedModel(name, graph.config.models[name], None)
        tuned = tuned_model(base, record.ingredients, workspace.cache_dir)
        paths.append(folder_of(tuned) / REPORT_FILE)
    for path in filter(Path.exists, paths):
        target = cache_dir / path.relative_to(workspace.cache_dir)
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, target)


def _entries(workspace: Workspace, keys: list[str]) -> Iterator[CacheEntry]:
    with closing(ReplyCache(workspace.cache_dir, Reporter())) as cache:
        for key in keys:
            if (entry := cache.get(key)) is None:
                raise UserError(
                    f"The tables rest on the reply {key[:12]}, which is damaged or not in the "
                    "cache. Import a copy, or ask again with `proofmill run --force`."
                )
            yield entry
