"""Scripted replies as long as a reasoning model's. No model wrote them.

They name labels all the way through, as real reasoning does.
"""

import random
from itertools import product

SIZE = 8_000

_SENTENCES = (
    "Premise {n} says that every {a} is a {b}, so being a {a} is enough for being a {b}.",
    "Suppose that {name} is a {a} but not a {b}.",
    "If it were true that no {a} is a {b}, then {name} could not be a {c}.",
    "Wait, let me read premise {n} again: it speaks of a {a}, and not of a {b}.",
    "By contraposition, whoever is not a {b} is not a {a} either.",
    "That would make premise {n} false, so {name} has to be a {c}.",
    "Hmm, does it matter whether some {a} is also a {c}?",
    "Write {A}(x) for a {a} and {B}(x) for a {b}, which gives ∀x ({A}(x) → ¬{B}(x)).",
    "So far I have {n} facts about {name}, and none of them mentions a {c}.",
    "The step from {a} to {b} is valid, but the converse need not hold.",
    "Can I find a case in which the premises are true and the conclusion is false?",
    "Take a world of {n} people, where only {name} is a {a} and nobody is a {c}.",
    "The conclusion claims something of each {c}, while this only concerns a {b}.",
    "Okay, so either {name} is a {a}, or else {name} is both a {b} and a {c}.",
    "That doesn't settle the answer yet.\n",
    "\n**Step {n}.** Check what follows for a {a} of {name}.\n",
)
_SYLLABLES = [a + b for a, b in product("bdfgklmprstvz", ("a", "e", "i", "o", "un", "el", "or"))]
_TERMS = 200


def long_reply(seed: int, label: str, size: int = SIZE) -> str:
    """Reasoning of about `size` characters, which ends in the label."""
    chance = random.Random(seed)
    terms = ["".join(chance.choices(_SYLLABLES, k=3)) for _ in range(_TERMS)]
    sentences, length = [], 0
    while length < size:
        a, b, c, name = chance.choices(terms, k=4)
        words = {"a": a, "b": b, "c": c, "A": a.title(), "B": b.title(), "name": name.title()}
        sentences.append(chance.choice(_SENTENCES).format(n=chance.randrange(1, 10), **words))
        length += len(sentences[-1]) + 1
    return f"{' '.join(sentences)}\n\nAnswer: {label}"
