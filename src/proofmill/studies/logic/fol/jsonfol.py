"""JSONFOL is first-order logic written as JSON. This module defines and validates it.

An argument is `{"premises": [F, …], "conclusion": F}`, and any other keys beside these two are
ignored. A term T is `{"var": NAME}`, `{"const": NAME}` or `{"function": NAME, "args": [T, …]}`. A
name is any non-empty string. Function terms are read, though neither the prompt nor `+schema`
offers them.

| Formula F | Shown as |
|---|---|
| `{"predicate": NAME, "args": [T, …]}` | `Likes(x, ann)`; `args` may be empty |
| `{"equals": [T, T]}` | `x = ann` |
| `{"not": F}` | `¬A` |
| `{"and": [F, …]}`, `{"or": [F, …]}` | `A ∧ B`, `A ∨ B` |
| `{"if": F, "then": F}` | `A → B` |
| `{"iff": [F, F]}`, `{"xor": [F, F]}` | `A ↔ B`, `A ⊕ B` |
| `{"quantifier": "forall" or "exists", "variable": NAME, "formula": F}` | `∀x A`, `∃x A` |

An unknown or repeated key in a formula is a fault. `proofmill prove --json-schema` prints the JSON
Schema.
"""

# The models have no docstrings, because those would become part of the published JSON Schema.

from collections import Counter
from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, Discriminator, Field, Tag, ValidationError

from proofmill.errors import Unparsed, choose_from

MAX_DEPTH = 64
"""Levels of formulas and terms inside one another."""
MAX_VALUES = 20_000
"""JSON values in one argument."""
TOO_DEEP = f"nested over {MAX_DEPTH} deep; flatten the formula"

Name = Annotated[str, Field(min_length=1)]
_Steps = tuple[str | int, ...]


class Malformed(Unparsed):
    """Input that holds no readable formula: where the fault is, and how to mend it."""

    def __init__(self, path: str, message: str) -> None:
        super().__init__(message, path)
        self.args = path, message


class _Model(BaseModel):
    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        validate_by_name=True,
        serialize_by_alias=True,
        defer_build=True,
    )


class Var(_Model):
    var: Name


class Const(_Model):
    const: Name


class Function(_Model):
    function: Name
    args: "tuple[Term, ...]" = Field(min_length=1)


class Atom(_Model):
    predicate: Name
    args: "tuple[Term, ...]"


class Not(_Model):
    operand: "Formula" = Field(alias="not")


class And(_Model):
    operands: "tuple[Formula, ...]" = Field(alias="and", min_length=1)


class Or(_Model):
    operands: "tuple[Formula, ...]" = Field(alias="or", min_length=1)


class Implies(_Model):
    antecedent: "Formula" = Field(alias="if")
    consequent: "Formula" = Field(alias="then")


class Quantified(_Model):
    quantifier: Literal["forall", "exists"]
    variable: Name
    formula: "Formula"


class Iff(_Model):
    operands: "tuple[Formula, Formula]" = Field(alias="iff")


class Xor(_Model):
    operands: "tuple[Formula, Formula]" = Field(alias="xor")


class Equals(_Model):
    terms: "tuple[Term, Term]" = Field(alias="equals")


def _by_key(fault: str, keys: Mapping[str, str]) -> Discriminator:
    """Chooses the model by an object's keys, so validation is linear and its errors precise."""

    def kind_of(value: object) -> str | None:
        if isinstance(value, dict):
            return next((keys[key] for key in value if key in keys), None)
        return type(value).__name__ if isinstance(value, _Model) else None

    return Discriminator(kind_of, custom_error_type=fault, custom_error_message=f"not a {fault}")


_NAME_KEYS = {"var": "Var", "const": "Const"}
_TERM_KEYS = _NAME_KEYS | {"function": "Function"}
_FORMULA_KEYS = {
    "predicate": "Atom",
    "args": "Atom",
    "if": "Implies",
    "then": "Implies",
    **dict.fromkeys(("quantifier", "variable", "formula"), "Quantified"),
    **{key: key.title() for key in ("not", "and", "or", "iff", "xor", "equals")},
}
_KEYS = _TERM_KEYS | _FORMULA_KEYS

Term = Annotated[
    Annotated[Var, Tag("Var")]
    | Annotated[Const, Tag("Const")]
    | Annotated[Function, Tag("Function")],
    _by_key("term", _TERM_KEYS),
]
Formula = Annotated[
    Annotated[Atom, Tag("Atom")]
    | Annotated[Not, Tag("Not")]
    | Annotated[And, Tag("And")]
    | Annotated[Or, Tag("Or")]
    | Annotated[Implies, Tag("Implies")]
    | Annotated[Quantified, Tag("Quantified")]
    | Annotated[Iff, Tag("Iff")]
    | Annotated[Xor, Tag("Xor")]
    | Annotated[Equals, Tag("Equals")],
    _by_key("formula", _FORMULA_KEYS),
]
Node = Formula | Term


class Argument(_Model):
    """Premises and a conclusion in first-order logic."""

    premises: tuple[Formula, ...]
    conclusion: Formula

    def to_json(self) -> str:
        return self.model_dump_json()


class Symbol(NamedTuple):
    """A predicate, function or constant. One name with two arities makes two symbols."""

    kind: Literal["predicate", "function", "constant"]
    name: str
    arity: int = 0


def json_schema() -> dict[str, Any]:
    return Argument.model_json_schema()


def children(node: Node) -> list[Node]:
    """The formulas or terms that are directly inside `node`."""
    found: list[Node] = []
    for value in vars(node).values():
        if isinstance(value, tuple):
            found += value
        elif not isinstance(value, str):
            found.append(value)
    return found


