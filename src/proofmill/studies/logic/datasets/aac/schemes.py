"""The 71 valid argument schemes of the Artificial Argument Corpus (AAC), under its own ids."""

from dataclasses import dataclass
from functools import cached_property

from proofmill.studies.logic.datasets.aac.statements import Group, Statement, read_statement

VARIANTS = ("base_scheme", "negation_variant", "complex_predicates", "de_morgan")
_BASE, _NEGATION, _COMPLEX, _DE_MORGAN = VARIANTS

_FORMS = {
    "Modus barbara": {
        "mb0": (_BASE, "all F > G; a F ∴ a G"),
        "mb1": (_NEGATION, "all ~F > G; a ~F ∴ a G"),
        "mb2": (_NEGATION, "all F > ~G; a F ∴ a ~G"),
        "mb3": (_COMPLEX, "all F & H > G; a F; a H ∴ a G"),
        "mb4": (_COMPLEX, "all F | H > G; a F ∴ a G"),
        "mb5": (_COMPLEX, "all F | H > G; a H ∴ a G"),
        "mb6": (_DE_MORGAN, "all ~(F & H) > G; a ~F ∴ a G"),
        "mb7": (_DE_MORGAN, "all ~F & ~H > G; a ~(F | H) ∴ a G"),
    },
    "Generalized modus tollens": {
        "gmt0": (_BASE, "all F > G; a ~G ∴ a ~F"),
        "gmt1": (_NEGATION, "all F > ~G; a G ∴ a ~F"),
        "gmt2": (_NEGATION, "all ~F > G; a ~G ∴ a F"),
        "gmt3": (_COMPLEX, "all F > G & H; a ~G ∴ a ~F"),
        "gmt4": (_COMPLEX, "all F | G > H; a ~H ∴ a ~(F | G)"),
        "gmt5": (_DE_MORGAN, "all F > G | H; a ~G; a ~H ∴ a ~F"),
        "gmt6": (_DE_MORGAN, "all F > G & H; a ~G | ~H ∴ a ~F"),
        "gmt7": (_DE_MORGAN, "all F > ~(G | H); a G ∴ a ~F"),
    },
    "Hypothetical Syllogism 1": {
        "hyps10": (_BASE, "all F > G; all G > H ∴ all F > H"),
        "hyps11": (_NEGATION, "all ~F > G; all G > H ∴ all ~F > H"),
        "hyps12": (_NEGATION, "all F > ~G; all ~G > H ∴ all F > H"),
        "hyps13": (_NEGATION, "all F > G; all G > ~H ∴ all F > ~H"),
        "hyps14": (_COMPLEX, "all F & I > G; all G > H ∴ all F & I > H"),
        "hyps15": (_COMPLEX, "all F > G; all G > H | I ∴ all F > H | I"),
        "hyps16": (_COMPLEX, "all F > G; all F > I; all G & I > H ∴ all F > H"),
        "hyps17": (_DE_MORGAN, "all ~F & ~I > G; all G > H ∴ all ~(F | I) > H"),
        "hyps18": (_DE_MORGAN, "all F > G; all G > ~H | ~I ∴ all F > ~(H & I)"),
    },
    "Hypothetical Syllogism 2": {
        "hyps20": (_BASE, "all F > G; all ~H > ~G ∴ all F > H"),
        "hyps21": (_NEGATION, "all F > G; all H > ~G ∴ all F > ~H"),
        "hyps22": (_NEGATION, "all ~F > G; all ~H > ~G ∴ all ~F > H"),
        "hyps23": (_NEGATION, "all F > G; all ~H > ~G ∴ all F > H"),
        "hyps24": (_COMPLEX, "all F & I > ~G; all ~H > G ∴ all F & I > H"),
        "hyps25": (_COMPLEX, "all F > G | I; all H > ~(G | I) ∴ all F > ~H"),
        "hyps26": (_COMPLEX, "all ~F > G; all ~F > I; all ~H > ~(G & I) ∴ all ~F > H"),
        "hyps27": (_DE_MORGAN, "all ~F & ~I > ~G; all ~H > G ∴ all ~(F | I) > H"),
        "hyps28": (_DE_MORGAN, "all F > G | I; all H > ~G & ~I ∴ all F > ~H"),
        "hyps29": (_DE_MORGAN, "all ~F > G; all ~F > I; all ~H > ~G | ~I ∴ all ~F > H"),
    },
    "Hypothetical Syllogism 3": {
        "hyps30": (_BASE, "all F > G; some H & ~G ∴ some H & ~F"),
        "hyps31": (_NEGATION, "all ~F > G; some H & ~G ∴ some H & F"),
        "hyps32": (_NEGATION, "all F > ~G; some H & G ∴ some H & ~F"),
        "hyps33": (_NEGATION, "all G > F; some H & G ∴ some H & F"),
        "hyps34": (_COMPLEX, "all F > G; all F > I; some H & ~(G & I) ∴ some H & ~F"),
        "hyps35": (_COMPLEX, "all ~F > G; some H & I & ~G ∴ some H & I & F"),
        "hyps36": (_COMPLEX, "all F & I > ~G; some H & G ∴ some H & ~(F & I)"),
        "hyps37": (_DE_MORGAN, "all F > G; all F > I; some H & (~G | ~I) ∴ some H & ~F"),
        "hyps38": (_DE_MORGAN, "all ~F > G; some ~G & (~H | ~I) ∴ some F & ~(H & I)"),
        "hyps39": (_DE_MORGAN, "all F & I > ~G; some H & G ∴ some H & (~F | ~I)"),
    },
    "Disjunctive Syllogism": {
        "disjs0": (_BASE, "all F > G | H; all F > ~G ∴ all F > H"),
        "disjs1": (_NEGATION, "all F > ~G | H; all F > G ∴ all F > H"),
        "disjs2": (_NEGATION, "all F > G | H; all G > ~F ∴ all F > H"),
        "disjs3": (_NEGATION, "all F > G | ~H; all F > ~G ∴ all F > ~H"),
        "disjs4": (_COMPLEX, "all F > G | H | I; all F > ~G; all F > ~I ∴ all F > H"),
        "disjs5": (_COMPLEX, "all F & I > G | H; all G > ~(F & I) ∴ all F & I > H"),
        "disjs6": (_COMPLEX, "all F > G | H | I; all F > ~G ∴ all F > H | I"),
        "disjs7": (_DE_MORGAN, "all F & I > G | H; all G > ~F | ~I ∴ all F & I > H"),
        "disjs8": (_DE_MORGAN, "all ~F & ~I > G | H; all G > F | I ∴ all ~(F | I) > H"),
    },
    "Generalized Dilemma": {
        "gdilem0": (_BASE, "all F > G | H; all G > J; all H > J ∴ all F > J"),
        "gdilem1": (_NEGATION, "all F > ~G | ~H; all ~G > J; all ~H > J ∴ all F > J"),
        "gdilem2": (_NEGATION, "all F > G | H; all G > ~J; all H > ~J ∴ all F > ~J"),
        "gdilem3": (_NEGATION, "all F > G | H; all J > ~G; all J > ~H ∴ all F > ~J"),
        "gdilem4": (_COMPLEX, "all F > G | H | I; all G > J; all H > J; all I > J ∴ all F > J"),
        "gdilem5": (_COMPLEX, "all F & I > G | H; all G > J; all H > J ∴ all F & I > J"),
        "gdilem6": (_COMPLEX, "all F > G | H | I; all G > J; all H > J ∴ all F > J | I"),
        "gdilem7": (_DE_MORGAN, "all F > ~(G & H); all ~G > J; all ~H > J ∴ all F > J"),
        "gdilem8": (_DE_MORGAN, "all ~F & ~I > G | H; all G > J; all H > J ∴ all ~J > F | I"),
    },
    "Generalized Contraposition": {
        "gcontrap0": (_BASE, "all F > ~G ∴ all G > ~F"),
        "gcontrap1": (_NEGATION, "all ~F > G ∴ all ~G > F"),
        "gcontrap2": (_NEGATION, "all ~F > ~G ∴ all G > F"),
        "gcontrap3": (_NEGATION, "all F > G ∴ all ~G > ~F"),
        "gcontrap4": (_COMPLEX, "all F & H > ~G ∴ all G > ~(F & H)"),
        "gcontrap5": (_COMPLEX, "all F > ~(G | H) ∴ all G | H > ~F"),
        "gcontrap6": (_DE_MORGAN, "all F & H > ~G ∴ all G > ~F | ~H"),
        "gcontrap7": (_DE_MORGAN, "all F > ~G & ~H ∴ all G | H > ~F"),
    },
}
SCHEMAS = tuple(_FORMS)


