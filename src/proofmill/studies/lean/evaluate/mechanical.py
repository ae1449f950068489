"""Finds faults that show in an explanation's wording. In doubt, a check reports nothing.

The mechanical checks look for three faults. They miss many cases, so as to raise few false alarms.

- `untranslated`: Lean's syntax, or the name of one of the step's premises, such as `add_comm`. A
  hypothesis's bare name, as in "by hz", passes, since mathematicians name hypotheses too. `hz.symm`
  does not pass.
- `unnecessary`: talk of Lean or its tactics.
- `misinformation`: a one-letter variable that the proof does not have.

They never call a step `correct`. Where they find nothing, its `categories` are empty.
"""

import re
from collections.abc import Set

from proofmill.reading.patterns import regex
from proofmill.reading.unicode import normalize
from proofmill.studies.lean.proofs import Step, Theorem

_LEAN_SYNTAX = regex(
    r"""⊢ | ✝ | <;> | ```lean | :=\s*by\b | \?_ | \?m\.\d | ↑[A-Za-z(]
    | \bfun\s[^\n.]{1,40}(?:=>|↦)
    | \b(?:rw|simp|only|rewrite|linarith)\s\[
    | \b[A-Z][A-Za-z]{1,30}\.[a-z]{1,30}_[a-z]
    | \b(?:Nat|Int|Rat|Real|List|And|Or|Iff|Eq|Exists|Classical|Finset|Set)\.[a-z]
    | \bh\w{0,9}\.(?:mpr?|symm|left|right|[12])\b""",
    re.VERBOSE,
)
# Tactics whose names are no words of mathematical English.
_TACTIC_TALK = regex(
    r"""\b(?: [Tt]actics? | Lean | (?:proof|goal)\sstates? | rw | rwa | simp | simpa | simp_all
    | dsimp | rfl | rcases | rintro | intros | n?linarith | norm_num | norm_cast | push_neg
    | push_cast | by_contra | by_cases | field_simp | ring_nf | gcongr | aesop | exfalso | funext
    )\b | タクティッ?ク""",
    re.VERBOSE,
)
_MATH = regex(r"\$\$?([^$]{1,500})\$|\\\((.{1,500}?)\\\)|`([^`]{1,500})`")
_LATEX_WORDS = regex(
    r"\\(?:text|math|operatorname|begin|end)[a-z]{0,4}\{[^{}]{0,200}\}|\\[A-Za-z]+"
)
_LONE_LETTER = regex(r"(?<![^\W\d_])([A-Za-zα-ω])(?![^\W\d_])")
_RELATION = "[=<>≤≥≠∈∣+*^]"
_BESIDE_A_RELATION = regex(rf"(?<![\w'’])(\w) ?(?={_RELATION})|{_RELATION} ?(\w)(?![\w'’])")
_EMPHASIS = regex(r"\*\*|(?<!\S)\*(?=\S)|(?<=\S)\*(?![\w(])")
_NAME = regex(r"[^\W\d_]+")
_JAPANESE = regex(r"[\u3001-\u30ff\u3400-\u9fff]+")
_CONSTANTS = frozenset("eπNZQRC")  # Lean may spell these out, as in `Nat` or `Real.pi`.


def letters_of(theorem: Theorem) -> frozenset[str]:
    """The letters that an explanation of any of the theorem's steps may use as variables."""
    texts = [theorem.statement, theorem.source, *(each.statement for each in theorem.definitions)]
    for step in theorem.steps:
        texts += [step.tactic, step.goals_before, step.goals_after]
        texts += [premise.statement for premise in step.premises]
    names = set(_NAME.findall(_plain(" ".join(filter(None, texts)))))
    return frozenset(name for name in names if len(name) == 1) | _CONSTANTS


def faults_in(explanation: str, step: Step, letters: Set[str]) -> list[str]:
    # Japanese has no spaces, and the checks look for the ends of words.
    explanation = _JAPANESE.sub(r" \g<0> ", explanation)
    found = {
        "misinformation": not _variables(explanation) <= letters,
        "unnecessary": _TACTIC_TALK.search(explanation) or f"`{step.kind}`" in explanation,
        "untranslated": _LEAN_SYNTAX.search(explanation) or _names_a_premise(explanation, step),
    }
    return [fault for fault, present in found.items() if present]


def _variables(explanation: str) -> set[str]:
    """The single letters within formulas. Elsewhere, `a` and `I` are words."""
    text = _plain(explanation)
    formulas = " ".join("".join(groups) for groups in _MATH.findall(text))
    prose = _EMPHASIS.sub("", _MATH.sub(" … ", text))
    bare = " ".join("".join(groups) for groups in _BESIDE_A_RELATION.findall(prose))
    return set(_LONE_LETTER.findall(_LATEX_WORDS.sub(" ", formulas) + " " + bare))


def _names_a_premise(explanation: str, step: Step) -> bool:
    """Whether it quotes a premise's name that could not be English, such as `add_comm`."""
    names = (premise.name for premise in step.premises)
    return any(name in explanation for name in names if len(name) > 5 and {"_", "."} & set(name))


def _plain(text: str) -> str:
    """Writes ℕ as N and aₙ as a_n, since Lean and the model may each use either."""
    return normalize("NFKC", re.sub("[ₐ-ₜᵢ-ᵪⱼⁿ]", r"_\g<0>", text))
