"""Downloads models from Hugging Face, or a mirror of it, into the per-user folder.

A mirror serves the files of a commit, but may list only those of a branch.
"""

import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Self
from urllib.parse import urlsplit

from filelock import FileLock

from proofmill.errors import UserError, suggest
from proofmill.files import digest
from proofmill.progress import Reporter
from proofmill.toolchain.checkpoints import USUAL_FILES, is_needed, needed_files
from proofmill.toolchain.home import home

if TYPE_CHECKING:
    from huggingface_hub import HfApi

COMMIT = re.compile(r"[0-9a-f]{40}")
DEFAULT_BRANCH = "main"
TIMEOUT_SECONDS = 30

_NAME = re.compile(r"(\w[\w.-]*/\w[\w.-]*)(?:/((?:\w[\w.+-]*/)*\w[\w.+-]*\.gguf))?", re.ASCII)
_SHARD_INDEX = "model.safetensors.index.json"


def hub_client() -> "HfApi":
    """A quiet client of the hub, or of the mirror that HF_ENDPOINT names."""
    # The library reads these as it is imported.
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = os.environ["HF_HUB_DISABLE_PROGRESS_BARS"] = "1"
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    from huggingface_hub import HfApi

    return HfApi(endpoint=os.environ.get("HF_ENDPOINT"))


def host_of(hub: "HfApi") -> str:
    """The host that a client asks, without any password in its address."""
    return urlsplit(hub.endpoint).netloc.rpartition("@")[2]


class _NotFound(UserError):
    """The hub answered 404."""


