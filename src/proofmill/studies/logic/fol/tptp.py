"""Writes an argument as a TPTP problem, with the same identifiers as in SMT-LIB."""

import json

from proofmill.studies.logic.fol import jsonfol as fol
from proofmill.studies.logic.fol.smtlib import Identifiers, encode

_CONNECTIVES = {fol.And: "&", fol.Or: "|", fol.Implies: "=>", fol.Iff: "<=>", fol.Xor: "<~>"}


def tptp_problem(argument: fol.Argument) -> str:
    identifiers = encode(argument).identifiers
    # TPTP is ASCII throughout, comments included.
    lines = [f"% {each} is {json.dumps(symbol.name)}" for symbol, each in identifiers.items()]
    for number, premise in enumerate(argument.premises, start=1):
        lines.append(f"fof(premise_{number}, axiom, {_write(premise, identifiers)}).")
    lines.append(f"fof(conclusion, conjecture, {_write(argument.conclusion, identifiers)}).")
    return "\n".join(lines)


def _write(node: fol.Node, identifiers: Identifiers, bound: tuple[str, ...] = ()) -> str:
    if isinstance(node, fol.Quantified):
        bound = (*bound, node.variable)
    parts = [_write(child, identifiers, bound) for child in fol.children(node)]
    match node:
        case fol.Var() if node.var in bound:
            return f"X{bound.index(node.var)}"
        case fol.Var() | fol.Const() | fol.Function() | fol.Atom():
            return identifiers[fol.symbol_of(node)] + (f"({', '.join(parts)})" if parts else "")
        case fol.Quantified():
            quantifier = "!" if node.quantifier == "forall" else "?"
            return f"({quantifier} [X{bound.index(node.variable)}] : {parts[0]})"
        case fol.Equals():
            return f"({parts[0]} = {parts[1]})"
        case fol.Not():
            return f"~ {parts[0]}"
    return "(" + f" {_CONNECTIVES[type(node)]} ".join(parts) + ")"
