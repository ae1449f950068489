"""`sweep`: makes a model of each combination of request fields."""

import json
import math
import re
from collections.abc import Collection, Iterator, Sequence
from itertools import product

from pydantic import Field, JsonValue

from proofmill.config.document import ConfigDocument
from proofmill.config.settings import Model, RequestFields, Settings
from proofmill.files import digest

MAX_COMBINATIONS = 256

_MAX_SPELLING = 32
_WORD = re.compile(r"[A-Za-z][A-Za-z0-9_.-]*")
_FIELD = re.compile(r"[A-Za-z][A-Za-z0-9_]*")
_UNSAFE = re.compile(r"[^A-Za-z0-9_.-]+")
_TOKEN_LIMITS = {"max_tokens", "max_completion_tokens"}
# The last three are columns of the table `models`, which a swept field would hide.
_NOT_REQUEST_FIELDS = {*Model.model_fields, "served_name", "input_price", "output_price"}


class Combination(Model):
    """One of the models that a sweep makes. Its `params` hold its values."""

    section: str = Field(exclude=True)
    """The name of the swept model."""


class _Values(Settings):
    """One combination, to be checked as `params` are."""

    sweep: RequestFields


def fields_replaced(model: Model, params: Collection[str]) -> list[str]:
    """Return the model's swept fields that these request fields would take the place of."""
    limits = _TOKEN_LIMITS if _TOKEN_LIMITS.intersection(params) else ()
    return [field for field in model.sweep if field in params or field in limits]


def section_of(name: str, model: Model) -> str:
    """Return the name under which the config describes this model."""
    return model.section if isinstance(model, Combination) else name


def combinations(document: ConfigDocument, name: str, model: Model) -> Iterator[tuple[str, Model]]:
    """Yield each model of the sweep with its name. The last field varies fastest."""
    if fault := next(_faults(model), None):
        document.fail(["models", name, "sweep"], fault)
    choices = (
        zip(_labels(field, values), values, strict=True) for field, values in model.sweep.items()
    )
    for chosen in product(*choices):
        labels, values = zip(*chosen, strict=True)
        swept = {"sweep": dict(zip(model.sweep, values, strict=True))}
        params = model.params | document.validate(["models", name], swept, _Values).sweep
        keys = model.model_dump(exclude_unset=True) | {"params": params, "section": name}
        yield "@".join((name, *labels)), Combination.model_validate(keys)


def _faults(model: Model) -> Iterator[str]:
    if (count := math.prod(map(len, model.sweep.values()))) > MAX_COMBINATIONS:
        yield f"this makes {count:,} models; list fewer values, for at most {MAX_COMBINATIONS}."
    for field in fields_replaced(model, model.params):
        yield f"'{field}' is set in params too; remove it there."
    for field, values in model.sweep.items():
        if field.lower() in _NOT_REQUEST_FIELDS or not _FIELD.fullmatch(field):
            yield f"'{field}' is not a request field. Write a [models.NAME] for each value."
        if field in model.omit:
            yield f"'{field}' is in omit, so it would never be sent; remove it there."
        for index, value in enumerate(values):
            if value in values[:index]:
                yield f"'{field}' has {json.dumps(value, ensure_ascii=False)} twice; keep one."


def _labels(field: str, values: Sequence[JsonValue]) -> list[str]:
    """Return each value's part of a name, such as `low` or `temperature=0.7`.

    A shell needs no quotes around it. A digest tells apart values that are spelt alike.
    """
    spellings = [_spelt(value) for value in values]
    labels = []
    for value, spelling in zip(values, spellings, strict=True):
        if value == spelling and _WORD.fullmatch(spelling):
            labels.append(spelling)
        elif spelling and spellings.count(spelling) == 1:
            labels.append(f"{field}={spelling}")
        else:
            labels.append(f"{field}={spelling}{'-' if spelling else ''}{digest(value)[:6]}")
    return labels


def _spelt(value: JsonValue) -> str:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return "-".join(filter(None, _UNSAFE.split(text)))[:_MAX_SPELLING]
