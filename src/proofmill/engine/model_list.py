"""The stage that copies the config's models and cells to tables, so that marts can use them."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from itertools import product

from pydantic import JsonValue

from proofmill.config.loading import Config
from proofmill.config.settings import Model
from proofmill.config.sweeps import section_of
from proofmill.extend.job import Job, Tables
from proofmill.extend.stage import ComputeStage
from proofmill.llm.tables import MODELS
from proofmill.warehouse.manifest import StageId
from proofmill.warehouse.order import CELLS
from proofmill.warehouse.schema import BOOLEAN, INTEGER, REAL, TEXT, Column, Table

Row = dict[str, object]

# Other numbers are never integers, or a sweep of 0 and 1 would round an earlier 0.5 in `history`.
_WHOLE_NUMBERS = ("seed", "tokens", "top_k")


def model_list(config: Config) -> ComputeStage:
    """Declare the stage. Its table `models` has a further column for each swept field."""
    swept = tuple(_swept_columns(config.models.values()))
    table = replace(MODELS, columns=MODELS.columns + swept)
    models = [_model_row(name, model, swept) for name, model in config.models.items()]
    function = partial(_list_models, table=table, models=models, cells=list(_cell_rows(config)))
    return ComputeStage(StageId(stage="models"), function, outputs=[table, CELLS])


def _list_models(job: Job, *, table: Table, models: list[Row], cells: list[Row]) -> Tables:
    return {table: models, CELLS: cells}


def _swept_columns(models: Iterable[Model]) -> Iterator[Column]:
    sent = [(model.sweep, _sent_by(model)) for model in models]
    for field in dict.fromkeys(field.lower() for sweep, _ in sent for field in sweep):
        types = {type(params[field]) for _, params in sent if field in params}
        kind = BOOLEAN if types == {bool} else REAL if types <= {int, float} else TEXT
        if types == {int} and field.endswith(_WHOLE_NUMBERS):
            kind = INTEGER
        yield Column(field, kind, "A swept request field; null for a model that does not set it.")


def _sent_by(model: Model) -> Mapping[str, JsonValue]:
    """Return the model's own request fields, in lower case, since SQL ignores letter case."""
    return {name.lower(): value for name, value in model.params.items() if name not in model.omit}


def _model_row(name: str, model: Model, swept: Iterable[Column]) -> Row:
    row: Row = {
        "model": name,
        "served_name": model.model or model.local,
        "base_url": model.base_url,
        "input_price": model.price.input if model.price else None,
        "output_price": model.price.output if model.price else None,
    }
    for column in swept:
        value = _sent_by(model).get(column.name)
        as_json = column.type == TEXT and not isinstance(value, str | None)
        row[column.name] = json.dumps(value, ensure_ascii=False) if as_json else value
    return row


def _cell_rows(config: Config) -> Iterator[Row]:
    cells = (
        {"experiment": name, "model": model, "method": method}
        for name, experiment in config.experiments.items()
        for model, method in product(experiment.models, experiment.methods)
    )
    for position, cell in enumerate(cells):
        section = section_of(cell["model"], config.models[cell["model"]])
        yield {**cell, "position": position, "section": section}
