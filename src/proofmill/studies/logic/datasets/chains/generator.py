"""Draws triplets, gives them words, and has Z3 certify each label.

A chain's links are AAC's schemes, and arguments with relations and nested quantifiers. Every
premise of the chain is needed, and no other premises settle the conclusion. `logic_samples.chain`
lists them.

The three versions of the fork differ in a term, negation, connective, quantifier, relation,
individual or direction (`edit_kind`). The branches are drawn alike, so their form does not reveal
the label. Two decoy chains lead to the branches from facts about other people. `distractors` adds
premises that lead nowhere, and all are shuffled. That makes 3 × (`depth` + 1) + `distractors`.

Nouns and names are invented. With `names = "ordinary"` the nouns are occupations, and the
conclusion is about someone famous. `by = ["belief"]` then compares conclusions that agree with
common belief and those that clash with it. Japanese problems get the prompts whose names end in
`_ja`.

A `seed` gives the same problems on every version of Python. `fresh` draws new ones each UTC day or
ISO week. `logic_samples.seed` records the draw, such as `0/2027-W01`, and `fresh = "2027-W01"`
gives it again. A run that is cut short is finished on the same problems, and `run --offline` uses
the last period that got replies.
"""

from collections.abc import Iterator, Mapping
from itertools import islice

from proofmill.files import digest
from proofmill.studies.logic.datasets.aac.statements import Term
from proofmill.studies.logic.datasets.chains import vocabulary
from proofmill.studies.logic.datasets.chains.certificate import RESOURCE_LIMIT, is_certain
from proofmill.studies.logic.datasets.chains.chance import Chance
from proofmill.studies.logic.datasets.chains.english import English
from proofmill.studies.logic.datasets.chains.forks import CONCLUDED, EDITS, Triplet, draw_triplet
from proofmill.studies.logic.datasets.chains.japanese import Japanese
from proofmill.studies.logic.datasets.chains.links import SUBJECT
from proofmill.studies.logic.datasets.chains.sentences import Sentence, formula
from proofmill.studies.logic.datasets.chains.vocabulary import Word
from proofmill.studies.logic.datasets.samples import LABELS, Sample
from proofmill.studies.logic.fol.contexts import Context
from proofmill.studies.logic.fol.jsonfol import Argument
from proofmill.studies.logic.settings import Generate

_LANGUAGES: dict[str, type[English | Japanese]] = {"en": English, "ja": Japanese}
_BELIEFS = ("agrees", "clashes")


def generate(settings: Generate, seed: str) -> Iterator[Sample]:
    """Each triplet has a seed of its own, so more of them change none of the others."""
    for depth in settings.depths:
        numbers = range(settings.per_depth)
        samples = (each for number in numbers for each in _samples(settings, seed, depth, number))
        yield from islice(samples, settings.per_depth)


def _samples(settings: Generate, seed: str, depth: int, number: int) -> Iterator[Sample]:
    # Neither the language nor the names count, so that their results can be compared by id.
    key = digest([seed, depth, settings.distractors, number])[:12]
    edit = [*EDITS][(depth + number) % len(EDITS)]
    triplet = draw_triplet(depth, edit, settings.distractors, Chance(key, "form"))
    belief = _BELIEFS[(depth + number) % 2] if settings.names == "ordinary" else None
    words = _words(triplet, belief, Chance(key, "words"))
    names = {
        letter: vocabulary.third_person(word.en) if letter.startswith("v") else word.en
        for letter, word in words.items()
    }
    language = _LANGUAGES[settings.language](words)

    context = Context(RESOURCE_LIMIT)
    first, fork, chance = triplet.problems[0], triplet.fork, Chance(key, "wording")
    sentences: list[Sentence] = [*first.premises[:fork], *first.premises[fork + 1 :]]
    lines = [language.sentence(each, chance) for each in sentences]
    formulas = [formula(each, names) for each in sentences]
    conclusion = language.sentence(triplet.conclusion, chance)
    triplet_id = f"d{depth}-{key}"
    for letter, problem in zip("abc", triplet.problems, strict=True):
        # Each version of the fork makes the same draws, so that they differ in the edit alone.
        line = language.sentence(problem.premises[fork], Chance(key, "fork"))
        argument = Argument(
            premises=(*formulas[:fork], formula(problem.premises[fork], names), *formulas[fork:]),
            conclusion=formula(triplet.conclusion, names),
        )
        if not is_certain(argument, problem.label, problem.chain, context):
            # Drawing another instead would make the problems depend on Z3's version.
            raise RuntimeError(f"Z3 does not confirm the label of {triplet_id}-{letter}")
        yield Sample(
            sample_id=f"{triplet_id}-{letter}",
            pair_id=triplet_id,
            cluster_id=triplet_id,
            text=language.text([*lines[:fork], line, *lines[fork:]], conclusion),
            label=problem.label,
            label_count=len(LABELS),
            formulas=argument.to_json(),
            depth=depth,
            language=settings.language,
            chain=[position + 1 for position in problem.chain],
            edit_kind=edit,
            edit_distance=triplet.distance,
            edit=line,
            belief=belief,
            seed=seed,
            distractors=settings.distractors,
        )


def _words(triplet: Triplet, belief: str | None, chance: Chance) -> Mapping[str, Word]:
    """A word for each letter. Ordinary ones, if the conclusion is to agree or clash with belief."""
    invented = vocabulary.invented_words(chance)
    pools = {
        "n": vocabulary.ordinary_words(vocabulary.NOUNS if belief else (), invented, chance),
        "v": vocabulary.ordinary_words(vocabulary.VERBS, invented, chance),
        "p": (Word(word.en.title(), f"{word.ja}氏") for word in invented),
    }
    words = {
        f"{kind}{number}": next(pool)
        for kind, pool in pools.items()
        for number in range(triplet.letters[kind])
    }
    if not belief:
        return words
    words[SUBJECT], known_as = chance.choice(vocabulary.FAMOUS)
    agrees, claim = belief == "agrees", triplet.conclusion.claim
    assert isinstance(claim, Term)
    words[CONCLUDED] = known_as if agrees != claim.negated else chance.choice(vocabulary.UNLIKELY)
    return words
