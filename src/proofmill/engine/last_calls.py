"""What earlier runs' `llm_calls` tell a stage that is about to ask."""

from collections.abc import Sequence

import polars as pl

from proofmill.engine.pieces import Part
from proofmill.llm.asking import Asker
from proofmill.llm.tables import LLM_CALLS
from proofmill.warehouse.frames import read_frame
from proofmill.warehouse.manifest import Result
from proofmill.warehouse.store import Store

_ANSWERED = pl.col("status").is_in(["ok", "truncated"])
_TURNED_AWAY = pl.col("status").is_in(["refused", "too_long"])


def lone_failures(store: Store, last: Result | None) -> dict[str, str]:
    """By key, the status of each request that was sent and failed while others were answered."""
    paths = [
        path for path in store.paths(LLM_CALLS.name, filter(None, [last])) if store.is_whole(path)
    ]
    if not paths:
        return {}
    calls = read_frame(LLM_CALLS, paths, ["asked_model", "status", "cache_key", "failed_tries"])
    failed = _TURNED_AWAY | (pl.col("failed_tries") > 0)
    lone = calls.filter(failed & _ANSWERED.any().over("asked_model"))
    return dict(lone.select("cache_key", "status").iter_rows())


def note_reused(store: Store, parts: Sequence[Part], asker: Asker) -> None:
    """Tell the asker how the stored pieces went, so that it judges a rejection as it would have
    if it had asked them too."""
    stored = (part.produced.files for part in parts if part.produced)
    paths = [store.path(LLM_CALLS.name, n) for f in stored for n in f[LLM_CALLS.name]]
    if paths:
        calls = read_frame(LLM_CALLS, paths, ["asked_model", "status"]).group_by("asked_model")
        counts = calls.agg(answers=(~_TURNED_AWAY).sum(), rejections=_TURNED_AWAY.sum())
        for model, answers, rejections in counts.iter_rows():
            asker.note_stored(model, answers, rejections)
