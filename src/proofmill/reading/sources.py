"""Finds the files that a `source` names.

A source is a file, a folder, a glob or a list of them, relative to the workspace. A method's
`examples` and a model's `replies` are found and read in the same way.

`hf://datasets/OWNER/NAME@REVISION/PATH` names one file on Hugging Face. The revision is a commit of
40 digits, a tag, or a branch such as `refs/convert/parquet`. Left out, it is `main`. A tag or a
branch is pinned to the commit of its first use, for every file of that data set. The commit is kept
in `cache/local-models.json`, which `cache export` includes. To move to a newer commit, or to let
others repeat your run, write the commit in the address.

The first command that needs the file downloads it to the per-user folder, and later ones need no
network. `doctor` and `run --offline` download nothing. For a gated or private data set, set
`HF_TOKEN`, which is never stored. `HF_ENDPOINT` names a mirror.
"""

import glob
import os
from collections.abc import Collection, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from pathlib import Path

from proofmill.errors import BadFile, UserError, likely_meant

SIZE_LIMIT = 512_000_000
"""Bytes in one file."""
ENCODING_KEY = "the experiment's `encoding`"

_LITTER = (".", "~$", "__MACOSX")


@dataclass(frozen=True)
class SourceFile:
    """One input file of the user's, with how to read it and how to name it in messages."""

    path: Path
    """The absolute path."""
    name: str
    """The path as messages show it: relative to the workspace, if the file lies inside."""
    _: KW_ONLY
    encoding: str | None = None
    """How it is read if it is not UTF-8. With None, the encoding is guessed."""
    encoding_option: str = ""
    """The key or flag that sets `encoding`, for messages."""


def find_sources(
    patterns: Sequence[str], root: Path, suffixes: Collection[str], encoding: str | None = None
) -> list[SourceFile]:
    """The files that `patterns` name, sorted. `suffixes` choose among the files of a folder."""
    root = _absolute(root)
    found: dict[Path, SourceFile] = {}
    for pattern in patterns:
        try:
            for path in sorted(_matches(pattern, root, suffixes)):
                name = _display_name(path, root)
                check_size(path, name)
                file = SourceFile(path, name, encoding=encoding, encoding_option=ENCODING_KEY)
                found.setdefault(path.resolve(), file)
        except OSError as error:
            raise UserError(f"Source '{pattern}' cannot be read: {error}") from error
    return sorted(found.values(), key=lambda file: file.name)


def check_size(path: Path, name: str, limit: int = SIZE_LIMIT) -> None:
    """Refuse a file of more than `limit` bytes."""
    if path.stat().st_size > limit:
        raise BadFile(name, "", f"is over the limit of {limit / 1e6:g} MB a file. Split it.")


def _matches(pattern: str, root: Path, suffixes: Collection[str]) -> list[Path]:
    """The files that one file name, folder name or glob stands for."""
    if not pattern.strip() or "\0" in pattern:
        raise UserError("A source is empty or not a path. Name a file, a folder or a glob.")
    spelling = os.path.expanduser(pattern.replace("\\", "/"))  # noqa: PTH111 (never raises)
    # A name that exists is meant literally, even if it holds `[` or a backslash.
    literal = [path for path in (root / pattern, root / spelling) if path.exists()][:1]
    endings = tuple(suffix.lower() for suffix in suffixes)
    files: list[Path] = []
    for path in map(_absolute, literal or _glob(spelling, root)):
        if path.is_dir():
            files += [file for file in _walk(path) if file.name.lower().endswith(endings)]
        elif path.is_file():
            files.append(path)
    if files:
        return files
    if literal:
        raise UserError(f"Source '{pattern}' holds no file ending in {', '.join(sorted(endings))}.")
    raise UserError(f"Source '{pattern}' matches no file. {_suggest_path(root / spelling, root)}")


def _glob(pattern: str, root: Path) -> list[Path]:
    """The matches of a glob. Leading folders that exist are taken literally, `[` included."""
    parts = Path(pattern).parts
    while len(parts) > 1 and (root / parts[0]).is_dir():
        root, parts = root / parts[0], parts[1:]
    rest = Path(*parts)
    # `*.csv` is meant to match `A.CSV` too.
    if rest.suffix[1:].isalnum():
        rest = rest.with_suffix("." + "".join(f"[{c.lower()}{c.upper()}]" for c in rest.suffix[1:]))
    names = glob.glob(str(rest), root_dir=root, recursive=True)  # noqa: PTH207 (skips hidden files)
    return [
        root / name
        for name in names
        if not any(part.startswith(_LITTER[1:]) for part in Path(name).parts)
    ]


def _walk(folder: Path) -> Iterator[Path]:
    """Every file below `folder`, apart from litter. Links are followed, but never in a loop."""

    def fail(error: OSError) -> None:
        raise error

    seen: set[Path] = set()
    for parent, folders, names in os.walk(folder, onerror=fail, followlinks=True):
        real = Path(parent).resolve()
        if real in seen:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith(_LITTER))
        yield from (Path(parent, name) for name in names if not name.startswith(_LITTER))


def _suggest_path(missing: Path, root: Path) -> str:
    """A sentence that offers the nearest name for the first part of a path that is missing."""
    while not missing.parent.is_dir():
        missing = missing.parent
    if meant := likely_meant(missing.name, sorted(path.name for path in missing.parent.iterdir())):
        return f"Did you mean '{_display_name(missing.parent / meant, root)}'?"
    return f"Paths are relative to {root}."


def _absolute(path: Path) -> Path:
    """An absolute path without `..`. Links keep their names unless `..` must be resolved."""
    return path.resolve() if ".." in path.parts else path.absolute()


def _display_name(path: Path, root: Path) -> str:
    name = (path.relative_to(root) if path.is_relative_to(root) else path).as_posix()
    return os.fsencode(name).decode(errors="backslashreplace")
