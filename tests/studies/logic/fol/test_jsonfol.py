import json

import jsonschema
import pytest

from proofmill.studies.logic.fol.jsonfol import MAX_DEPTH, Malformed, json_schema, parse_argument

P = {"predicate": "P", "args": [{"var": "x"}, {"const": "雪"}]}
EVERY_KIND = {
    "premises": [
        {"quantifier": "forall", "variable": "x", "formula": {"if": P, "then": {"not": P}}},
        {"and": [{"or": [P]}, {"iff": [P, P]}, {"xor": [P, P]}]},
    ],
    "conclusion": {"equals": [{"const": "a"}, {"function": "f", "args": [{"const": "b"}]}]},
}


def test_every_kind_survives_a_round_trip_and_extra_keys_are_ignored():
    argument = parse_argument({**EVERY_KIND, "why": 1})
    assert argument.to_json() == json.dumps(EVERY_KIND, separators=(",", ":"), ensure_ascii=False)
    assert len({argument, parse_argument(EVERY_KIND)}) == 1
    jsonschema.validate(EVERY_KIND, json_schema())


@pytest.mark.parametrize(
    ("formula", "path", "mend"),
    [
        ("P(x)", "", "expected a formula"),
        ({}, "", "expected a formula"),
        ({"var": "x"}, "", "expected a formula"),
        ({"operand": P}, "", "no formula has the key"),
        ({"AND": [P]}, "", "Did you mean 'and'"),
        ({"pred_name": "P"}, "", "no formula has the key 'pred_name'. Did you mean 'predicate'?"),
        ({"not": P, "operand": P}, ".operand", "takes only not"),
        ({"not": P, "Not": P}, ".Not", "takes only not"),
        ({"not": P, "a\nb": P}, "['a\\nb']", "takes only not"),
        ({"if": P, "than": P}, ".than", "takes only if, then"),
        ({"quantifier": "exists", "variable": "x", "formula": {"then": P}}, ".formula.if", "add"),
        ({"quantifier": "all", "variable": "x", "formula": P}, ".quantifier", "forall"),
        ({"and": []}, ".and", "at least one"),
        ({"and": [7]}, ".and[0]", "expected a formula"),
        ({"or": P}, ".or", "a list"),
        ({"iff": [P]}, ".iff", "exactly two"),
        ({"xor": [P, P, P]}, ".xor", "exactly two"),
        ({"predicate": "", "args": []}, ".predicate", "empty"),
        ({"predicate": 3, "args": []}, ".predicate", "quotes"),
        ({"predicate": "P", "args": ["x"]}, ".args[0]", "expected a term"),
        ({"predicate": "P", "args": [P]}, ".args[0]", "expected a term"),
        ({"predicate": "P", "args": [{"function": "f"}]}, ".args[0].args", "missing"),
        ({"predicate": "P", "args": [{"function": "f", "args": []}]}, ".args[0].args", "one term"),
        ({"equals": [{"function": "f", "of": []}] * 2}, ".equals[0].of", "only function, args"),
    ],
)
def test_a_fault_has_a_path_and_a_mend_and_the_schema_agrees(formula, path, mend):
    data = {"premises": [P, formula], "conclusion": P}
    with pytest.raises(Malformed, match=mend) as caught:
        parse_argument(data)
    assert caught.value.path == f"premises[1]{path}"
    assert not jsonschema.Draft202012Validator(json_schema()).is_valid(data)


@pytest.mark.parametrize("wrap", [lambda f: {"not": f}, lambda f: {"and": [f]}])
def test_depth_is_limited(wrap):
    formula = P
    for _ in range(MAX_DEPTH - 2):
        formula = wrap(formula)
    data = {"premises": [formula], "conclusion": formula}
    assert json.loads(parse_argument(data).to_json()) == data
    with pytest.raises(Malformed, match=r"premises\[0\]: nested"):
        parse_argument({"premises": [wrap(formula)], "conclusion": P})


def test_size_is_limited():
    with pytest.raises(Malformed, match="shorten"):
        parse_argument({"premises": [P] * 5_000, "conclusion": P})
