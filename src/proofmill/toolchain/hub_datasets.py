"""Downloads one file of a data set from Hugging Face, or a mirror, into the per-user folder."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Self
from urllib.parse import unquote

from proofmill.errors import BadFile, suggest
from proofmill.files import move_into_place
from proofmill.reading.sources import SIZE_LIMIT
from proofmill.toolchain.home import home
from proofmill.toolchain.hub import COMMIT, DEFAULT_BRANCH, TIMEOUT_SECONDS, host_of, hub_client

if TYPE_CHECKING:
    from huggingface_hub import HfApi

SCHEME = "hf://"

_ADDRESS = re.compile(
    rf"{SCHEME}datasets/(?P<repository>(?a:\w[\w.-]*/\w[\w.-]*))"
    r"(?:@(?P<revision>refs/(?:convert|pr)/\w+|[^/\s]+))?"
    r"/(?P<path>[^\\:*?\x00-\x1f]+)"
)
_FORM = f"{SCHEME}datasets/OWNER/NAME@REVISION/PATH"


@dataclass(frozen=True)
class HubFile:
    """One file of a data set on the hub, at a branch, tag or commit."""

    address: str
    repository: str
    revision: str
    path: str

    @classmethod
    def parse(cls, address: str) -> Self:
        """The file at an `hf://` address."""
        match = _ADDRESS.fullmatch(address)
        if not match or {"", ".", ".."}.intersection(match["path"].split("/")):
            fix = f"Write {_FORM}, or a list of those. @REVISION may be left out."
            raise BadFile(address, "", f"does not name one file of a data set. {fix}")
        revision = unquote(match["revision"] or DEFAULT_BRANCH)
        return cls(address, match["repository"], revision, match["path"])

    def place(self, commit: str) -> Path:
        """Where the file of `commit` is kept. It is there only once it is whole."""
        return home() / "datasets" / self.repository / commit / self.path

    def download(self, commit: str | None) -> str:
        """Fetch the file at `commit`, or else at its revision, and return the commit."""
        with self._client(commit or self.revision) as hub:
            commit = self._checked_commit(hub, commit)
            if not (target := self.place(commit)).is_file():
                target.parent.mkdir(parents=True, exist_ok=True)
                with TemporaryDirectory(prefix=".", dir=target.parent) as folder:
                    hub.hf_hub_download(
                        self.repository,
                        self.path,
                        repo_type="dataset",
                        revision=commit,
                        local_dir=folder,
                    )
                    move_into_place(Path(folder, self.path), target)
        return commit

    def _checked_commit(self, hub: "HfApi", wanted: str | None) -> str:
        """The commit that the hub would serve the file from, if that file can be used."""
        from huggingface_hub import hf_hub_url

        revision = wanted or self.revision
        url = hf_hub_url(
            self.repository,
            self.path,
            repo_type="dataset",
            revision=revision,
            endpoint=hub.endpoint,
        )
        file = hub.get_hf_file_metadata(url=url, timeout=TIMEOUT_SECONDS)
        commit = file.commit_hash or ""
        if not COMMIT.fullmatch(commit) or wanted not in (None, commit):
            fault = f"{host_of(hub)} does not serve it from the commit of '{revision}'."
            raise BadFile(self.address, "", f"{fault} Name another mirror in HF_ENDPOINT.")
        if (file.size or 0) > SIZE_LIMIT:
            fault = f"is over the limit of {SIZE_LIMIT / 1e6:g} MB a file."
            raise BadFile(self.address, "", f"{fault} Download it yourself, and split it.")
        return commit

    @contextmanager
    def _client(self, revision: str) -> Iterator["HfApi"]:
        """The hub's client. Its errors are never quoted, since they may hold a token."""
        hub = hub_client()
        try:
            yield hub
        except BadFile:
            raise
        except Exception as error:  # Its transports' errors share no narrower base.
            raise BadFile(self.address, "", self._explain(error, hub, revision)) from None

    def _explain(self, error: Exception, hub: "HfApi", revision: str) -> str:
        from huggingface_hub import errors

        host = host_of(hub)
        status = error.response.status_code if isinstance(error, errors.HfHubHTTPError) else None
        if isinstance(error, errors.GatedRepoError) or status == 403:
            return (
                f"the data set is gated. Accept its terms on its page at {host}, and set HF_TOKEN "
                "to a token of that account."
            )
        if isinstance(error, errors.RepositoryNotFoundError) or status == 401:
            return (
                f"{host} shows no data set '{self.repository}'. Check the name. If it is private, "
                "set HF_TOKEN to a token that may read it."
            )
        if status == 404:
            return self._explain_missing(hub, revision)
        if isinstance(error, errors.OfflineModeIsEnabled):
            return "is not downloaded yet, and HF_HUB_OFFLINE is set. Run once without it."
        reason = f"status {status}" if status else type(error).__name__
        return (
            f"cannot be downloaded from {host} ({reason}). Check the network and the free disk "
            "space, or name a copy on this computer."
        )

    def _explain_missing(self, hub: "HfApi", revision: str) -> str:
        advice = "Check the name, the path and the revision: a branch, a tag or a whole commit."
        with suppress(Exception):  # The list of files serves only for a hint.
            info = hub.dataset_info(self.repository, revision=revision, timeout=TIMEOUT_SECONDS)
            advice = suggest(self.path, (each.rfilename for each in info.siblings or []))
        if revision != self.revision:
            advice += (
                f" This workspace keeps that commit for '{self.revision}'; name another with @."
            )
        return f"{host_of(hub)} has no such file at revision '{revision}'. {advice}"
