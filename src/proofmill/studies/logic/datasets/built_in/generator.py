"""Generates arguments of every scheme, in Proofmill's own wordings and vocabulary."""

from collections.abc import Callable, Sequence
from functools import partial
from random import Random

from proofmill.files import digest
from proofmill.studies.logic.datasets.aac.schemes import SCHEMES, Scheme
from proofmill.studies.logic.datasets.aac.statements import Statement, gold_formulas
from proofmill.studies.logic.datasets.built_in.vocabulary import (
    DOMAINS,
    Domain,
    draw_individual,
    draw_predicates,
)
from proofmill.studies.logic.datasets.built_in.wording import Wording, sentence
from proofmill.studies.logic.datasets.samples import VALID, Twins, new_sample, with_twin

Maker = Callable[[Random], Twins]
"""Draws a valid argument of one scheme, with its invalid twin."""

_MAX_REPEATS_IN_A_ROW = 50
_OPENINGS = (None, None, "Weigh this reasoning:", "Someone argues like this.")
_FIRST_LEADS = ("", "", "", "Suppose that", "We are told that", "For a start,")
_LATER_LEADS = ("", "", "", "Also,", "Besides,", "Furthermore,", "We also know that")
_CONCLUSION_LEADS = (
    "Consequently,",
    "Accordingly,",
    "As a result,",
    "That means that",
    "One infers that",
    "For these reasons,",
    "The upshot is that",
)


def built_in_makers(domains: Sequence[Domain] = DOMAINS) -> dict[str, Maker]:
    return {scheme.id: partial(_make_twins, scheme, domains) for scheme in SCHEMES.values()}


def draw_twins(make: Maker, scheme_id: str, count: int, seed: int) -> list[Twins]:
    """Draws `count` different pairs, or all there are. A larger count only adds to the list."""
    drawn: dict[str, Twins] = {}
    index = repeats = 0
    while len(drawn) < count and repeats < _MAX_REPEATS_IN_A_ROW:
        twins = make(Random(digest([seed, scheme_id, index])))
        repeats = repeats + 1 if twins[0].sample_id in drawn else 0
        drawn.setdefault(twins[0].sample_id, twins)
        index += 1
    return list(drawn.values())


def _make_twins(scheme: Scheme, domains: Sequence[Domain], rng: Random) -> Twins:
    domain = rng.choice(domains)
    premises = rng.sample(scheme.premises, len(scheme.premises))
    letters = sorted({letter for premise in premises for letter in premise.letters})
    names = dict(zip(letters, draw_predicates(domain, len(letters), rng), strict=True))
    names["a"] = draw_individual(domain, rng)
    wording = Wording(names, domain.of_people)

    opening = rng.choice(_OPENINGS + domain.openings)
    sentences = [opening] if opening else []
    leads = [rng.choice(_FIRST_LEADS), *rng.sample(_LATER_LEADS, len(premises) - 1)]
    for lead, premise in zip(leads, premises, strict=True):
        sentences.append(sentence(lead, f"{wording.clause(premise, rng)}."))
    last_lead, last_seed = rng.choice(_CONCLUSION_LEADS), rng.getrandbits(64)

    def text(conclusion: Statement) -> str:
        clause = wording.clause(conclusion, Random(last_seed), has_twin=True)
        return " ".join([*sentences, sentence(last_lead, f"{clause}.")])

    valid = new_sample(
        text(scheme.conclusion),
        VALID,
        scheme_id=scheme.id,
        domain=domain.name,
        opening=opening,
        formulas=gold_formulas(premises, scheme.conclusion, names),
    )
    return with_twin(valid, text(scheme.flipped), gold_formulas(premises, scheme.flipped, names))
