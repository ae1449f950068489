"""Fingerprints: a digest for each named thing that decides a stage's result."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import duckdb

from proofmill.engine.fingerprints.code import CodeIndex
from proofmill.errors import UserError
from proofmill.extend.stage import Stage
from proofmill.files import digest, file_digest
from proofmill.llm.identity import ResolvedModel
from proofmill.reading.sources import SourceFile
from proofmill.warehouse.schema import Table
from proofmill.warehouse.sql.selects import Select

Ingredients = dict[str, str]
Inputs = dict[Table, list[str]]

_MAX_CHANGES_NAMED = 3


class Fingerprinter:
    def __init__(self) -> None:
        self._code = CodeIndex()
        self._files: dict[Path, str] = {}

    def of_stage(
        self, stage: Stage, inputs: Inputs, models: Sequence[ResolvedModel]
    ) -> Ingredients:
        code = {"entry": stage.function, **self._code.digests(stage.function.partition(":")[0])}
        if stage.split_by:
            code |= {
                "split": stage.split_by,
                **self._code.digests("proofmill.engine.workers.shards"),
            }
        return _digests(
            input={table.name: contents for table, contents in inputs.items()},
            file={file.name: self._file(file) for file in stage.files},
            encoding={file.name: file.encoding for file in stage.files if file.encoding},
            prompt=stage.prompts,
            setting=stage.settings,
            model={model.name: model.fingerprint() for model in models},
            tool=stage.tools,
            code=code,
        )

    def of_training(self, stage: Stage, inputs: Inputs, base: object) -> Ingredients:
        """Code is left out: an upgrade must not cost hours of training and every reply again."""
        return _digests(
            input={table.name: contents for table, contents in inputs.items()},
            setting=stage.settings,
            model={"base": base},
        )

    def of_select(self, select: Select, inputs: Inputs) -> Ingredients:
        return _digests(
            input={table.name: contents for table, contents in inputs.items()},
            query={select.file: [select.sql, select.macros]},
            tool={"duckdb": duckdb.__version__},
            code=self._code.digests(type(select).__module__),
        )

    def check_unchanged(self, stage: Stage) -> None:
        """Files and code are hashed before the stage reads them, so an edit between goes unseen."""
        if not stage.trains:
            modules = self._code.digests(stage.function.partition(":")[0])
            if edited := self._code.edited(modules):
                raise UserError(f"The module {edited[0]} was edited during the run. Run again.")
        for file in stage.files:
            if not file.path.exists() or file_digest(file.path) != self._files[file.path]:
                raise UserError(f"{file.name}: it changed while it was being read. Run again.")

    def _file(self, file: SourceFile) -> str:
        if file.path not in self._files:
            try:
                self._files[file.path] = file_digest(file.path)
            except OSError as error:
                raise UserError(f"{file.name}: it cannot be read ({error.strerror}).") from None
        return self._files[file.path]


def _digests(**groups: Mapping[str, object]) -> Ingredients:
    return {
        f"{kind} {name}": digest(value)[:16]
        for kind, group in groups.items()
        for name, value in group.items()
    }


def what_changed(before: Ingredients, after: Ingredients) -> str:
    """Such as "prompt jsonfol changed"."""
    changes = [
        f"{name} {'changed' if name in before else 'added'}"
        for name in after
        if before.get(name) != after[name]
    ] + [f"{name} removed" for name in before if name not in after]
    more = len(changes) - _MAX_CHANGES_NAMED
    return ", ".join(changes[:_MAX_CHANGES_NAMED]) + (f" and {more} more" if more > 0 else "")
