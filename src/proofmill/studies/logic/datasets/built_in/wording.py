"""Puts a statement into English. It is built from its parts, so that it is never ambiguous."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from random import Random

from proofmill.reading.patterns import regex
from proofmill.studies.logic.datasets.aac.statements import Group, Property, Statement, Term

_VOWEL_SOUND = regex(
    r"(?i:(?!eu|ewe|one\b|uni[^mndl]|u[bkrst][aeiou])[aeiouàáâäèéêíóöü]|heir|hono|hones|hour)"
    r"|8|[FHLMNRSX][B-DF-HJ-NP-TV-Z]+\b"
)
_PEOPLE = {"some": "someone", "any": "anyone", "who": "who", "ever": "whoever", "noun": "person"}
_THINGS = {
    "some": "something",
    "any": "anything",
    "who": "that",
    "ever": "whatever",
    "noun": "thing",
}


def with_article(phrase: str) -> str:
    return f"{'an' if _VOWEL_SOUND.match(phrase) else 'a'} {phrase}"


def sentence(lead: str, clause: str) -> str:
    """A clause after a lead such as "Next,", or after none."""
    text = f"{lead.strip()} {clause.strip()}".strip()
    return text[:1].upper() + text[1:]


@dataclass(frozen=True)
class Wording:
    """Words statements, with a name or a noun phrase for each letter."""

    names: Mapping[str, str]
    of_people: bool

    def clause(self, statement: Statement, rng: Random, *, has_twin: bool = False) -> str:
        """With `has_twin`, it uses only frames that stay natural if the last term is negated."""
        if statement.individual:
            return f"{self.names[statement.individual]} {self._is(statement.claim, rng)}"
        subject, claim = _subject_and_claim(statement)
        frames = (
            _universal_frames(subject, claim, has_twin)
            if statement.about == "all"
            else _existential_frames(subject, claim)
        )
        return rng.choice(frames).format(
            **(_PEOPLE if self.of_people else _THINGS),
            kind=self.names[subject.letter] if isinstance(subject, Term) else "",
            subject=self._is(subject, rng),
            claim=self._is(claim, rng),
            opposite=self._is(replace(claim, negated=not claim.negated), rng),
        )

    def _is(self, prop: Property, rng: Random) -> str:
        if isinstance(prop, Term):
            return f"is {'not ' if prop.negated else ''}{self._noun(prop)}"
        terms = [part for part in prop.parts if isinstance(part, Term)]
        *others, last = map(self._noun, terms)
        first = ", ".join(others)
        if prop.negated:
            return rng.choice(_DENIALS[prop.connective, terms[-1].negated]).format(first, last)
        # With the verb repeated, a "not" cannot be read as reaching over the next term.
        options = [f" {prop.connective} ".join(self._is(term, rng) for term in terms)]
        if not any(term.negated for term in terms[:-1]):
            options.append(f"is {first} {prop.connective} {'not ' * terms[-1].negated}{last}")
        if prop.connective == "and" and len(terms) == 2 and not any(t.negated for t in terms):
            options += [f"is both {first} and {last}", f"is {first} as well as {last}"]
        return rng.choice(options)

    def _noun(self, term: Term) -> str:
        return with_article(self.names[term.letter])


# By connective, and whether the second term is itself negated.
_DENIALS = {
    ("and", False): ("is not both {} and {}", "is not at once {} and {}"),
    ("and", True): ("is not {} without also being {}", "is never {} without being {}"),
    ("or", False): ("is neither {} nor {}",),
    ("or", True): ("neither is {} nor fails to be {}",),
}


def _subject_and_claim(statement: Statement) -> tuple[Property, Property]:
    if statement.condition:
        return statement.condition, statement.claim
    assert isinstance(statement.claim, Group)
    *subject, claim = statement.claim.parts
    return subject[0] if len(subject) == 1 else Group("and", tuple(subject)), claim


def _is_plain(prop: Property) -> bool:
    return isinstance(prop, Term) and not prop.negated


def _universal_frames(subject: Property, claim: Property, has_twin: bool) -> list[str]:
    frames = [
        "if {some} {subject}, then that {noun} {claim}",
        "if a {noun} {subject}, that {noun} {claim}",
        "whenever {some} {subject}, that same {noun} {claim}",
        "{any} {who} {subject} {claim}",
        "{ever} {subject} {claim}",
    ]
    if _is_plain(subject):
        frames.append("any {kind} {claim}")
    if has_twin or not isinstance(claim, Term):
        return frames
    # "Every F is not G" has two readings, so a denial takes "no".
    start, end = ("no", "{opposite}") if claim.negated else ("every", "{claim}")
    frames.append(f"{start} {{noun}} {{who}} {{subject}} {end}")
    if _is_plain(subject):
        frames.append(f"{start} {{kind}} {end}")
    return frames


def _existential_frames(subject: Property, claim: Property) -> list[str]:
    frames = [
        "at least one {noun} {who} {subject} {claim}",
        "there is {some} {who} {subject} and {who} {claim}",
    ]
    if _is_plain(subject):
        frames += ["at least one {kind} {claim}", "some {kind} {claim}"]
    if isinstance(claim, Term):
        frames.append("{some} {subject} and {claim}")
    return frames
