"""Translations made from gold formulas: renamed, shuffled, rewritten, or with one planted fault.

It works on plain JSON, and shares nothing with the search that it tests but the solver.
"""

import copy
import json
import re
from random import Random

from proofmill.studies.logic.fol.jsonfol import parse_argument
from proofmill.studies.logic.fol.solver import Prover
from tests.support.samples import load_samples

KINDS = ("negation", "connective", "quantifier", "direction", "missing", "extra", "symbol")
STYLES = ("recognisable", "opaque")

_PROVER = Prover()


def golds(per_scheme):
    samples, _ = load_samples([], per_scheme=per_scheme, limit=None, seed=0)
    return [json.loads(sample.formulas) for sample in samples]


def nodes(formula):
    yield formula
    for key in ("not", "if", "then", "formula"):
        if key in formula:
            yield from nodes(formula[key])
    for key in ("and", "or", "iff", "xor"):
        for part in formula.get(key, ()):
            yield from nodes(part)


def atoms(sentences):
    return [node for each in sentences for node in nodes(each) if "predicate" in node]


def sentences_of(argument):
    return [*argument["premises"], argument["conclusion"]]


def plant(gold, kind, rng):
    """Sentences with one fault that changes a sentence's meaning, and that sentence; or None."""
    for _ in range(30):
        before = sentences_of(gold)
        after = copy.deepcopy(before)
        at = rng.randrange(len(after))
        node = rng.choice(list(nodes(after[at])))
        names = sorted({atom["predicate"] for atom in atoms(before)})
        other = {"predicate": rng.choice(names), "args": copy.deepcopy(atoms([node])[0]["args"])}
        if new := _faulty(copy.deepcopy(node), kind, other, rng):
            node.clear()
            node.update(new)
            claim = {"premises": [], "conclusion": {"iff": [before[at], after[at]]}}
            if _PROVER.decide(parse_argument(claim)).verdict != "entailed":
                return after, after[at]
    return None


def _faulty(node, kind, other, rng):
    op = next((key for key in ("and", "or", "if") if key in node), None)
    parts = [node["if"], node["then"]] if op == "if" else node.get(op)
    if kind == "negation":
        return node.get("not", {"not": node})
    if kind == "connective" and op:
        choices = ["and", "or", "iff", "xor"] if len(parts) == 2 else ["and", "or"]
        return {rng.choice([each for each in choices if each != op]): parts}
    if kind == "quantifier" and "quantifier" in node:
        return node | {"quantifier": "exists" if node["quantifier"] == "forall" else "forall"}
    if kind == "direction" and op == "if":
        return {"if": node["then"], "then": node["if"]}
    if kind == "missing" and op in ("and", "or"):
        parts.pop(rng.randrange(len(parts)))
        return {op: parts} if len(parts) > 1 else parts[0]
    if kind == "extra" and "predicate" in node:
        return {rng.choice(["and", "or"]): [node, other]}
    return other if kind == "symbol" and "predicate" in node else None


def rewritten(formula, rng):
    """The same meaning: contrapositives, De Morgan forms, dual quantifiers, other orders."""

    def denied(part):
        return part.get("not", {"not": part})

    change = rng.random() < 0.6
    if "not" in formula:
        return {"not": rewritten(formula["not"], rng)}
    if "quantifier" in formula:
        body = rewritten(formula["formula"], rng)
        dual = "exists" if formula["quantifier"] == "forall" else "forall"
        inverse = {"not": formula | {"quantifier": dual, "formula": denied(body)}}
        return inverse if change else formula | {"formula": body}
    if "if" in formula:
        left, right = rewritten(formula["if"], rng), rewritten(formula["then"], rng)
        forms = [{"if": denied(right), "then": denied(left)}, {"or": [denied(left), right]}]
        return rng.choice(forms) if change else {"if": left, "then": right}
    for op, dual in (("and", "or"), ("or", "and")):
        if op in formula:
            parts = [rewritten(part, rng) for part in rng.sample(formula[op], len(formula[op]))]
            return {"not": {dual: [denied(part) for part in parts]}} if change else {op: parts}
    return copy.deepcopy(formula)


def disguised(sentences, style, rng: Random):
    """An argument of these sentences, renamed in place, with its premises shuffled."""
    found = atoms(sentences)
    names = sorted({atom["predicate"] for atom in found})
    numbers = dict(zip(names, rng.sample(range(1, 10), len(names)), strict=True))
    spell = rng.choice([lambda words: "".join(map(str.title, words)), "_".join])
    for atom in found:
        name = atom["predicate"]
        words = [word for word in re.findall(r"\w+", name) if word != "of"]
        atom["predicate"] = f"P{numbers[name]}" if style == "opaque" else spell(["is", *words])
        atom["args"] = [{"const": "c"} if "const" in term else term for term in atom["args"]]
    *premises, conclusion = sentences
    return {"premises": rng.sample(premises, len(premises)), "conclusion": conclusion}
