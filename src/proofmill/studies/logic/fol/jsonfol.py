"""JSONFOL, first-order logic written as JSON: its models, its schema and its faults."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Discriminator, Field, Tag, ValidationError

from proofmill.errors import Unparsed, suggest

MAX_DEPTH = 64  # formulas and terms inside one another
MAX_VALUES = 20_000  # JSON values in one argument

Name = Annotated[str, Field(min_length=1)]
_Steps = tuple[str | int, ...]


class Malformed(Unparsed):
    """Input that holds no readable formula: where the fault is, and how to mend it."""

    def __init__(self, path: str, message: str) -> None:
        super().__init__(message, path)
        self.args = path, message


class _Node(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", validate_by_name=True, serialize_by_alias=True
    )


class Var(_Node):
    var: Name


class Const(_Node):
    const: Name


class Function(_Node):
    function: Name
    args: "tuple[Term, ...]" = Field(min_length=1)


class Atom(_Node):
    predicate: Name
    args: "tuple[Term, ...]"


class Not(_Node):
    operand: "Formula" = Field(alias="not")


class And(_Node):
    operands: "tuple[Formula, ...]" = Field(alias="and", min_length=1)


class Or(_Node):
    operands: "tuple[Formula, ...]" = Field(alias="or", min_length=1)


class Implies(_Node):
    antecedent: "Formula" = Field(alias="if")
    consequent: "Formula" = Field(alias="then")


class Quantified(_Node):
    quantifier: Literal["forall", "exists"]
    variable: Name
    formula: "Formula"


class Iff(_Node):
    operands: "tuple[Formula, Formula]" = Field(alias="iff")


class Xor(_Node):
    operands: "tuple[Formula, Formula]" = Field(alias="xor")


class Equals(_Node):
    terms: "tuple[Term, Term]" = Field(alias="equals")


def _by_key(fault: str, keys: Mapping[str, str]) -> Discriminator:
    """Picks the one kind to try, which keeps validation linear and its faults precise."""

    def kind_of(value: object) -> str | None:
        if isinstance(value, dict):
            return next((keys[key] for key in value if key in keys), None)
        return type(value).__name__ if isinstance(value, _Node) else None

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


class Argument(_Node):
    """Premises and a conclusion in first-order logic."""

    premises: tuple[Formula, ...]
    conclusion: Formula

    def to_json(self) -> str:
        return self.model_dump_json()


for _kind in _Node.__subclasses__():
    _kind.model_rebuild()


def json_schema() -> dict[str, Any]:
    return Argument.model_json_schema()


def subformulas(formula: Formula) -> tuple[Formula, ...]:
    """The formulas directly inside this one."""
    match formula:
        case Atom() | Equals():
            return ()
        case Not():
            return (formula.operand,)
        case Implies():
            return (formula.antecedent, formula.consequent)
        case Quantified():
            return (formula.formula,)
        case _:
            return formula.operands


def terms_of(node: Formula | Term) -> tuple[Term, ...]:
    """The terms directly inside this formula or term."""
    if isinstance(node, Equals):
        return node.terms
    return node.args if isinstance(node, Atom | Function) else ()


class JsonObject(dict[str, Any]):
    """An `object_pairs_hook` that remembers repeated keys, which `parse_argument` refuses."""

    def __init__(self, pairs: list[tuple[str, Any]]) -> None:
        super().__init__(pairs)
        counts = Counter(key for key, _ in pairs) if len(self) < len(pairs) else {}
        self.repeated = [key for key, count in counts.items() if count > 1]


def parse_argument(data: object) -> Argument:
    """The argument in decoded JSON. Keys beside `premises` and `conclusion` are ignored."""
    if not isinstance(data, dict):
        raise Malformed("", 'an argument is an object: {"premises": [...], "conclusion": ...}')
    wanted = {key: data[key] for key in Argument.model_fields if key in data}
    for key in getattr(data, "repeated", ()):
        if key in wanted:
            raise Malformed(key, "this key is given twice; keep one")
    _check_outline(wanted)
    try:
        return Argument.model_validate(wanted, by_name=False)
    except ValidationError as error:
        faults = error.errors()
        # A misspelt key shows as both unknown and missing; the unknown one says more.
        siblings = (fault for fault in faults if fault["loc"][:-1] == faults[0]["loc"][:-1])
        unknown = (fault for fault in siblings if fault["type"] == "extra_forbidden")
        raise _explain(next(unknown, faults[0])) from None


def _check_outline(data: dict[str, Any]) -> None:
    """Size, depth and repeated keys, checked without recursion."""
    pending: list[tuple[object, _Steps, int]] = [(data, (), 0)]
    values = 0
    while pending:
        value, steps, depth = pending.pop()
        if not isinstance(value, dict | list):
            continue
        if depth > MAX_DEPTH + isinstance(value, list) or len(steps) > 2 * MAX_DEPTH + 1:
            place = steps[:2] if steps[0] == "premises" else steps[:1]
            raise Malformed(_path(place), f"nested over {MAX_DEPTH} deep; flatten the formula")
        if (values := values + len(value)) > MAX_VALUES:
            raise Malformed("", f"the argument has over {MAX_VALUES:,} JSON values; shorten it")
        for key in getattr(value, "repeated", ()):
            raise Malformed(_path((*steps, key)), "this key is given twice; keep one")
        inside: Iterator[tuple[str | int, object]] = (
            iter(value.items()) if isinstance(value, dict) else enumerate(value)
        )
        below = depth + isinstance(value, dict)
        pending.extend((item, (*steps, step), below) for step, item in inside)


# `+repair` sends these to the model, so like the prompt they do not offer function terms.
_MENDS = {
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
        steps, message = steps[:-1], _MENDS["too_long"]
    elif kind == "too_short" and steps[-1] == "args":
        message = 'the list is empty; give at least one term, or write {"const": NAME}'
    elif kind == "missing":
        message = "this key is missing; add it"
    elif kind == "formula" and isinstance(found, dict) and found and not found.keys() & _NAME_KEYS:
        key = str(next(iter(found)))[:40]
        message = f"no formula has the key {key!r}. {suggest(key, _FORMULA_KEYS)}"
    else:
        message = _MENDS.get(kind, fault["msg"])
    return Malformed(_path(steps), message)


def _path(steps: _Steps) -> str:
    def written(step: str | int) -> str:
        if isinstance(step, int):
            return f"[{step}]"
        return f".{step[:40]}" if step.isidentifier() else f"[{step[:40]!r}]"

    return "".join(map(written, steps)).removeprefix(".")
