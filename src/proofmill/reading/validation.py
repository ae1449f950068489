"""Turns pydantic's errors into one plain sentence about one key of a user's file."""

from typing import Any, Literal, NamedTuple, get_args

from pydantic import BaseModel, ValidationError
from pydantic.fields import FieldInfo
from pydantic_core import ErrorDetails

from proofmill.errors import suggest

Location = tuple[str | int, ...]
Language = Literal["JSON", "TOML"]


class InvalidKey(NamedTuple):
    """The key of a document that the user should mend first."""

    location: Location
    kind: str
    """Pydantic's name for the error, for callers that have better advice for some kinds."""
    value: object
    message: str
    """What is wrong and how to mend it. It never quotes the value, which may be a secret."""

    @property
    def path(self) -> str:
        """The location as in `domains[0].type`. It is empty for the whole document."""
        steps = (f"[{step}]" if isinstance(step, int) else f".{step}" for step in self.location)
        return "".join(steps).removeprefix(".")


def first_invalid_key(
    error: ValidationError, model: type[BaseModel], language: Language
) -> InvalidKey:
    """Explain why a document in `language` failed to validate as `model`."""
    # A misspelt key also shows as a missing one; the misspelling is the cause.
    fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
    return InvalidKey(fault["loc"], fault["type"], fault["input"], _message(fault, model, language))


def _message(fault: ErrorDetails, model: type[BaseModel], language: Language) -> str:
    location = fault["loc"]
    match fault["type"]:
        case "extra_forbidden":
            return f"unknown key. {suggest(str(location[-1]), fields_at(location[:-1], model))}"
        case "missing":
            return "this key is required; add it."
        case "too_short" if fault["ctx"]["min_length"] == 1:
            return "the list is empty; give at least one entry."
        case "string_too_short" | "string_pattern_mismatch" if not fault["input"].strip():
            return "it is empty; fill it in."
        case "list_type" | "tuple_type":
            return "write a list, in square brackets."
        case "model_type" | "dict_type" if language == "JSON":
            return "write an object, in curly brackets."
        case "model_type" | "dict_type":
            fields = fields_at(location, model)
            required = [key for key, field in fields.items() if field.is_required()]
            keys = ", ".join(f"{key} = …" for key in required or fields) or "key = …"
            return f"write a table, such as {{ {keys} }}."
        case _:
            return fault["msg"].removeprefix("Value error, ").removeprefix("Input ") + "."


def fields_at(location: Location, model: type[BaseModel]) -> dict[str, FieldInfo]:
    """The fields of the model that is nested at `location`, or none if no model is there."""
    for name in (step for step in location if isinstance(step, str)):
        field = model.model_fields.get(name)
        options: tuple[Any, ...] = (field.annotation, *get_args(field.annotation)) if field else ()
        nested = [each for each in options if hasattr(each, "model_fields")]
        if not nested:
            return {}
        model = nested[0]
    return model.model_fields
