"""Generated sentences in English. No wording leaves the scope of a "not" or a quantifier open."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from proofmill.studies.logic.datasets.aac.statements import Group, Term
from proofmill.studies.logic.datasets.built_in.wording import with_article
from proofmill.studies.logic.datasets.chains.chance import Chance
from proofmill.studies.logic.datasets.chains.sentences import (
    Claim,
    Fact,
    OneOf,
    Sentence,
    Tie,
    Towards,
    opposite,
)
from proofmill.studies.logic.datasets.chains.vocabulary import Word, participle, third_person

_CONDITIONAL = ("If someone {0}, then that person {1}.", "Whenever a person {0}, that person {1}.")
_RELATIVE = ("Anyone who {0} {1}.", "Whoever {0} {1}.")
_TOWARDS = {
    "some": ("{0} at least one {1}", "{0} some {1} or other"),
    "every": ("{0} every {1}", "{0} each and every {1}"),
    "no": ("{0} no {1}", "{0} not a single {1}"),
    "part": ("{0} at least one {1} but not every {1}", "{0} some {1} but not every {1}"),
}


@dataclass(frozen=True)
class English:
    words: Mapping[str, Word]

    def text(self, premises: Sequence[str], conclusion: str) -> str:
        return "\n".join([*premises, f"Conclusion: {conclusion}"])

    def sentence(self, sentence: Sentence, chance: Chance) -> str:
        if isinstance(sentence, Fact):
            return f"{self.words[sentence.person].en} {self._says(sentence.claim, chance)}."
        condition, claim = sentence.condition, sentence.claim
        met, meets = self._says(condition, chance), self._says(claim, chance)
        # After a second person "that person" could be either, and after "anyone" an "at least
        # one" could be the same one for all.
        frames: list[str] = []
        frames += [] if isinstance(condition, Towards | Tie) else _CONDITIONAL
        frames += [] if isinstance(claim, Towards) else _RELATIVE
        options = [frame.format(met, meets) for frame in frames]
        if isinstance(claim, Term):
            # "Every F is not G" has two readings, so a denial begins with "no".
            start = "No" if claim.negated else "Every"
            end = self._says(opposite(claim), chance) if claim.negated else meets
            options.append(f"{start} person who {met} {end}.")
            if isinstance(condition, Term) and not condition.negated:
                options.append(f"{start} {self._kind(condition)} {end}.")
        return chance.choice(options)

    def _says(self, claim: Claim, chance: Chance) -> str:
        match claim:
            case Term():
                return f"is {'not ' * claim.negated}{self._noun(claim)}"
            case Group():
                return chance.choice(self._group(claim, chance))
            case OneOf():
                either = f"{self._noun(claim.first)} or {self._noun(claim.second)}"
                return f"is {chance.choice(('', 'either '))}{either} but not both"
            case Towards():
                frame = chance.choice(_TOWARDS[claim.quantity])
                return frame.format(third_person(self.words[claim.verb].en), self._kind(claim.kind))
            case Tie():
                verb = self.words[claim.verb].en
                other = self.words[claim.other].en if claim.other else "themselves"
                says = f"is {participle(verb)} by" if claim.passive else third_person(verb)
                return f"{says} {other}"

    def _group(self, group: Group, chance: Chance) -> tuple[str, str]:
        terms = [part for part in group.parts if isinstance(part, Term)]
        *others, last = map(self._noun, terms)
        nouns = ", ".join(others)
        if group.negated and group.connective == "and":
            return f"is not both {nouns} and {last}", f"is not at once {nouns} and {last}"
        if group.negated:
            return f"is neither {nouns} nor {last}", f"is not {nouns} and is not {last} either"
        # With the verb repeated, a "not" cannot be read as reaching over the next term.
        clauses = [self._says(term, chance) for term in terms]
        has_denial = any(term.negated for term in terms)
        if group.connective == "and":
            short = " and also ".join(clauses) if has_denial else f"is both {nouns} and {last}"
            return " and ".join(clauses), short
        inclusive = " (or both)" if len(terms) == 2 else " (possibly more than one)"
        short = f"either {' or '.join(clauses)}" if has_denial else f"is {nouns} or {last}"
        return " or ".join(clauses) + inclusive, short + inclusive

    def _noun(self, term: Term) -> str:
        return with_article(self.words[term.letter].en)

    def _kind(self, term: Term) -> str:
        return "non-" * term.negated + self.words[term.letter].en