def walk(node: Node) -> Iterator[Node]:
    """`node` and every formula and term inside it, in the order in which they are written."""
    yield node
    for child in children(node):
        yield from walk(child)


def symbol_of(node: Atom | Term) -> Symbol:
    """The symbol at the head of `node`. A variable is taken to be free, and so a constant."""
    if isinstance(node, Atom):
        return Symbol("predicate", node.predicate, len(node.args))
    if isinstance(node, Function):
        return Symbol("function", node.function, len(node.args))
    return Symbol("constant", node.var if isinstance(node, Var) else node.const)


class JsonObject(dict[str, Any]):
    """An `object_pairs_hook` that remembers repeated keys, which `parse_argument` refuses."""

    def __init__(self, pairs: list[tuple[str, Any]]) -> None:
        super().__init__(pairs)
        counts = Counter(key for key, _ in pairs) if len(self) < len(pairs) else {}
        self.repeated = [key for key, count in counts.items() if count > 1]


def parse_argument(data: object) -> Argument:
    """Validates decoded JSON. Keys beside `premises` and `conclusion` are ignored."""
    if not isinstance(data, dict):
        raise Malformed("", 'an argument is an object: {"premises": [...], "conclusion": ...}')
    wanted = {key: data[key] for key in Argument.model_fields if key in data}
    for key in getattr(data, "repeated", ()):
        if key in wanted:
            raise Malformed(key, "this key is given twice; keep one")
    _check_limits(wanted)
    try:
        return Argument.model_validate(wanted, by_name=False)
    except ValidationError as error:
        faults = error.errors()
        # A misspelt key shows as both unknown and missing; the unknown one says more.
        siblings = (fault for fault in faults if fault["loc"][:-1] == faults[0]["loc"][:-1])
        unknown = (fault for fault in siblings if fault["type"] == "extra_forbidden")
        raise _explain(next(unknown, faults[0])) from None


def _check_limits(data: dict[str, Any]) -> None:
    """Checks size, depth and repeated keys. It does not recurse, so any depth is safe."""
    pending: list[tuple[object, _Steps, int]] = [(data, (), 0)]
    values = 0
    while pending:
        value, steps, depth = pending.pop()
        if not isinstance(value, dict | list):
            continue
        if depth > MAX_DEPTH + isinstance(value, list) or len(steps) > 2 * MAX_DEPTH + 1:
            place = steps[:2] if steps[0] == "premises" else steps[:1]
            raise Malformed(_path(place), TOO_DEEP)
        if (values := values + len(value)) > MAX_VALUES:
            raise Malformed("", f"the argument has over {MAX_VALUES:,} JSON values; shorten it")
        for key in getattr(value, "repeated", ()):
            raise Malformed(_path((*steps, key)), "this key is given twice; keep one")
        inside = value.items() if isinstance(value, dict) else enumerate(value)
        below = depth + isinstance(value, dict)
        pending.extend((item, (*steps, step), below) for step, item in inside)


# `+repair` sends these to the model, so like the prompt they do not offer function terms.
_ADVICE = {
    "formula": 'expected a formula, such as {"predicate": "Tall", "args": [{"const": "ann"}]}',
    "term": 'expected a term: {"var": NAME} or {"const": NAME}',
    "tuple_type": "expected a list; put the items in [ ]",
    "too_short": "the list is empty; give at least one formula",
    "too_long": "expected exactly two items",
    "string_type": "expected a name; put it in quotes",
    "string_too_short": "the name is empty; give at least one character",
    "string_unicode": "the name or a key is not valid Unicode; remove the lone surrogate",
    "literal_error": 'expected "forall" or "exists"',
}


def _explain(fault: Mapping[str, Any]) -> Malformed:
    kind, place, found = fault["type"], fault["loc"], fault["input"]
    steps = tuple(step for step in place if step not in _KEYS.values())
    if kind == "extra_forbidden":
        owner, key = place[-2:]
        allowed = [name for name in _KEYS if _KEYS[name] == owner]
        allowed += ["args"] if owner == "Function" else []
        steps = (*(step for step in place[:-1] if step not in _KEYS.values()), key)
        message = f"this key does not belong here; the object takes only {', '.join(allowed)}"
    elif kind == "missing" and isinstance(steps[-1], int):
        steps, message = steps[:-1], _ADVICE["too_long"]
    elif kind == "too_short" and steps[-1] == "args":
        message = 'the list is empty; give at least one term, or write {"const": NAME}'
    elif kind == "missing":
        message = "this key is missing; add it"
    elif kind == "formula" and isinstance(found, dict) and found and not found.keys() & _NAME_KEYS:
        key = str(next(iter(found)))[:40]
        message = f"no formula has the key {key!r}. {_nearest_key(key)}"
    else:
        message = _ADVICE.get(kind, fault["msg"])
    return Malformed(_path(steps), message)


def _nearest_key(key: str) -> str:
    # `+repair` sends this sentence to the model, so any change to it would void cached replies.
    nearest = get_close_matches(key.casefold(), _FORMULA_KEYS, n=1, cutoff=0.5)
    return f"Did you mean '{nearest[0]}'?" if nearest else choose_from(_FORMULA_KEYS)


def _path(steps: _Steps) -> str:
    def written(step: str | int) -> str:
        if isinstance(step, int):
            return f"[{step}]"
        return f".{step[:40]}" if step.isidentifier() else f"[{step[:40]!r}]"

    return "".join(map(written, steps)).removeprefix(".")
