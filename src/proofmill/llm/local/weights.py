"""Finds a local model's weights, and identifies them for cache keys."""

import json
import os
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock
from pydantic import JsonValue, TypeAdapter, ValidationError

from proofmill.config.settings import Model
from proofmill.errors import UserError
from proofmill.files import digest, file_digest, write_atomically
from proofmill.progress import Reporter
from proofmill.toolchain.checkpoints import files_of
from proofmill.toolchain.hub import HubModel

_RECORD_FILE = "local-models.json"
_NO_STAMP = ""  # A path has a stamp, and a hub model has none.
_RECORD = TypeAdapter(dict[str, tuple[str, str]])


def local_identity(model: Model, root: Path, cache_dir: Path) -> dict[str, JsonValue]:
    """Return all that decides the model's replies. Only a hub model's first use goes online."""
    identity: dict[str, JsonValue]
    try:
        source = _source(model, root)
        if isinstance(source, HubModel):
            identity = {"hub": source.name, "revision": _commit(source, cache_dir)}
        else:
            identity = {"digest": _content_digest(source, cache_dir)}
    except OSError as error:
        raise UserError(f"Local model '{model.local}' cannot be read: {error}") from error
    identity.update(context=model.context, quantize=model.quantize, template=model.template)
    return identity


def local_weights(model: Model, root: Path, cache_dir: Path, reporter: Reporter) -> Path:
    """Return the model's folder or GGUF file, which is downloaded if need be."""
    source = _source(model, root)
    if isinstance(source, HubModel):
        return source.download(_commit(source, cache_dir), reporter)
    return source


def hub_revisions(cache_dir: Path) -> dict[str, str]:
    """Return the commit that each hub model is pinned to, by `NAME@REVISION`."""
    record = _read_record(cache_dir / _RECORD_FILE)
    return {name: commit for name, (stamp, commit) in record.items() if stamp == _NO_STAMP}


def adopt_revision(cache_dir: Path, name: str, commit: str) -> str:
    """Pin a hub model to `commit` unless it is pinned already, and return the commit in force."""
    return _recorded(cache_dir, name, _NO_STAMP, lambda: commit)


def _source(model: Model, root: Path) -> Path | HubModel:
    name = (model.local or "").replace("\\", "/")
    path = (root / os.path.expanduser(name)).absolute()  # noqa: PTH111 (never raises)
    if path.exists():
        if model.revision:
            raise UserError(f"'{name}' is a path, which has no `revision`. Remove that key.")
        return path
    if hub_model := HubModel.parse(name, model.revision):
        return hub_model
    raise UserError(
        f"Local model '{name}' is not found at {path}. Give a folder, a GGUF file or a "
        "Hugging Face id such as owner/repo or owner/repo/file.gguf."
    )


def _commit(source: HubModel, cache_dir: Path) -> str:
    return _recorded(cache_dir, f"{source.name}@{source.revision}", _NO_STAMP, source.newest_commit)


def _content_digest(weights: Path, cache_dir: Path) -> str:
    files = files_of(weights)
    stamp = digest([(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files])

    def compute() -> str:
        if weights.is_dir():
            return digest({file.name: file_digest(file) for file in files})
        return file_digest(weights)

    return _recorded(cache_dir, str(weights), stamp, compute)


def _recorded(cache_dir: Path, key: str, stamp: str, compute: Callable[[], str]) -> str:
    """Return the value recorded for `key` with this `stamp`, and compute it if there is none."""
    path = cache_dir / _RECORD_FILE
    known = _read_record(path).get(key)
    if known and known[0] == stamp:
        return known[1]
    cache_dir.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_suffix(".lock")):
        record = _read_record(path)
        if key not in record or record[key][0] != stamp:
            record[key] = (stamp, compute())
            write_atomically(path, json.dumps(record, indent=2, sort_keys=True) + "\n")
        return record[key][1]


def _read_record(path: Path) -> dict[str, tuple[str, str]]:
    try:
        return _RECORD.validate_json(path.read_bytes())
    except FileNotFoundError:
        return {}
    except ValidationError as error:
        raise UserError(
            f"{path}: is damaged. Delete it; hub models then move to their newest revision."
        ) from error
