"""Finds the files that the config names, on this computer or on Hugging Face."""

from collections.abc import Collection, Sequence
from pathlib import Path

from proofmill.errors import BadFile
from proofmill.llm.local.weights import adopt_revision, hub_revisions
from proofmill.reading.sources import ENCODING_KEY, SourceFile, find_sources
from proofmill.toolchain.hub import COMMIT
from proofmill.toolchain.hub_datasets import SCHEME, HubFile


def find_files(
    patterns: Sequence[str],
    root: Path,
    suffixes: Collection[str],
    encoding: str | None,
    *,
    offline: bool = False,
) -> list[SourceFile]:
    """Like `find_sources`, but an `hf://` address is downloaded at its first use."""
    local = [pattern for pattern in patterns if not pattern.startswith(SCHEME)]
    files = find_sources(local, root, suffixes, encoding)
    for address in sorted({*patterns} - {*local}):
        path = _local_copy(HubFile.parse(address), root / "cache", offline=offline)
        files.append(SourceFile(path, address, encoding=encoding, encoding_option=ENCODING_KEY))
    return files


def _local_copy(file: HubFile, cache_dir: Path, *, offline: bool) -> Path:
    """All files of one data set and branch come from the commit at which the first was fetched.

    That commit is recorded with those of hub models, so an export of the cache carries it too.
    """
    key = f"{SCHEME}datasets/{file.repository}@{file.revision}"
    commit = file.revision if COMMIT.fullmatch(file.revision) else hub_revisions(cache_dir).get(key)
    if commit and not COMMIT.fullmatch(commit):
        raise BadFile(file.address, "", "its recorded commit is damaged. Name a commit with @.")
    if commit and file.place(commit).is_file():
        return file.place(commit)
    if offline:
        raise BadFile(file.address, "", "is not downloaded yet. A run without --offline gets it.")
    fetched = file.download(commit)
    if not commit and (kept := adopt_revision(cache_dir, key, fetched)) != fetched:
        fetched = file.download(kept)  # Another command was first to record one.
    return file.place(fetched)
