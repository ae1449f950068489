"""Fingerprints: a digest for each named thing that decides a stage's result.

The ingredients are the content of its input tables and files, its prompts, its part of the config,
its models' identities, parameters and prices, the versions of its tools, and its code. A stage's
reason for running is the difference between two lists of ingredients.

Plumbing such as `warehouse/` and `config/` is left out, since it decides no result. Of `llm/`, a
stage that asks no model counts only the rendering of prompts and the splitting of reasoning.
"""

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import duckdb

from proofmill.engine.fingerprints.bindings import Bindings
from proofmill.engine.fingerprints.code import CodeIndex, has_source
from proofmill.errors import UserError
from proofmill.extend.stage import AskStage, ComputeStage
from proofmill.files import digest, file_digest
from proofmill.llm.identity import ResolvedModel
from proofmill.reading.sources import SourceFile
from proofmill.training.tuning import TrainStage
from proofmill.warehouse.schema import Table
from proofmill.warehouse.sql.selects import Select

Ingredients = dict[str, str]
Inputs = dict[Table, list[str]]

_MAX_CHANGES_NAMED = 3
# The plumbing that every stage's result passes through.
_ALWAYS = (
    "proofmill.llm.prompts",
    "proofmill.llm.responses.reasoning",
    "proofmill.warehouse.frames",
    "proofmill.warehouse.pieces",
)


class _Code(NamedTuple):
    modules: list[str]
    ingredients: Ingredients


class Fingerprinter:
    """Gives a step's ingredients, reading each file and module once."""

    def __init__(self) -> None:
        self._code = CodeIndex()
        self._code_of = cache(self._read_code)  # The cells of a sweep have the same code.
        self._files: dict[Path, str] = {}
        self._declared: dict[AskStage | ComputeStage, Ingredients] = {}
        self._modules: dict[AskStage | ComputeStage, list[str]] = {}

    def declare(self, stage: AskStage | ComputeStage) -> Ingredients:
        """What is known before the run. Call it early, before the loaded code can be edited."""
        if stage not in self._declared:
            try:
                bound = Bindings(stage.function)
            except TypeError as error:
                raise UserError(
                    f"{stage.id}: its function is bound to a value that cannot be checked for "
                    f"changes ({error}). Create that value inside the function."
                ) from None
            if not (roots := sorted(filter(has_source, bound.modules))):
                raise UserError(
                    f"{stage.id}: its code has no source file, so edits cannot be detected. "
                    "Define its function in a module."
                )
            roots += ["proofmill.llm.asking"] if isinstance(stage, AskStage) else []
            code = self._code_of(*roots)
            self._modules[stage] = code.modules
            repeats = stage.repeats if isinstance(stage, AskStage) else None
            self._declared[stage] = (
                _digests(
                    encoding={file.name: file.encoding for file in stage.files if file.encoding},
                    prompt={**stage.prompts, **bound.prompts},
                    setting=bound.settings | ({"repeats": [repeats]} if repeats else {}),
                    table={table.name: _shape(table) for table in stage.outputs},
                    tool=stage.tools,
                    code={"entry": [bound.entry, stage.piecewise]},
                )
                | code.ingredients
            )
        return self._declared[stage]

    def of_stage(
        self, stage: AskStage | ComputeStage, inputs: Inputs, models: Sequence[ResolvedModel]
    ) -> Ingredients:
        self._code.save()  # Not in `declare`, which `doctor` calls too, and which writes nothing.
        return _digests(
            input=watched(stage, inputs),
            file={file.name: self._file(file) for file in stage.files},
            model={model.name: model.fingerprint() for model in models},
        ) | self.declare(stage)

    def of_training(self, stage: TrainStage, inputs: Inputs, base: object) -> Ingredients:
        """Code is left out: an upgrade must not cost hours of training and every reply again."""
        return _digests(
            input={table.name: contents for table, contents in inputs.items()},
            setting=stage.recipe,
            model={"base": base},
        )

    def of_select(self, select: Select, inputs: Inputs) -> Ingredients:
        code = self._code.digests(type(select).__module__)
        self._code.save()
        return _digests(
            input={table.name: contents for table, contents in inputs.items()},
            query={select.file: [select.sql, select.macros]},
            tool={"duckdb": duckdb.__version__},
            code=code,
        )

    def check_unchanged(self, stage: AskStage | ComputeStage) -> None:
        """Files and code are hashed before the stage reads them, so an edit between goes unseen."""
        if edited := self._code.edited(self._modules[stage]):
            raise UserError(
                f"The module {edited[0]} was edited during the run, or since this process loaded "
                "it. Run again, in a new process."
            )
        for file in stage.files:
            if not file.path.exists() or file_digest(file.path) != self._files[file.path]:
                raise UserError(f"{file.name}: it changed while it was being read. Run again.")

    def _read_code(self, *roots: str) -> _Code:
        code = self._code.digests(*roots) | {name: self._code.digest(name) for name in _ALWAYS}
        return _Code(list(code), _digests(code=code))

    def _file(self, file: SourceFile) -> str:
        if file.path not in self._files:
            try:
                self._files[file.path] = file_digest(file.path)
            except OSError as error:
                raise UserError(f"{file.name}: it cannot be read ({error.strerror}).") from None
        return self._files[file.path]


def watched(stage: AskStage | ComputeStage, inputs: Inputs) -> dict[str, list[str]]:
    """The files of the inputs that decide the stage's result, by table."""
    looked_up = stage.looks_up if isinstance(stage, ComputeStage) else ()
    return {table.name: names for table, names in inputs.items() if table not in looked_up}


def shared_by_pieces(ingredients: Ingredients) -> str:
    """A digest of all but what each piece has its own of: its inputs and its repeat."""
    own = ("input ", "setting repeats")
    return digest({name: each for name, each in ingredients.items() if not name.startswith(own)})


def _shape(table: Table) -> object:
    columns = [(column.name, column.type) for column in table.columns]
    return [columns, table.key, table.split_by, table.piece_size]


def _digests(**groups: Mapping[str, object]) -> Ingredients:
    return {
        f"{kind} {name}": digest(value)[:16]
        for kind, group in groups.items()
        for name, value in group.items()
    }


def what_changed(before: Ingredients, after: Ingredients, labels: Mapping[str, str]) -> str:
    """Such as "prompt jsonfol changed". `labels` has other words for some ingredients' names."""
    verbs = {
        name: "changed" if name in before else "added"
        for name in after
        if before.get(name) != after[name]
    } | {name: "removed" for name in before if name not in after}
    changes = [*dict.fromkeys(f"{labels.get(name, name)} {verb}" for name, verb in verbs.items())]
    more = len(changes) - _MAX_CHANGES_NAMED
    return ", ".join(changes[:_MAX_CHANGES_NAMED]) + (f" and {more} more" if more > 0 else "")
