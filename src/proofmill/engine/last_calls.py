"""What earlier runs' `llm_calls` tell a stage that is about to ask."""

from collections.abc import Sequence
from pathlib import Path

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
    if not (paths := _whole_files(store, last)):
        return {}
    calls = read_frame(LLM_CALLS, paths, ["asked_model", "status", "cache_key", "failed_tries"])
    failed = _TURNED_AWAY | (pl.col("failed_tries") > 0)
    lone = calls.filter(failed & _ANSWERED.any().over("asked_model"))
    return dict(lone.select("cache_key", "status").iter_rows())


def note_reused(store: Store, parts: Sequence[Part], asker: Asker) -> None:
    """Have the asker judge a rejection as it would if it had asked the stored pieces too."""
    if paths := _files_of(store, parts):
        calls = read_frame(LLM_CALLS, paths, ["asked_model", "status"]).group_by("asked_model")
        counts = calls.agg(answers=(~_TURNED_AWAY).sum(), rejections=_TURNED_AWAY.sum())
        for model, answers, rejections in counts.iter_rows():
            asker.note_stored(model, answers, rejections)


def lost_replies(store: Store, last: Result | None, parts: Sequence[Part]) -> bool:
    """Whether these parts lack a reply that the stage's last result had."""
    before, now = (
        read_frame(LLM_CALLS, paths, ["cache_key", "status"])
        for paths in (_whole_files(store, last), _files_of(store, parts))
    )
    had = before.filter(pl.col("status") != "error")
    return not now.filter(status="error").join(had, on="cache_key").is_empty()


def _whole_files(store: Store, result: Result | None) -> list[Path]:
    return list(filter(store.is_whole, store.paths(LLM_CALLS.name, [result] if result else [])))


def _files_of(store: Store, parts: Sequence[Part]) -> list[Path]:
    stored = (part.produced.files[LLM_CALLS.name] for part in parts if part.produced)
    return [store.path(LLM_CALLS.name, name) for names in stored for name in names]
