"""Generated sentences in Japanese. Each claim ends in a form that can also stand before a noun."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from proofmill.studies.logic.datasets.aac.statements import Group, Term
from proofmill.studies.logic.datasets.chains.chance import Chance
from proofmill.studies.logic.datasets.chains.sentences import (
    Claim,
    Fact,
    OneOf,
    Sentence,
    Tie,
    Towards,
)
from proofmill.studies.logic.datasets.chains.vocabulary import Word

_CONDITIONAL = ("誰であれ、{0}ならば、その人は{1}。", "どの人についても、{0}場合、その人は{1}。")
_RELATIVE = ("{0}人は、例外なく{1}。", "{0}人は、誰であっても{1}。")
_TOWARDS = {
    "some": ("{1}のうち少なくとも一人を{0}している", "{1}を一人以上{0}している"),
    "every": ("すべての{1}を{0}している", "{1}の全員を{0}している"),
    "no": ("{1}のうち誰のことも{0}していない", "{1}を一人も{0}していない"),
    "part": ("{1}のうち一部の人だけを{0}している", "{1}の全員ではなく一部を{0}している"),
}


@dataclass(frozen=True)
class Japanese:
    words: Mapping[str, Word]

    def text(self, premises: Sequence[str], conclusion: str) -> str:
        return "\n".join([*premises, f"結論：{conclusion}"])

    def sentence(self, sentence: Sentence, chance: Chance) -> str:
        if isinstance(sentence, Fact):
            return f"{self.words[sentence.person].ja}は{self._says(sentence.claim, chance)}。"
        condition, claim = sentence.condition, sentence.claim
        met, meets = self._says(condition, chance), self._says(claim, chance)
        # The frames are restricted as the English ones are, and for the same reasons.
        frames: list[str] = []
        frames += [] if isinstance(condition, Towards | Tie) else _CONDITIONAL
        frames += [] if isinstance(claim, Towards) else _RELATIVE
        options = [frame.format(met, meets) for frame in frames]
        if isinstance(claim, Term):
            # すべて before a denial can mean "not all", so a denial says that there is nobody.
            noun = self._noun(claim)
            end = f"の中に、{noun}は一人もいない。" if claim.negated else f"はみな、{meets}。"
            options.append(f"{met}人{end}")
            if isinstance(condition, Term) and not condition.negated:
                options.append(f"{self._noun(condition)}{end}")
        return chance.choice(options)

    def _says(self, claim: Claim, chance: Chance) -> str:
        match claim:
            case Term():
                return self._noun(claim) + ("ではない" if claim.negated else "である")
            case Group():
                return chance.choice(self._group(claim, chance))
            case OneOf():
                pair = f"{self._noun(claim.first)}と{self._noun(claim.second)}"
                return pair + chance.choice(("のどちらか一方だけである", "のちょうど一方である"))
            case Towards():
                kind = self._noun(claim.kind) + "ではない人" * claim.kind.negated
                frame = chance.choice(_TOWARDS[claim.quantity])
                return frame.format(self.words[claim.verb].ja, kind)
            case Tie():
                verb = self.words[claim.verb].ja
                other = self.words[claim.other].ja if claim.other else "自分自身"
                return (
                    f"{other}によって{verb}されている"
                    if claim.passive
                    else f"{other}を{verb}している"
                )

    def _group(self, group: Group, chance: Chance) -> tuple[str, str]:
        terms = [part for part in group.parts if isinstance(part, Term)]
        nouns = [self._noun(term) for term in terms]
        listed, also = "と".join(nouns), "でも".join(nouns)
        if group.negated and group.connective == "and":
            return f"{listed}を兼ねていない", f"「{also}でもある」には当てはまらない"
        if group.negated:
            return f"{also}でもない", f"{listed}のどちらでもない"
        clauses = [self._says(term, chance) for term in terms]
        quoted = "と".join(f"「{clause}」" for clause in clauses)
        if group.connective == "and":
            first = nouns[0] + ("ではなく" if terms[0].negated else "であり")
            has_denial = any(term.negated for term in terms)
            both = f"{quoted}の両方に当てはまる" if has_denial else f"{also}でもある"
            return f"{first}、かつ{clauses[1]}", both
        one = "一方" if len(terms) == 2 else "一つ"
        return (
            f"{'か'.join(clauses)}かの少なくとも{one}に当てはまる",
            f"{quoted}の少なくとも{one}を満たす",
        )

    def _noun(self, term: Term) -> str:
        return self.words[term.letter].ja
