"""The words that replies use for labels, and the labels that each can mean."""

import re
from collections.abc import Iterable, Iterator, Sequence

from proofmill.studies.logic.datasets.samples import INVALID, UNCERTAIN, VALID

_SURELY = r"(?:(?:logical|necessari|valid|deductive|formal)ly ){0,2}"
_NOT = r"[*_]{0,2}not[*_]{0,2} [*_]{0,2}"
_JAPANESE_NOT = r"で?は?(?:ない|ありません)"

# With two labels, False means "does not follow". With three it means "is contradicted", so a
# plain "no" or "invalid" leaves two labels open, and is no answer.
_SYNONYMS = {
    rf"no|invalid|(?:an in|not a )valid argument|{_NOT}{_SURELY}(?:valid|entailed)"
    rf"|does(?: {_NOT}|n['’]t ){_SURELY}follow|non sequitur|(?:a )?fallacy|fallacious"
    r"|not (?:necessarily |always )?true"
    rf"|いいえ|誤り|非妥当|妥当{_JAPANESE_NOT}": {INVALID, UNCERTAIN},
    rf"yes|valid|a valid argument|entailed|entailment|{_SURELY}(?:(?<!\bas )follows|does follow)"
    r"|真|はい|妥当": {VALID},
    r"not (?:necessarily |always )?false": {VALID, UNCERTAIN},
    r"contradicted|偽": {INVALID},
    r"unknown|undetermined|indeterminate|undecidable|(?:not |in|un)determinable"
    r"|inconclusive|neutral|neither(?: true nor false)?"
    r"|can(?:not| not|['’]t) (?:be determined|determine|tell)"
    r"|(?:not enough|insufficient) information(?: to (?:decide|determine|tell))?"
    r"|不明|不確[実定か]|どちらとも[い言]え(?:ない|ません)|判[断定](?:不能|できない|できません)": {
        UNCERTAIN
    },
    # These answer the question, but with no label.
    r"maybe|both|unclear|ambiguous|it depends|n/a"
    r"|(?:partly|partially|probably|likely|possibly) (?:true|false|valid|invalid)": set(),
}
_LONGEST_SYNONYM = 60
_KANJI = "一-龥"
_STOPS = ".\n。?!;"


class Vocabulary:
    """The labels that the prompt offers, and their synonyms. `pattern` matches any of them."""

    def __init__(self, labels: Sequence[str]) -> None:
        # A one-letter label keeps its case: "a" is an article.
        words = {
            re.escape(label) if len(label) > 1 else f"(?-i:{re.escape(label)})": {label}
            for label in labels
        }
        self._own = re.compile("|".join(words), re.I)
        if VALID in labels:
            words |= {UNCERTAIN: {UNCERTAIN}} | _SYNONYMS
        self._meanings = [
            (re.compile(pattern, re.I), frozenset(meant).intersection(labels))
            for pattern, meant in words.items()
        ]
        self.max_length = max([_LONGEST_SYNONYM, *map(len, labels)])
        any_word = "|".join(words)
        self.pattern = rf"(?<![a-z0-9])(?<!非|不|写|虚|真)(?:{any_word})(?![a-z0-9{_KANJI}]|-[a-z])"
        stop = "|".join(re.escape(stop) for stop in _STOPS if stop not in "".join(labels)) or "(?!)"
        self._stop = re.compile(stop)
        self._to_last_stop = re.compile(f"(?s:.*)(?:{stop})")

    def sentences(self, text: str, spans: Iterable[tuple[int, int]]) -> Iterator[tuple[int, int]]:
        """Yields each sentence that overlaps a span. Both go from the end of the text backwards.

        No word, and no list of words, runs from one sentence into the next.
        """
        done = len(text)
        for start, end in spans:
            while start < (end := min(end, done)):
                before = self._to_last_stop.match(text, 0, end - 1)
                stop = self._stop.search(text, end - 1)
                done = before.end() if before else 0
                yield done, stop.end() if stop else len(text)

    def meaning(self, word: str) -> frozenset[str]:
        """The offered labels that `word` may stand for."""
        return next(meant for pattern, meant in self._meanings if pattern.fullmatch(word))

    def is_label(self, word: str) -> bool:
        return self._own.fullmatch(word) is not None
