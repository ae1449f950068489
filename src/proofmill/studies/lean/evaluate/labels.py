"""People's labels, in `warehouse/labels/`.

Invariant: each import is one file, which appears whole and is never changed or removed. File
names give the order, and a later label of the same text by the same person wins.
"""

import uuid
from collections.abc import Iterable, Mapping
from datetime import datetime
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from proofmill.errors import UserError
from proofmill.extend.job import Job, Tables
from proofmill.files import write_atomically
from proofmill.reading.values import folded
from proofmill.studies.lean.evaluate.tables import HUMAN_LABELS, JUDGE, LABELS_FOLDER, MECHANICAL
from proofmill.warehouse.manifest import now

Labels = dict[str, list[str]]
"""By label id: a step's categories, or a key point's one mark."""


class _Import(BaseModel):
    """The contents of one import's file."""

    format: Literal[1]
    labeller: str
    sheet: str
    imported_at: datetime
    labels: Labels


class Labeller:
    """One person's labels in one warehouse."""

    def __init__(self, warehouse: Path, name: str) -> None:
        self.name = folded(name)
        if self.name in (JUDGE, MECHANICAL):
            raise UserError(f"--labeller: '{self.name}' is not a person. Choose another name.")
        if not self.name or not self.name.isprintable():
            raise UserError("--labeller: give a name in printable characters.")
        self._folder = warehouse / LABELS_FOLDER

    def labels(self) -> Labels:
        found: Labels = {}
        for each in _read(self._files()):
            if each.labeller == self.name:
                found |= each.labels
        return found

    def add(self, labels: Mapping[str, list[str]], sheet: Path) -> int:
        """Store those that are new or changed, and say how many they were."""
        stored = self.labels()
        new = {key: label for key, label in labels.items() if stored.get(key) != label}
        if new:
            name = sheet.name.encode(errors="replace").decode()
            added = _Import(format=1, labeller=self.name, sheet=name, imported_at=now(), labels=new)
            numbers = (path.name.partition("-")[0] for path in self._files())
            number = max((int(each) for each in numbers if each.isdecimal()), default=0) + 1
            # The random part keeps two imports at one moment from replacing each other.
            path = self._folder / f"{number:06d}-{uuid.uuid4().hex[:8]}.json"
            write_atomically(path, added.model_dump_json())
        return len(new)

    def _files(self) -> list[Path]:
        return sorted(self._folder.glob("[0-9]*.json"))


def publish(job: Job) -> Tables:
    """The stage that turns the stored imports into a table."""
    rows = {}
    for each in _read(file.path for file in job.files):
        origin = each.model_dump(include={"labeller", "sheet", "imported_at"})
        for label_id, labels in each.labels.items():
            rows[each.labeller, label_id] = {**origin, "label_id": label_id, "labels": labels}
    return {HUMAN_LABELS: list(rows.values())}


def _read(paths: Iterable[Path]) -> Iterable[_Import]:
    for path in paths:
        try:
            yield _Import.model_validate_json(path.read_bytes())
        except ValidationError as error:
            newer = any(each["loc"] == ("format",) for each in error.errors())
            raise UserError(
                f"{path}: these labels are in a format that this Proofmill does not know. Upgrade."
                if newer
                else f"{path}: is damaged. Restore it, or move it away and import its sheet again."
            ) from None
