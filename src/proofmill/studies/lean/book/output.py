"""Writes a book's files. Each ends in a checksum, so that only an untouched one is replaced."""

from collections.abc import Mapping
from pathlib import Path

from proofmill.errors import UserError
from proofmill.files import digest, write_atomically
from proofmill.workspace import Workspace

_COMMENTS = {".html": "<!-- {} -->", ".md": "<!-- {} -->", ".tex": "% {}", ".sty": "% {}"}


def write_files(workspace: Workspace, files: Mapping[Path, str]) -> None:
    """Write all of them, or none if one would replace the user's own work."""
    for path in files:
        workspace.check_output(path)
        if path.exists() and not _is_untouched(path):
            raise UserError(
                f"{path} was edited, or is not from `proofmill book`, so nothing was written. "
                "Move it away, or name another folder with --output."
            )
    for path, text in files.items():
        body = text.rstrip("\n") + "\n\n"
        write_atomically(path, f"{body}{_signature(path, body)}\n")


def _is_untouched(path: Path) -> bool:
    if not path.is_file():
        return False
    body, _, last = path.read_text("utf-8", errors="replace").rstrip().rpartition("\n")
    return last == _signature(path, body)


def _signature(path: Path, body: str) -> str:
    # Git and editors change line ends, which is no edit.
    checksum = digest(body.split())[:16]
    return _COMMENTS.get(path.suffix, "# {}").format(f"Written by proofmill book: {checksum}")
