"""Vocabularies that take the place of a generator config's own in a training set."""

from collections.abc import Sequence
from random import Random

from proofmill.studies.logic.datasets.aac.config import ConfigDomain
from proofmill.studies.logic.datasets.built_in.vocabulary import (
    DOMAINS,
    Domain,
    draw_individual,
    draw_name,
)
from proofmill.studies.logic.datasets.chains.chance import Chance
from proofmill.studies.logic.datasets.chains.vocabulary import (
    NOUNS,
    VERBS,
    invented_word,
    participle,
)

_NAMES_PER_DOMAIN = 500
_WIDE_DOMAINS = 300
_NAMES_PER_WIDE_DOMAIN = 24
_PREPOSITIONS = ("of", "of", "of", "of", "of", "to", "for", "in")
_RELATIONS = [each for domain in DOMAINS for each in domain.relations.split(", ")]
_OPENINGS = ["", *(opening for domain in DOMAINS for opening in domain.openings)]


def _built_in(kinds: Sequence[str]) -> list[ConfigDomain]:
    """Relations and names are mixed over all domains: a narrow set teaches no copying."""
    rng = Random(0)
    return [
        ConfigDomain(
            id=f"built-in {kind}",
            type=kind,
            subjects=[
                draw_individual(domain, rng)
                for domain in DOMAINS
                if domain.of_people == (kind == "persons")
                for _ in range(_NAMES_PER_DOMAIN)
            ],
            objects=[
                draw_name(domain, rng) for domain in DOMAINS for _ in range(_NAMES_PER_DOMAIN)
            ],
            relations=[f"{each} ${{name}}" for each in _RELATIONS],
            intros=_OPENINGS,
        )
        for kind in kinds
    ]


def _wide(kinds: Sequence[str]) -> list[ConfigDomain]:
    """A relation is seldom met twice, so the model can only copy it."""
    return [
        _small_domain(kind, Chance("training", kind, number))
        for kind in kinds
        for number in range(_WIDE_DOMAINS)
    ]


def _small_domain(kind: str, chance: Chance) -> ConfigDomain:
    """Its relations share words, and so do its names, since those are easily mixed up."""

    def noun() -> str:
        return (chance.choice(NOUNS) if chance.below(3) else invented_word(chance)).en

    def qualifier() -> str:
        return participle(chance.choice(VERBS).en) if chance.coin() else noun()

    def name() -> str:
        words = [invented_word(chance).en if chance.coin() else noun()]
        words += [chance.choice(shared) for _ in range(chance.choice((0, 0, 1, 1, 2)))]
        return " ".join(chance.shuffled(dict.fromkeys(words))).title()

    heads = [f"{noun()} {chance.choice(_PREPOSITIONS)}" for _ in range(2)]
    heads.append(chance.choice(_RELATIONS))
    qualified = [
        f"{qualifier()}{chance.choice('   -')}{chance.choice(heads)}" for _ in range(len(heads))
    ]
    shared = [qualifier() for _ in range(_NAMES_PER_WIDE_DOMAIN // 2)]
    return ConfigDomain(
        id=f"wide {kind}",
        type=kind,
        subjects=[name() for _ in range(_NAMES_PER_WIDE_DOMAIN)],
        objects=[name() for _ in range(_NAMES_PER_WIDE_DOMAIN)],
        relations=[f"{each} ${{name}}" for each in (*heads, *qualified)],
        intros=_OPENINGS,
    )


def wide_built_in_domains() -> list[Domain]:
    """The wide vocabulary, for the built-in wordings."""
    return [
        Domain(
            each.id,
            each.type == "persons",
            tuple(filter(None, _OPENINGS)),
            relations=", ".join(relation.removesuffix(" ${name}") for relation in each.relations),
            name_forms=", ".join(each.objects),
            kinds=", ".join(noun.en for noun in NOUNS),
            individual_forms=", ".join(each.subjects),
        )
        for each in _wide(["persons", "things"])
    ]


VOCABULARIES = {"built-in": _built_in, "wide": _wide}
