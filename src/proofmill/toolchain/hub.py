"""Downloads models from Hugging Face into the per-user folder."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Self

from filelock import FileLock

from proofmill.errors import UserError, suggest
from proofmill.files import digest
from proofmill.progress import Reporter
from proofmill.toolchain.checkpoints import needed_files
from proofmill.toolchain.home import home

if TYPE_CHECKING:
    from huggingface_hub import HfApi

_NAME = re.compile(r"(\w[\w.-]*/\w[\w.-]*)(?:/((?:\w[\w.+-]*/)*\w[\w.+-]*\.gguf))?", re.ASCII)
_COMMIT = re.compile(r"[0-9a-f]{40}")
_TIMEOUT_SECONDS = 30


@dataclass(frozen=True)
class HubModel:
    """`owner/repo`, or `owner/repo/file.gguf`, at a branch, tag or commit."""

    name: str
    repository: str
    file: str | None
    revision: str

    @classmethod
    def parse(cls, name: str, revision: str | None) -> Self | None:
        match = _NAME.fullmatch(name)
        return cls(name, match[1], match[2], revision or "main") if match else None

    def newest_commit(self) -> str:
        """The commit that the revision names now or, offline, when it was last downloaded."""
        if _COMMIT.fullmatch(self.revision):
            return self.revision
        try:
            with self._hub() as hub:
                info = hub.model_info(
                    self.repository, revision=self.revision, timeout=_TIMEOUT_SECONDS
                )
        except UserError:
            markers = list(self._folder.glob(f"*/{self._marker}"))
            if not markers:
                raise
            return max(markers, key=lambda marker: marker.stat().st_mtime).parent.name
        if not info.sha or not _COMMIT.fullmatch(info.sha):
            raise UserError(f"Hugging Face names no commit for '{self.name}'. Set `revision`.")
        return info.sha

    def download(self, commit: str, reporter: Reporter) -> Path:
        """The model's folder or GGUF file. A download that was cut short goes on."""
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
        return f".complete-{digest([self.file, self.revision])[:16]}"

    def _fetch(self, commit: str, folder: Path, reporter: Reporter) -> None:
        with self._hub() as hub:
            from huggingface_hub import hf_hub_url

            info = hub.model_info(self.repository, revision=commit, timeout=_TIMEOUT_SECONDS)
            names = self._chosen([sibling.rfilename for sibling in info.siblings or []])
            urls = [
                hf_hub_url(self.repository, name, revision=commit, endpoint=hub.endpoint)
                for name in names
            ]
            megabytes = sum(hub.get_hf_file_metadata(url=url).size or 0 for url in urls) / 1e6
            reporter.note(f"Downloading {self.name} ({megabytes:,.0f} MB, once) to {self._folder}")
            for name in names:
                hub.hf_hub_download(self.repository, name, revision=commit, local_dir=folder)

    def _chosen(self, names: list[str]) -> list[str]:
        if self.file is None:
            return needed_files(names, self.name)
        if self.file not in names:
            hint = suggest(self.file, (name for name in names if name.endswith(".gguf")))
            raise UserError(f"'{self.repository}' has no file '{self.file}'. {hint}")
        return [self.file]

    @contextmanager
    def _hub(self) -> Iterator["HfApi"]:
        # The library reads these as it is imported.
        os.environ["HF_HUB_DISABLE_TELEMETRY"] = os.environ["HF_HUB_DISABLE_PROGRESS_BARS"] = "1"
        os.environ.setdefault("HF_HUB_VERBOSITY", "error")
        from huggingface_hub import HfApi
        from huggingface_hub.errors import HfHubHTTPError

        try:
            yield HfApi(endpoint=os.environ.get("HF_ENDPOINT"))
        except UserError:
            raise
        except Exception as error:  # Its transports' errors share no narrower base.
            if isinstance(error, HfHubHTTPError) and error.response.status_code in (401, 403, 404):
                raise UserError(
                    f"'{self.name}' is not a path here, and Hugging Face offers no such model at "
                    f"revision '{self.revision}'. Check the name; for a gated model, set HF_TOKEN."
                ) from error
            reason = str(error).strip().partition("\n")[0] or type(error).__name__
            raise UserError(
                f"Cannot get '{self.name}' from Hugging Face ({reason}). Check the network and "
                "the free disk space, or set `local` to a folder or a GGUF file."
            ) from error
