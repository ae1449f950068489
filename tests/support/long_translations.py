"""Translations of generated problems, faithful or with planted faults, and how they are scored."""

import copy
import json
import re
from random import Random
from typing import NamedTuple

from proofmill.studies.logic.datasets.chains import vocabulary
from proofmill.studies.logic.datasets.chains.generator import generate
from proofmill.studies.logic.fol.jsonfol import parse_argument
from proofmill.studies.logic.fol.solver import Prover
from proofmill.studies.logic.settings import Generate
from tests.support import planting

SPELLINGS = ("capitalised", "abbreviated", "japanese", "opaque")
FAULTS = (
    "negation", "swapped term", "miscopied term", "and/or", "quantifier", "swapped arguments",
    "converse", "missing premise", "extra premise",
)  # fmt: skip


class Planted(NamedTuple):
    """`premise` counts from 1. `right` is the sentence as it was, and `path` where it changed."""

    kind: str
    premise: int | None
    right: dict | None
    path: str


def golds(depths, per_depth, seed="0", **settings):
    samples = generate(Generate(depths=depths, per_depth=per_depth, **settings), seed)
    return [json.loads(sample.formulas) for sample in samples]


def translation(gold, spelling, rng: Random, faults=0, shuffled=True):
    """An answer in other words and with other names, and the faults that it was given."""
    premises = [reworded(each, rng) if rng.random() < 0.3 else each for each in gold["premises"]]
    premises = json.loads(json.dumps(premises))
    planted, untouched = [], list(premises)
    while len(planted) < faults:
        kind, premise = rng.choice(FAULTS), rng.choice(untouched)
        right = copy.deepcopy(premise)
        if kind == "extra premise":
            if extra := _extra(premise, gold, rng):
                premises.insert(rng.randrange(len(premises)), extra)
                planted.append((kind, extra, None, ""))
            continue
        if kind == "missing premise":
            premises.remove(premise)
            planted.append((kind, None, right, ""))
        elif (path := _spoil(premise, kind, gold, rng)) is not None:
            planted.append((kind, premise, right, path))
        else:
            continue
        untouched = [each for each in untouched if each is not premise]
    if shuffled:
        rng.shuffle(premises)
    places = {id(each): n for n, each in enumerate(premises, 1)}
    answer = {"premises": premises, "conclusion": gold["conclusion"]}
    return respelt(answer, spelling, rng), [
        Planted(kind, places.get(id(premise)), *rest) for kind, premise, *rest in planted
    ]


def reworded(formula, rng):
    formula = json.loads(json.dumps(formula))
    for node in list(planting.nodes(formula)):
        if pair := node.pop("xor", None):
            node["and"] = [{"or": pair}, {"not": {"and": copy.deepcopy(pair)}}]
    return planting.rewritten(formula, rng)


def _paths(formula, path=""):
    yield path, formula
    for key in ("not", "if", "then", "formula"):
        if key in formula:
            yield from _paths(formula[key], f"{path}.{key}")
    for key in ("and", "or", "xor"):
        for at, part in enumerate(formula.get(key, ())):
            yield from _paths(part, f"{path}.{key}[{at}]")


def _other_term(atom, gold, rng):
    alike = [a for a in planting.atoms(gold["premises"]) if len(a["args"]) == len(atom["args"])]
    return atom | {"predicate": rng.choice(alike)["predicate"]}


def _extra(premise, gold, rng):
    extra = copy.deepcopy(premise)
    for atom in planting.atoms([extra]):
        atom.update(_other_term(atom, gold, rng))
    return extra if _differs(extra, premise) and extra not in gold["premises"] else None


def _spoil(premise, kind, gold, rng):
    """Changes the premise's meaning in place, and says where; or leaves it alone."""
    before = copy.deepcopy(premise)
    options = [(path, n, _faulty(n, kind, gold, rng)) for path, n in _paths(premise)]
    if not (options := [each for each in options if each[2]]):
        return None
    path, node, new = rng.choice(options)
    old, new = dict(node), copy.deepcopy(new)
    node.clear()
    node.update(new)
    if _differs(before, premise):
        return path
    node.clear()
    node.update(old)
    return None


def _faulty(node, kind, gold, rng):
    is_atom = "predicate" in node
    if kind == "negation" and (is_atom or "not" in node):
        return node.get("not", {"not": node})
    if kind == "swapped term" and is_atom:
        return _other_term(node, gold, rng)
    if kind == "miscopied term" and is_atom:
        # A name that is used once may be spelt in any way, so that would be no fault.
        name, used = node["predicate"], planting.atoms(planting.sentences_of(gold))
        is_shared = sum(atom["predicate"] == name for atom in used) > 1
        return node | {"predicate": f"{name[:2]}q{name[3:]}"} if is_shared else None
    if kind == "and/or" and ("and" in node or "or" in node):
        return {"or": node["and"]} if "and" in node else {"and": node["or"]}
    if kind == "quantifier" and "quantifier" in node:
        return node | {"quantifier": "exists" if node["quantifier"] == "forall" else "forall"}
    if kind == "swapped arguments" and len(node.get("args", ())) == 2:
        return node | {"args": node["args"][::-1]}
    if kind == "converse" and "if" in node:
        return {"if": node["then"], "then": node["if"]}
    return None


def _differs(one, other):
    claim = {"premises": [], "conclusion": {"iff": [one, other]}}
    return Prover().decide(parse_argument(claim)).verdict != "entailed"


def _japanese(name):
    """A miscopied letter becomes a miscopied kana."""
    known = dict(vocabulary.NOUNS) | {f"{en}s": ja for en, ja in vocabulary.VERBS}
    sounds = dict(vocabulary._ENDINGS) | dict(vocabulary._SYLLABLES)
    pieces = re.findall("[^aeiou][aeiou]|[^aeiou]+$|.", name.lower())
    spelt = "".join(sounds.get(piece, "ヂ") for piece in pieces)
    return known.get(name, spelt + "氏" * name.istitle())


def respelt(answer, spelling, rng):
    """Japanese names are those of the Japanese text. Opaque ones are kanji drawn by lot."""
    answer, names = json.loads(json.dumps(answer)), {}

    def spelt(name, ending):
        size = 3
        while name not in names:
            new = {
                "capitalised": name.swapcase() if name.istitle() else name.title(),
                "abbreviated": name[:size].title() + "_" * max(0, size - len(name)),
                "japanese": _japanese(name) + "々" * (size - 3),
                "opaque": "".join(rng.choices("山川木花石金火水土竹糸米", k=size)) + ending,
            }[spelling]
            if new not in names.values() or spelling == "capitalised":
                names[name] = new
            size += 1
        return names[name]

    for atom in planting.atoms(planting.sentences_of(answer)):
        atom["predicate"] = spelt(atom["predicate"], rng.choice(["ー", "職人", "・マン"]))
        atom["args"] = [
            {"const": spelt(t["const"], "氏")} if "const" in t else t for t in atom["args"]
        ]
    return answer


def is_at_premise(planted: Planted, found):
    if planted.premise:
        return any(fault.premise == planted.premise for fault in found)
    names = [atom["predicate"] for atom in planting.atoms([planted.right])]
    lost = [fault.expected for fault in found if fault.path == "premises"]
    return any(all(name in each for name in names) for each in lost)


def is_at_term(planted: Planted, found):
    """The fault is named at the changed part, or at the ¬ just round it or inside it."""
    if not planted.premise:
        return is_at_premise(planted, found)
    wanted = f"premises[{planted.premise - 1}]{planted.path}".replace(".not", "")
    return any(f.path.replace(".not", "") == wanted and f.kind != "other" for f in found)
