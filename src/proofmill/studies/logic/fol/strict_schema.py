"""The form of JSONFOL's schema that servers can enforce while a model writes.

`+schema` sends a schema as `response_format`, so its requests are not shared with plain `jsonfol`.
The schema forbids empty names by `minLength`. A server that refuses that keyword is asked again
without it.
"""

# OpenAI's strict mode and Ollama's grammars share a small part of JSON Schema: `anyOf`, `$ref`, and
# objects whose every key is required. A model writes keys in the order that they have here.

from pydantic import JsonValue

_NAME: JsonValue = {"type": "string", "minLength": 1}
_TERM: JsonValue = {"$ref": "#/$defs/term"}
_FORMULA: JsonValue = {"$ref": "#/$defs/formula"}


def _object(properties: dict[str, JsonValue]) -> dict[str, JsonValue]:
    return {
        "type": "object",
        "properties": properties,
        "required": [*properties],
        "additionalProperties": False,
    }


def _list(items: JsonValue, **bounds: int) -> JsonValue:
    return {"type": "array", "items": items, **bounds}


_FORMULAS: list[dict[str, JsonValue]] = [
    {"predicate": _NAME, "args": _list(_TERM)},
    {"not": _FORMULA},
    {"and": _list(_FORMULA, minItems=1)},
    {"or": _list(_FORMULA, minItems=1)},
    {"if": _FORMULA, "then": _FORMULA},
    {"iff": _list(_FORMULA, minItems=2, maxItems=2)},
    {"xor": _list(_FORMULA, minItems=2, maxItems=2)},
    {"equals": _list(_TERM, minItems=2, maxItems=2)},
    {
        "quantifier": {"type": "string", "enum": ["forall", "exists"]},
        "variable": _NAME,
        "formula": _FORMULA,
    },
]
_ARGUMENT: JsonValue = {
    **_object({"premises": _list(_FORMULA), "conclusion": _FORMULA}),
    "$defs": {
        "formula": {"anyOf": [_object(keys) for keys in _FORMULAS]},
        "term": {"anyOf": [_object({"var": _NAME}), _object({"const": _NAME})]},
    },
}

RESPONSE_FORMAT: JsonValue = {
    "type": "json_schema",
    "json_schema": {"name": "jsonfol_argument", "strict": True, "schema": _ARGUMENT},
}
