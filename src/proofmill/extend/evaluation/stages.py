"""Declares the stages by which a cell gets its examples and its replies."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from proofmill.errors import UserError
from proofmill.extend.evaluation.dataset import Dataset
from proofmill.extend.evaluation.examples import read_examples
from proofmill.extend.evaluation.method import Method, generate
from proofmill.extend.evaluation.recorded import replay
from proofmill.extend.sources import find_files
from proofmill.extend.stage import AskStage, BaseStage, ComputeStage
from proofmill.extend.study import RECORD_SUFFIXES, Blueprint
from proofmill.extend.tables import EXAMPLES, INPUTS, ITEM_FIELDS, LEFT_OUT, REPLIES
from proofmill.llm.tables import LLM_CALLS
from proofmill.reading.mapping import ColumnMap
from proofmill.reading.sources import SourceFile


def example_stages(
    blueprint: Blueprint[Any], dataset: Dataset, items: BaseStage
) -> Iterator[tuple[str, ComputeStage]]:
    """One for each of the experiment's `[methods]` that has `examples`, after its name."""
    settings = blueprint.settings
    for name in dict.fromkeys(each.partition("+")[0] for each in settings.methods):
        if not ((section := blueprint.custom_methods.get(name)) and section.examples):
            continue
        files = find_files(
            section.examples,
            blueprint.root,
            RECORD_SUFFIXES,
            settings.encoding,
            offline=blueprint.offline,
        )
        function = partial(
            read_examples,
            load_examples=dataset.load_examples or dataset.load,
            load_tests=dataset.load,
            names=[file.name for file in files],
            tests=[file.name for file in items.files],
        )
        every = list(dict.fromkeys([*files, *items.files]))
        stage_id = blueprint.id("examples", shard=name)
        yield (
            name,
            ComputeStage(stage_id, function, outputs=[EXAMPLES], files=every, tools=dataset.tools),
        )


def generate_stage(
    blueprint: Blueprint[Any],
    items: BaseStage,
    solved: BaseStage,
    model: str,
    name: str,
    method: Method,
) -> AskStage:
    inputs = [items[INPUTS], *method.inputs]
    inputs += [solved[EXAMPLES]] if method.examples else []
    inputs += [items[ITEM_FIELDS]] if method.uses_columns else []
    tables = [each.table for each in method.inputs]
    return AskStage(
        blueprint.id("generate", model, name),
        partial(generate, answer=method.answer, examples=method.examples, tables=tables),
        outputs=[REPLIES, LLM_CALLS],
        inputs=inputs,
        files=files_of(method),
        models=list(dict.fromkeys([model, *method.models])),
        piecewise=True,
        repeats=blueprint.settings.repeats,
    )


def replay_stage(
    blueprint: Blueprint[Any], items: BaseStage, model: str, name: str
) -> ComputeStage:
    settings, modifiers = blueprint.models[model], name.split("+")[1:]
    if asking := [each for each in modifiers if each != "vote"]:
        raise UserError(
            f"'{model}' is a file of replies, and +{asking[0]} needs a model to ask. Give it an "
            f"experiment without {name}."
        )
    mapping = ColumnMap(settings.columns, records=settings.records)
    return ComputeStage(
        blueprint.id("generate", model, name),
        partial(replay, mapping=mapping, as_votes=bool(modifiers)),
        outputs=[REPLIES, LLM_CALLS],
        inputs=[items[INPUTS], items[LEFT_OUT]],
        files=find_files(
            settings.replies or [],
            blueprint.root,
            RECORD_SUFFIXES,
            settings.encoding,
            offline=blueprint.offline,
        ),
    )


def files_of(method: Method) -> list[SourceFile]:
    return [SourceFile(Path(path).absolute(), str(path)) for path in method.files]
