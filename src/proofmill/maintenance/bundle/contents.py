"""Finds the user's files that a bundle needs, and gives each its place in it.

A file in the workspace keeps its place. Files elsewhere, and those from `hf://`, go under
`outside/`, and the bundle's config names them there. A column that holds a file's name then holds
the new one. Lean's `limit` and `audit` choose by file name, so with those the sources must be in
the workspace.

A local model's weights are never included. One from Hugging Face needs none, since its revision is
recorded, and neither does a model that was tuned from one. A model that is a folder or a GGUF file
is known by its digest, so the reader must put those files in place.

Of a Lake project, the Lean files and Lake's own files are included, and nothing from `.lake`. The
reader must run `lake build` there.
"""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from proofmill.engine.graph import Graph, Stage
from proofmill.errors import UserError
from proofmill.extend.stage import models_of
from proofmill.toolchain.checkpoints import files_of
from proofmill.toolchain.home import home
from proofmill.toolchain.hub_datasets import SCHEME

Kind = Literal["own", "source", "weights"]

_OUTSIDE = Path("outside")
_LAKEFILES = ("lakefile.lean", "lakefile.toml")
_LAKES_OTHER_FILES = ("lake-manifest.json", "lean-toolchain")


@dataclass(frozen=True)
class File:
    path: Path
    kind: Kind
    address: str | None = None
    """Where a source came from, if from Hugging Face."""


class Contents:
    """The files of one workspace that its experiments read."""

    def __init__(self, root: Path, graph: Graph) -> None:
        self._root = root
        self._graph = graph
        self.lake_projects: dict[Path, set[str | None]] = {}
        """The folder of each, with the experiments that read from it."""
        found = [*self._own_files(), *self._weights()]
        found += (file for stage in graph.stages for file in self._inputs(stage))
        found += (File(path, "source") for each in self.lake_projects for path in _lake_files(each))
        self._downloads = {file.address: file.path for file in found if file.address}
        elsewhere = [f.path for f in found if not (f.address or f.path.is_relative_to(root))]
        # Two folders above the files are kept, since their names may give an exam's year.
        folders = [path.parent.parent.parent for path in elsewhere]
        self._base = Path(os.path.commonpath(folders)) if folders else None
        self.files: dict[str, File] = {}
        """By place in the bundle."""
        for file in found:
            place = self.place_of(file.address or str(file.path))
            assert place, "the base lies above every file"
            if self.files.setdefault(place, file).path != file.path:
                raise UserError(f"{place} is in the way of {file.path}. Rename its folder.")

    @property
    def moved(self) -> list[str]:
        """The places of the files that were not in the workspace."""
        return [place for place, file in self.files.items() if file.path != self._root / place]

    def place_of(self, pattern: str) -> str | None:
        """Return what a path, glob or address becomes in the bundle, or None if it has no place."""
        if pattern.startswith(SCHEME):
            path = self._downloads.get(pattern)
            return (_OUTSIDE / path.relative_to(home())).as_posix() if path else None
        path = self._absolute(pattern)
        if path.is_relative_to(self._root):
            return path.relative_to(self._root).as_posix()
        if self._base and path.is_relative_to(self._base):
            return (_OUTSIDE / path.relative_to(self._base)).as_posix()
        return None

    def _absolute(self, pattern: str) -> Path:
        """Read a path as `find_sources` does."""
        path = self._root / pattern
        if not path.exists():
            path = self._root / os.path.expanduser(pattern.replace("\\", "/"))  # noqa: PTH111
        return path.resolve() if ".." in path.parts else path

    def _own_files(self) -> Iterator[File]:
        methods = self._graph.config.methods.values()
        names = [each.prompt for each in methods if each.prompt]
        names += (each.file for each in self._graph.selects if each.own)
        paths = [
            *map(self._absolute, names),
            *sorted(self._root.glob("prompts/[!.]*.[tT][xX][tT]")),
        ]
        return (File(path, "own") for path in paths if path.is_file())

    def _weights(self) -> Iterator[File]:
        asked = {name for stage in self._graph.stages for name in models_of(stage)}
        for name in sorted(asked):
            local = self._graph.config.models[name].local
            if local and (path := self._absolute(local)).exists():
                yield from (File(each, "weights") for each in files_of(path))

    def _inputs(self, stage: Stage) -> Iterator[File]:
        model = self._graph.config.models.get(stage.id.model or "")
        is_imported = not (stage.id.experiment or model)  # Such as people's labels.
        kind: Kind = "own" if is_imported or (model and model.replies) else "source"
        for file in stage.files:
            if file.name.startswith(SCHEME):
                yield File(file.path, kind, file.name)
            elif self._root / file.name == file.path:  # A built-in file has another name.
                yield File(file.path, kind)
                if "lake project" in stage.tools:
                    self._note_project(file.path, stage.id.experiment)

    def _note_project(self, path: Path, experiment: str | None) -> None:
        folders = (each for each in path.parents if ".lake" not in each.parts)
        project = next(each for each in folders if any((each / n).exists() for n in _LAKEFILES))
        if ".lake" in path.parts or self._root.is_relative_to(project) != (self._root == project):
            raise UserError(
                f"{path} cannot be bundled with its Lake project, {project}. Keep the workspace "
                "at the top of the project or outside it, and name no source in .lake."
            )
        self.lake_projects.setdefault(project, set()).add(experiment)


def _lake_files(project: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(project):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for name in sorted(names):
            if name.endswith(".lean") or name in (*_LAKEFILES, *_LAKES_OTHER_FILES):
                yield Path(parent, name)