@dataclass(frozen=True)
class Scheme:
    """A valid form of argument, with letters for its predicates."""

    id: str
    schema: str
    variant: str
    premises: tuple[Statement, ...]
    conclusion: Statement

    @property
    def flipped(self) -> Statement:
        """The conclusion with its last term negated, which no longer follows."""
        return self.conclusion.flipped(self.conclusion.letters[-1])

    @cached_property
    def term_group(self) -> str | None:
        """How many terms the conclusion ends in, where schema and variant have both kinds."""
        if _ends_in_two_terms(self.conclusion):
            return "two_term"
        has_two_term_peer = any(
            (peer.schema, peer.variant) == (self.schema, self.variant)
            and _ends_in_two_terms(peer.conclusion)
            for peer in SCHEMES.values()
        )
        return "one_term" if has_two_term_peer else None


def _ends_in_two_terms(conclusion: Statement) -> bool:
    claim = conclusion.claim
    if conclusion.about == "some" and isinstance(claim, Group):
        claim = claim.parts[-1]
    return conclusion.individual is None and isinstance(claim, Group)


def _scheme(scheme_id: str, schema: str, variant: str, form: str) -> Scheme:
    *premises, conclusion = map(read_statement, form.replace("∴", ";").split(";"))
    return Scheme(scheme_id, schema, variant, tuple(premises), conclusion)


SCHEMES = {
    scheme_id: _scheme(scheme_id, schema, variant, form)
    for schema, forms in _FORMS.items()
    for scheme_id, (variant, form) in forms.items()
}
