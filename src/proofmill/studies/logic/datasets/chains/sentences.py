"""What a generated premise can say, and its formula.

Letters stand for words until a problem is worded: `n0` for a noun, `v0` for a verb, `p0` for a
person.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from proofmill.studies.logic.datasets.aac.statements import Group, Term
from proofmill.studies.logic.fol import jsonfol as fol


@dataclass(frozen=True)
class OneOf:
    """Is one of two things, and not both."""

    first: Term
    second: Term


@dataclass(frozen=True)
class Towards:
    """Stands in a relation to some, every or no person of a kind, or to a part of them only."""

    verb: str
    quantity: Literal["some", "every", "no", "part"]
    kind: Term


@dataclass(frozen=True)
class Tie:
    """Stands in a relation to one person, or with no `other` to themselves."""

    verb: str
    other: str | None
    passive: bool = False


Claim = Term | Group | OneOf | Towards | Tie


@dataclass(frozen=True)
class Fact:
    person: str
    claim: Claim


@dataclass(frozen=True)
class Rule:
    """Whoever meets the condition meets the claim."""

    condition: Claim
    claim: Claim


Sentence = Fact | Rule

_X, _Y = fol.Var(var="x"), fol.Var(var="y")


def opposite(term: Term) -> Term:
    return Term(term.letter, not term.negated)


def formula(sentence: Sentence, names: Mapping[str, str]) -> fol.Formula:
    if isinstance(sentence, Fact):
        return _said_of(fol.Const(const=names[sentence.person]), sentence.claim, names)
    condition, claim = (_said_of(_X, each, names) for each in (sentence.condition, sentence.claim))
    return _all(_X, condition, claim)


def _said_of(subject: fol.Term, claim: Claim, names: Mapping[str, str]) -> fol.Formula:
    plain: fol.Formula
    match claim:
        case Term():
            plain = fol.Atom(predicate=names[claim.letter], args=(subject,))
        case Group():
            parts = tuple(_said_of(subject, part, names) for part in claim.parts)
            plain = (fol.And if claim.connective == "and" else fol.Or)(operands=parts)
        case OneOf():
            first, second = (_said_of(subject, each, names) for each in (claim.first, claim.second))
            return fol.Xor(operands=(first, second))
        case Tie():
            other = fol.Const(const=names[claim.other]) if claim.other else subject
            args = (other, subject) if claim.passive else (subject, other)
            return fol.Atom(predicate=names[claim.verb], args=args)
        case Towards():
            return _quantified(subject, claim, names)
    return fol.Not(operand=plain) if claim.negated else plain


def _quantified(subject: fol.Term, claim: Towards, names: Mapping[str, str]) -> fol.Formula:
    kind = _said_of(_Y, claim.kind, names)
    related = fol.Atom(predicate=names[claim.verb], args=(subject, _Y))
    unrelated = fol.Not(operand=related)
    match claim.quantity:
        case "some":
            return _some(_Y, kind, related)
        case "every":
            return _all(_Y, kind, related)
        case "no":
            return _all(_Y, kind, unrelated)
        case "part":
            return fol.And(operands=(_some(_Y, kind, related), _some(_Y, kind, unrelated)))


def _all(variable: fol.Var, condition: fol.Formula, claim: fol.Formula) -> fol.Formula:
    body = fol.Implies(antecedent=condition, consequent=claim)
    return fol.Quantified(quantifier="forall", variable=variable.var, formula=body)


def _some(variable: fol.Var, *claims: fol.Formula) -> fol.Formula:
    body = fol.And(operands=claims)
    return fol.Quantified(quantifier="exists", variable=variable.var, formula=body)