@dataclass(frozen=True)
class HubModel:
    """A model on the hub: `owner/repo` or `owner/repo/file.gguf`, at a branch, tag or commit."""

    name: str
    repository: str
    file: str | None
    revision: str

    @classmethod
    def parse(cls, name: str, revision: str | None) -> Self | None:
        """The model that `name` stands for, or None if it does not have the form of a hub name."""
        match = _NAME.fullmatch(name)
        return cls(name, match[1], match[2], revision or DEFAULT_BRANCH) if match else None

    def newest_commit(self) -> str:
        """The commit that the revision names now or, offline, when it was last downloaded."""
        if COMMIT.fullmatch(self.revision):
            return self.revision
        try:
            commit, _ = self._listing(self.revision)
        except UserError:
            markers = list(self._folder.glob(f"*/{self._marker}"))
            if not markers:
                raise
            return max(markers, key=lambda marker: marker.stat().st_mtime).parent.name
        if not COMMIT.fullmatch(commit):
            raise UserError(
                f"Hugging Face names no commit for '{self.repository}' at revision "
                f"'{self.revision}'. Set `revision` to the 40 digits of one."
            )
        return commit

    def download(self, commit: str, reporter: Reporter) -> Path:
        """Download the model at `commit`, and return its folder or GGUF file.

        A download that was cut short is resumed.
        """
        folder = self._folder / commit
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / ".lock"):
            if not (folder / self._marker).exists():
                self._fetch(commit, folder, reporter)
                (folder / self._marker).touch()
        return folder / (self.file or "")

    @property
    def is_downloaded(self) -> bool:
        return any(self._folder.glob(f"*/{self._marker}"))

    @property
    def _folder(self) -> Path:
        return home() / "weights" / self.repository

    @property
    def _marker(self) -> str:
        """The name of the file that marks a download as complete."""
        return f".complete-{digest([self.file, self.revision])[:16]}"

    def _fetch(self, commit: str, folder: Path, reporter: Reporter) -> None:
        names = self._files_to_download(self._files_at(commit, folder), commit)
        megabytes = sum(self._size(name, commit) for name in names) / 1e6
        reporter.note(f"Downloading {self.name} ({megabytes:,.0f} MB, once) to {self._folder}")
        for name in names:
            self._download_file(name, commit, folder)

    def _files_at(self, commit: str, folder: Path) -> list[str]:
        """The names of the commit's files, even on a mirror that lists only a branch's."""
        branch = DEFAULT_BRANCH if self.revision == commit else self.revision
        names: list[str] = []
        for revision in (commit, branch):
            with suppress(_NotFound):
                listed_commit, names = self._listing(revision)
                if listed_commit == commit:
                    return names
        # Another commit's list is only a hint, so each file that may matter is asked for.
        likely = {*USUAL_FILES, *filter(is_needed, names), *([self.file] if self.file else [])}
        found = set(self._shards(commit, folder))
        for name in sorted(likely - found):
            with suppress(_NotFound):
                self._size(name, commit)
                found.add(name)
        if not found:
            fix = (
                "Check the name and `revision`."
                if self.revision == commit
                else f"This workspace keeps that commit for '{self.revision}', in "
                "cache/local-models.json. Set `revision` to another, which is asked anew."
            )
            raise UserError(
                f"Hugging Face has no files of '{self.name}' at commit {commit}. {fix} "
                "If it is a mirror that lacks them, name another in HF_ENDPOINT."
            )
        return sorted(found)

    def _shards(self, commit: str, folder: Path) -> list[str]:
        """The weight files that the commit's own index names, if it has one."""
        try:
            self._size(_SHARD_INDEX, commit)
        except _NotFound:
            return []
        with self._client(f"the shards that {_SHARD_INDEX} names at commit {commit}"):
            index = json.loads(self._download_file(_SHARD_INDEX, commit, folder).read_bytes())
            return list(filter(is_needed, index["weight_map"].values()))

    def _files_to_download(self, names: list[str], commit: str) -> list[str]:
        """Those of the repository's files that are to be downloaded."""
        if self.file is None:
            return needed_files(names, self.name)
        if self.file not in names:
            hint = suggest(self.file, (name for name in names if name.endswith(".gguf")))
            raise UserError(
                f"'{self.repository}' has no file '{self.file}' at commit {commit}. {hint}"
            )
        return [self.file]

    def _listing(self, revision: str) -> tuple[str, list[str]]:
        """The commit that `revision` names, and its files."""
        with self._client(f"the list of files at revision '{revision}'") as hub:
            info = hub.model_info(self.repository, revision=revision, timeout=TIMEOUT_SECONDS)
        return info.sha or "", [sibling.rfilename for sibling in info.siblings or []]

    def _size(self, name: str, commit: str) -> int:
        """The size of a file in bytes. Raises `_NotFound` if the commit lacks it."""
        with self._client(f"{name} at commit {commit}") as hub:
            from huggingface_hub import hf_hub_url

            url = hf_hub_url(self.repository, name, revision=commit, endpoint=hub.endpoint)
            file = hub.get_hf_file_metadata(url=url)
        # Other weights must never answer under this commit's cache keys.
        if file.commit_hash not in (None, commit):
            raise UserError(
                f"Hugging Face was asked for {name} of '{self.repository}' at commit {commit}, and "
                f"offers that of {file.commit_hash}. Name another mirror in HF_ENDPOINT, or set "
                "`revision` to that commit."
            )
        return file.size or 0

    def _download_file(self, name: str, commit: str, folder: Path) -> Path:
        with self._client(f"{name} at commit {commit}") as hub:
            hub.hf_hub_download(self.repository, name, revision=commit, local_dir=folder)
        return folder / name

    @contextmanager
    def _client(self, what: str) -> Iterator["HfApi"]:
        """The hub's client. A failure becomes a message that says `what` was asked, and of whom."""
        hub = hub_client()
        from huggingface_hub.errors import HfHubHTTPError

        host = host_of(hub)
        failure = f"Cannot get '{self.name}' from Hugging Face: {host} was asked for {what}"
        try:
            yield hub
        except UserError:
            raise
        except Exception as error:  # Its transports' errors share no narrower base.
            status = error.response.status_code if isinstance(error, HfHubHTTPError) else None
            if status in (401, 403, 404):
                raise (_NotFound if status == 404 else UserError)(
                    f"{failure}, and answered {status}. Check the name, which is no path here "
                    "either, and `revision`: a branch, a tag or all 40 digits of a commit. For a "
                    "gated model, set HF_TOKEN."
                ) from error
            reason = str(error).strip().partition("\n")[0] or type(error).__name__
            raise UserError(
                f"{failure} ({reason}). Check the network and the free disk space, or set `local` "
                "to a folder or a GGUF file."
            ) from error
