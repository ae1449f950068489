"""Random formulas, and writers for the notations that people use. They share nothing with src."""

from dataclasses import dataclass
from random import Random

from proofmill.studies.logic.fol import jsonfol as fol

STRENGTH = {fol.Iff: 1, fol.Implies: 2, fol.Or: 3, fol.Xor: 3, fol.And: 4}
FULL_WIDTH = {code: code + 0xFEE0 for code in range(0x21, 0x7F)}


@dataclass(frozen=True)
class Notation:
    connectives: str  # not, and, or, xor, implies, iff and differs, with spaces between
    forall: str
    exists: str
    between: str | None = None  # the variables of one quantifier
    name: str = "{}"
    brackets: tuple[str, str] = ("(", ")")
    space: str = " "
    around: str = "{}"


UNICODE = "¬ ∧ ∨ ⊕ → ↔ ≠"
LATEX = r"\neg \land \lor \oplus \rightarrow \leftrightarrow \neq"
NOTATIONS = {
    "folio": Notation(UNICODE, "∀{} ", "∃{} "),
    "unspaced": Notation(UNICODE, "∀{}", "∃{}", ",", space=""),
    "dots": Notation("¬ ∧ ∨ ⊻ ⇒ ⇔ ≠", "∀{}. ", "∃{}.", " "),
    "colons": Notation("¬ ∧ ∨ ⊕ ⟶ ⟷ ≠", "∀{}: ", "∃{}: ", ", ", around="`{}`"),
    "commas": Notation(UNICODE, "∀ {}, ", "∃ {}, ", " ", around="**{}**"),
    "textbook": Notation("∼ & v ⊕ ⊃ ≡ ≠", "(∀{})", "(∃{})", brackets=("[", "]")),
    "nltk": Notation("- & | xor -> <-> !=", "all {}.", "exists {}.", " "),
    "prover9": Notation("- & | xor -> <-> !=", "all {} ", "exists {} ", around="{}."),
    "unspaced ascii": Notation("! && || ⊕ => <=> !=", "forall {} ", "exists {} ", " ", space=""),
    "slashes": Notation(r"~ /\ \/ xor --> <--> <>", "forall {}, ", "exists {}, ", " "),
    "words": Notation(
        "NOT AND OR XOR IMPLIES IFF /=", "for all {}: ", "there exists {} such that "
    ),
    "latex": Notation(
        LATEX, r"\forall {} \, ", r"\exists {}\; ", ", ", r"\text{{{}}}", around="${}$"
    ),
    "display latex": Notation(
        r"\lnot \wedge \vee \veebar \implies \iff \ne",
        r"\forall_{{{}}} ",
        r"\exists {} .\ ",
        name=r"\mathrm{{{}}}",
        brackets=(r"\left(", r"\right)"),
        around=r"\[ {} \]",
    ),
}


def random_formula(rng: Random, bound=(), depth=4):
    """A closed formula, in which every quantifier binds something."""
    kinds = [*STRENGTH, fol.Not, fol.Quantified, fol.Quantified, fol.Quantified, None]
    kind = rng.choice(kinds) if depth else None
    if kind is None:
        terms = [random_term(rng, bound) for _ in range(2)]
        if rng.random() < 0.2:
            return fol.Equals(terms=terms)
        predicate, arity = rng.choice([("Rain", 0), ("P", 1), ("has_wings", 1), ("Near", 2)])
        return fol.Atom(predicate=predicate, args=terms[:arity])
    if kind is fol.Quantified:
        variable = rng.choice(["x", "y", "z1"])
        body = random_formula(rng, (*bound, variable), depth - 1)
        quantifier = rng.choice(["forall", "exists"])
        if f'"var":"{variable}"' not in body.model_dump_json():
            return body
        return fol.Quantified(quantifier=quantifier, variable=variable, formula=body)
    left, right = (random_formula(rng, bound, depth - 1) for _ in range(2))
    if kind is fol.Not:
        return fol.Not(operand=left)
    if kind is fol.Implies:
        return fol.Implies(antecedent=left, consequent=right)
    return kind(operands=(left, right))


def random_term(rng, bound):
    if rng.random() < 0.15:
        return fol.Function(function="nest_of", args=[random_term(rng, bound)])
    if bound and rng.random() < 0.8:
        return fol.Var(var=rng.choice(bound))
    return fol.Const(const=rng.choice(["ada", "Bo", "y2001"]))


def write(formula, notation: Notation, rng: Random) -> str:
    """Brackets are left out, now and then, where precedence allows it."""
    kinds = (fol.Not, fol.And, fol.Or, fol.Xor, fol.Implies, fol.Iff, "differs")
    signs = dict(zip(kinds, notation.connectives.split(), strict=True))

    def name(text):
        return notation.name.format(text.replace("_", r"\_")) if "\\" in notation.name else text

    def applied(symbol, args):
        return name(symbol) + (f"({f',{notation.space}'.join(map(term, args))})" if args else "")

    def term(each):
        if isinstance(each, fol.Function):
            return applied(each.function, each.args)
        return each.var if isinstance(each, fol.Var) else name(each.const)

    def bracketed(each):
        return written(each).join(notation.brackets)

    def operand(each, strength):
        is_weak = STRENGTH.get(type(each), 5) <= strength
        return bracketed(each) if is_weak or rng.random() < 0.2 else written(each)

    def written(each):
        match each:
            case fol.Atom():
                return applied(each.predicate, each.args)
            case fol.Equals():
                return " = ".join(map(term, each.terms))
            case fol.Not(operand=fol.Equals(terms=terms)):
                return f" {signs['differs']} ".join(map(term, terms))
            case fol.Not():
                return (
                    signs[fol.Not] + " " * signs[fol.Not][-1].isalpha() + operand(each.operand, 4)
                )
            case fol.Quantified(quantifier=quantifier, formula=body):
                variables = [each.variable]
                while notation.between and getattr(body, "quantifier", None) == quantifier:
                    variables, body = [*variables, body.variable], body.formula
                prefix = getattr(notation, quantifier).format(
                    (notation.between or "").join(variables)
                )
                return prefix + (written(body) if hasattr(body, "quantifier") else bracketed(body))
        parts = (operand(part, STRENGTH[type(each)]) for part in fol.children(each))
        return f"{notation.space}{signs[type(each)]}{notation.space}".join(parts)

    return notation.around.format(written(formula))
