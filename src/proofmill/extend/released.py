"""Adapts the first release's forms, which plugins may still use, to today's.

Two forms from the first release still work:

- `Stage(id, "module:function", outputs, inputs=, settings=, files=, models=)` is an `AskStage` if
  it has `models`, and otherwise a `ComputeStage`. Its `settings` are passed to the function as
  keywords.
- An added method may be a bare `async def name(text, ask)`. Its reply is read like that of the
  study's first method, unless its name begins with `jsonfol_` or `fol_`.
"""

import inspect
import pkgutil
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from pydantic import JsonValue

from proofmill.errors import UserError
from proofmill.extend.evaluation.dataset import Item
from proofmill.extend.evaluation.method import Method
from proofmill.extend.stage import AskStage, BaseStage, ComputeStage, Output
from proofmill.extend.study import Study
from proofmill.llm.reply import Ask, Reply
from proofmill.reading.sources import SourceFile
from proofmill.warehouse.manifest import StageId
from proofmill.warehouse.schema import Table


@dataclass(frozen=True, eq=False)
class Stage:
    """An `AskStage` if it has `models`, and otherwise a `ComputeStage`. Prefer those."""

    id: StageId
    function: str
    outputs: Sequence[Table]
    inputs: Sequence[Output] = ()
    settings: Mapping[str, JsonValue] = field(default_factory=dict)
    files: Sequence[SourceFile] = ()
    prompts: Mapping[str, str] = field(default_factory=dict)
    models: Sequence[str] = ()
    tools: Mapping[str, str] = field(default_factory=dict)
    trains: str | None = None
    prepare: str | None = None
    memory: int = 0
    split_by: str | None = None
    """It is ignored: the stage is computed whole, which gives the same rows."""

    __getitem__ = BaseStage.__getitem__


def adapted(study: Study[Any]) -> Study[Any]:
    """The same study, with typed stages, and with a function wherever it has a function's name."""
    shared, training = study.shared_stages, study.training_set
    return replace(
        study,
        stages=lambda blueprint: map(_typed, study.stages(blueprint)),
        shared_stages=shared and (lambda folder: map(_typed, shared(folder))),
        training_set=training and (lambda *arguments: _typed(training(*arguments))),
        report=_callable(study.report),
        checkup=_callable(study.checkup),
        downloads={name: _callable(each) for name, each in study.downloads.items()},
    )


def adapted_method(name: str, function: Any, methods: Sequence[str]) -> Method | None:
    """A method `async def name(text, ask)`, or None if `function` is not one.

    It is read like the study's first method, unless its name begins with `jsonfol_` or `fol_`.
    """
    try:
        inspect.signature(function).bind("text", "ask")
    except (TypeError, ValueError):
        return None
    if not inspect.iscoroutinefunction(function):
        return None
    prefix, has_prefix, _ = name.partition("_")
    translates = has_prefix and prefix in {"jsonfol", "fol"}.intersection(methods)
    return Method(partial(_on_text, function=function), prefix if translates else methods[0])


def _on_text(
    item: Item, ask: Ask, *, function: Callable[[str, Ask], Awaitable[Reply | str]]
) -> Awaitable[Reply | str]:
    return function(item.input, ask)


def _typed(stage: Any) -> Any:
    if not isinstance(stage, Stage):
        return stage
    if stage.trains:
        raise UserError(f"{stage.id}: only a [finetune] section can train a model.")
    try:
        function = partial(pkgutil.resolve_name(stage.function), **stage.settings)
    except (ImportError, AttributeError) as error:
        raise UserError(f"{stage.id}: no source file holds {stage.function} ({error}).") from None
    shared = {key: vars(stage)[key] for key in ("outputs", "inputs", "files", "prompts", "tools")}
    shared["prepare"] = _callable(stage.prepare)
    if stage.models:
        return AskStage(stage.id, function, models=stage.models, **shared)
    return ComputeStage(stage.id, function, memory=stage.memory, remote=stage.memory > 0, **shared)


def _callable(function: Any) -> Any:
    return partial(_call, function) if isinstance(function, str) else function


def _call(name: str, *arguments: object) -> object:
    return pkgutil.resolve_name(name)(*arguments)
