"""Reads how a Lake project wants its files to be checked. Proofmill never builds a project.

A file below a `lakefile.toml` or `lakefile.lean` belongs to that Lake project, and is checked with
the project's search path, module name and `leanOptions`. Native plugins and `moreLeanArgs` are not
passed on. The version that the project pins must be the one that is installed. A `lakefile.lean` is
code, and is run too.

Proofmill neither builds nor fetches, and writes nothing into the project. Lake itself may write
into `.lake` when it is asked whether a build is stale.
"""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from proofmill.errors import UserError
from proofmill.files import digest
from proofmill.reading.sources import SourceFile
from proofmill.reading.text import read_source
from proofmill.studies.lean.extract.programs import UnfinishedError
from proofmill.toolchain.processes import run

SAMPLES = Path(__file__).parents[1] / "samples"

_LAKEFILES = ("lakefile.lean", "lakefile.toml")
_MANIFEST = "lake-manifest.json"
_PIN = "lean-toolchain"
_OUT_OF_DATE = 3
_PART = re.compile(r"«[^«»\n]+»|[\w'!?]+")
# This finds the word in comments too, which at worst extracts a file once too often.
_IMPORT = re.compile(rf"\bimport\s+(?:all\s+)?((?:(?:{_PART.pattern})\.?)++)")


@dataclass(frozen=True)
class Setup:
    """What one file is checked with."""

    module: str
    options: Mapping[str, object] = field(default_factory=dict)
    variables: Mapping[str, str] = field(default_factory=dict)
    own_libraries: Sequence[Path] = ()
    """Where the project's own modules are built, as against those of its packages."""


@dataclass(frozen=True)
class LakeProject:
    """A folder with a lakefile, which the user has built."""

    root: Path

    def state(self, file: SourceFile) -> dict[str, str]:
        """Digests of the configuration and of the file's built imports. It runs nothing."""
        try:
            imports = _IMPORT.findall(read_source(file)[0])
        except UserError:
            imports = []  # Extraction reports it.
        # Lake's trace of a module covers everything that the module imports in turn.
        traces = {name: list(self._traces(name)) for name in imports}
        return {"lake project": self._configuration, "built imports": digest(traces)}

    def check_fetched(self) -> None:
        """Refuse a project in which any Lake command would download packages and write files."""
        needed = [self.root / _MANIFEST, *self._packages]
        if (self.root / "lakefile.lean").exists():
            needed.append(self.root / ".lake")
        if not all(path.exists() for path in needed):
            raise UnfinishedError(f"its project is not built. Run `lake build` in {self.root}.")

    def setup(self, path: Path, lake: Path, env: Mapping[str, str], timeout: float) -> Setup:
        """Ask Lake how the file at `path` is to be checked."""

        def ask(*arguments: str | Path) -> str:
            result = run([lake, *arguments], env, self.root, timeout)
            if result.status == _OUT_OF_DATE:
                raise UnfinishedError(
                    f"its imports are not built, or out of date. Run `lake build` in {self.root}."
                )
            if result.status != 0:
                raise UnfinishedError(
                    f"Lake cannot set it up. Mend this, and run `lake build` in {self.root}:\n"
                    f"{result.complaint}"
                )
            return result.out

        answer = _json_object(ask("setup-file", path, "--no-build").strip().rpartition("\n")[2])
        lines = (line.partition("=") for line in ask("env").splitlines())
        return Setup(
            module=answer.get("name")
            or ".".join(path.relative_to(self.root).with_suffix("").parts),
            options=answer.get("setupOptions", answer).get("options", {}),
            variables={name: value for name, _, value in lines if name and value},
            own_libraries=_libraries_of(self.root),
        )

    @cached_property
    def _configuration(self) -> str:
        return digest([_text(self.root / name) for name in (*_LAKEFILES, _MANIFEST, _PIN)])

    @cached_property
    def _packages(self) -> list[Path]:
        manifest = _json_object(_text(self.root / _MANIFEST))
        clones = self.root / str(manifest.get("packagesDir") or ".lake/packages")
        listed = manifest.get("packages")
        return [
            self.root / str(package["dir"])
            if "dir" in package
            else clones
            / re.sub("[«»]", "", str(package["name"]))
            / str(package.get("subDir") or "")
            for package in (listed if isinstance(listed, list) else [])
            if isinstance(package, dict) and "name" in package
        ]

    @cached_property
    def _libraries(self) -> list[Path]:
        return [each for package in (self.root, *self._packages) for each in _libraries_of(package)]

    def _traces(self, module: str) -> Iterator[object]:
        name = "/".join(part.strip("«»") for part in _PART.findall(module))
        for library in self._libraries:
            if text := _text(library / f"{name}.trace"):
                yield _json_object(text).get("depHash", text)


def project_of(path: Path) -> LakeProject | None:
    """The nearest project above a file. A downloaded package belongs to the one that uses it."""
    if path.parent == SAMPLES:
        return None  # Proofmill may well be installed inside someone's project.
    for folder in path.parents:
        if ".lake" not in folder.parts and any(_text(folder / name) for name in _LAKEFILES):
            return LakeProject(folder)
    return None


def pinned(folder: Path) -> str | None:
    """The toolchain that the nearest `lean-toolchain` names."""
    pins = (_text(each / _PIN).strip() for each in (folder, *folder.parents))
    return next(filter(None, pins), None)


def _libraries_of(package: Path) -> list[Path]:
    folders = (
        each for pattern in (".lake/*/lib", "*/lib") for each in sorted(package.glob(pattern))
    )
    return [library for folder in folders for library in (folder / "lean", folder)]


def _text(path: Path) -> str:
    """The text of a file, or an empty one if it cannot be read."""
    try:
        return path.read_text("utf-8-sig", errors="replace")
    except OSError:
        return ""


def _json_object(text: str) -> dict[str, Any]:
    """The JSON object in `text`, or an empty one if it holds anything else."""
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}
