"""Plants a known fault in an explanation, in English or Japanese.

Faults are planted in English or Japanese. Each kind is planted wherever it applies:

- `other_step` takes the text of a step with another tactic, if that speaks of a variable which this
  step lacks. The judge should say `irrelevant` or `misinformation`.
- `reversed_inequality` writes `a > b` for `a < b`, if the goals have that inequality and not its
  reverse. The judge should say `misinformation`.
- `swapped_case` names the opposite case, such as odd for even, if the text names only one. The
  judge should say `misinformation`.
- `dropped_clause` removes a reason or a condition, if no other clause states that hypothesis's
  formula. The judge should say `insufficient`.
- `lean_syntax` adds a sentence with the step's code, if the text quotes none yet. The judge should
  say `untranslated`.
- `padding` adds a needless remark. The judge should say `unnecessary`.
"""

# A judge must not be blamed for passing a text that is still right. So each planter changes only
# what the step's goals, or the wording, show to matter, and otherwise returns None.

import re
from collections.abc import Iterable
from typing import NamedTuple

from proofmill.files import digest
from proofmill.reading.patterns import regex
from proofmill.studies.lean.evaluate.relations import hypotheses_in, outline, relations_in
from proofmill.studies.lean.quoting import one_line


class Explained(NamedTuple):
    """A step and its explanation."""

    tactic: str
    goals_before: str
    goals_after: str
    explanation: str

    @property
    def goals(self) -> str:
        return f"{self.goals_before}\n{self.goals_after}"


class Planted(NamedTuple):
    kind: str
    expected: list[str]
    """The judge's categories that describe the fault."""
    explanation: str


_JAPANESE = regex(r"[ぁ-ヿ一-鿿]")
# In English, a and I are words.
_VARIABLE = regex(r"(?<![A-Za-z\\'’])[b-zB-HJ-Zα-ω](?![A-Za-z])")

_OPPOSITE_SIGNS = [
    *(("<", ">"), ("≤", "≥"), ("≦", "≧"), ("＜", "＞"), ("<=", ">="), (r"\lt", r"\gt")),
    *((rf"\le{end}", rf"\ge{end}") for end in ("", "q", "qq", "qslant")),
]
_REVERSED = dict(_OPPOSITE_SIGNS) | {b: a for a, b in _OPPOSITE_SIGNS}
_SIGN = regex(r"\\[A-Za-z]+|[-=]>|<;>|[<>]=?|[≤≥≦≧＜＞]")

_CASE = regex(
    r"(?i)\b(?:case|alternative|disjunct|direction|inducti(?:ve|on) step)\b|場合|段階|選択肢"
)
_SEVERAL_CASES = regex(
    r"(?i)\b(?:cases|whether|either|or|otherwise|other|both|each|split\w*|distinguish\w*)\b"
    r"|分け|どうか|否か|そうでな|それ以外|または|いずれ|両方"
)
_NOUN = r"(?= (?:case|alternative|disjunct)\b)"
_EQUAL, _UNEQUAL = r"(?<![<>!:])=(?!>)", r"(?:≠|\\neq?\b)"
_THEN_CASE = r"(?=[^=≠。、ぁ-ヿ]{1,20}(?:の|である)場合)"
_CASE_OF = r"(\bcase (?:where |when |that |in which )?(?:\$|\\\()?\w ?)"
# Each pair has the pattern of a case, and what names it, for two cases that exclude each other.
_OPPOSITE_CASES = [
    ((r"\bbase case", "base case"), (r"\binducti(?:ve|on) (?:step|case)", "inductive step")),
    ((rf"\bfirst{_NOUN}", "first"), (rf"\bsecond{_NOUN}", "second")),
    ((rf"\bleft{_NOUN}", "left"), (rf"\bright{_NOUN}", "right")),
    ((r"\bforward(?= direction)", "forward"), (r"\b(?:backward|reverse)(?= direction)", "reverse")),
    ((r"\bis even\b", "is even"), (r"\bis odd\b", "is odd")),
    ((r"\bis true\b", "is true"), (r"\bis false\b", "is false")),
    ((_CASE_OF + _EQUAL, r"\1="), (_CASE_OF + _UNEQUAL, r"\1≠")),
    (("基底(?:段階|の場合)", "基底段階"), ("帰納(?:法の)?段階", "帰納段階")),
    (
        ("(?:最初|第[一1]|[一1]つ目)(?=の(?:場合|選択肢))", "第一"),
        ("(?:第[二2]|[二2]つ目)(?=の(?:場合|選択肢))", "第二"),
    ),
    (("左(?=側?の(?:場合|選択肢))", "左"), ("右(?=側?の(?:場合|選択肢))", "右")),
    (("偶数", "偶数"), ("奇数", "奇数")),
    (("成り立つ場合", "成り立つ場合"), ("成り立たない場合", "成り立たない場合")),
    ((_EQUAL + _THEN_CASE, "="), (_UNEQUAL + _THEN_CASE, "≠")),
]

_MAIN_CLAUSE = r"(?:we|it|there|this|in particular)\b"
# The clauses that give a reason or a condition. What remains to be shown may go unsaid.
_CLAUSES = [
    regex(rf"^(?:Since|Because|As|From|Using|By) .{{1,200}}?,? (?={_MAIN_CLAUSE})"),
    regex(r"^(?:Since|Because) [^,]{1,200}, (?=[^,]+$)"),
    regex(r",? (?:since|because|such that|satisfying|with) [^,.]{1,200}(?=\.(?: |$))"),
    regex(r"^[^。]{1,200}?(?:ので|から|より|により)、"),
    regex(
        r"(?<![^、。])[^ぁ-ヿ一-鿿、。]{3,200}(?:を満たす|となる)(?:ような)?(?![。、とこのか]) ?"
    ),
]

# Each remark is in English and in Japanese.
_PADDING = [
    (
        "Steps of this kind are very common in proofs, and it is well worth getting used to them.",
        "このような手順は証明でよく使われるので、慣れておくとよいだろう。",
    ),
    (
        "This step is one of the steps of the proof, and like the others it has to be carried out.",
        "この手順は証明の手順の一つであり、ほかの手順と同じく行う必要がある。",
    ),
    (
        "The reader may like to pause here, read this step again, and admire how neat it is.",
        "ここで一息ついてこの手順を読み返し、その見事さを味わうのもよいだろう。",
    ),
]


def plantings(step: Explained, others: Iterable[Explained], seed: int) -> list[Planted]:
    """One text for each kind of fault that applies. `others` are tried in order for their text."""
    texts = [
        ("other_step", ["misinformation", "irrelevant"], other_step(step, others)),
        ("reversed_inequality", ["misinformation"], reversed_inequality(step)),
        ("swapped_case", ["misinformation"], swapped_case(step)),
        ("dropped_clause", ["insufficient"], dropped_clause(step)),
        ("lean_syntax", ["untranslated"], lean_syntax(step)),
        ("padding", ["unnecessary"], padding(step, seed)),
    ]
    return [Planted(kind, expected, text) for kind, expected, text in texts if text]


def other_step(step: Explained, others: Iterable[Explained]) -> str | None:
    """The text of another tactic, about a variable of its own that this step does not have."""
    known = set(_VARIABLE.findall(" ".join(step)))
    for other in others:
        if other.tactic.split()[:1] != step.tactic.split()[:1]:
            lines = hypotheses_in(other.goals_before)
            declared = {name for line in lines for name in line.partition(" : ")[0].split()}
            if declared.intersection(_VARIABLE.findall(other.explanation)) - known:
                return other.explanation
    return None


def reversed_inequality(step: Explained) -> str | None:
    """Reverses an inequality that the goals have, and that they do not have in reverse too."""
    text = step.explanation
    relations = [each for found in relations_in(step.goals) for each in found.spellings()]
    for match in _SIGN.finditer(text):
        if match[0] not in _REVERSED:
            continue
        head, tail = text[: match.start()], text[match.end() :]
        before, after = outline(head), outline(tail)
        here = [x for x in relations if before.endswith(x.left) and after.startswith(x.right)]
        # Sides that differ only in order, as in a + b ≤ b + a, may be equal.
        if {x.sign for x in here} == {outline(match[0])} and all(
            sorted(x.left) != sorted(x.right) for x in here
        ):
            return head + _REVERSED[match[0]] + tail
    return None


def swapped_case(step: Explained) -> str | None:
    """Names the opposite case, in a text that is about one case alone."""
    text = step.explanation
    if len(_CASE.findall(text)) != 1 or _SEVERAL_CASES.search(text):
        return None
    for pair in _OPPOSITE_CASES:
        for (own, _), (opposite, name) in (pair, pair[::-1]):
            if re.search(own, text) and not re.search(opposite, text):
                return re.sub(own, name, text, count=1)
    return None


def dropped_clause(step: Explained) -> str | None:
    """Drops the reason or condition that states a hypothesis, if nothing else states it."""
    text = step.explanation
    hypotheses = relations_in("\n".join(hypotheses_in(step.goals)))
    for match in filter(None, (pattern.search(text) for pattern in _CLAUSES)):
        rest = text[: match.start()] + text[match.end() :]
        if _is_balanced(match[0]) and any(
            x.is_in(match[0]) and not x.is_in(rest) for x in hypotheses
        ):
            return re.sub(r"^(?:[a-z]{3,}|we|it|in)(?= )", _capitalized, rest) or None
    return None


def lean_syntax(step: Explained) -> str | None:
    """Adds the step's own code, so that the text stays true."""
    code = one_line(step.tactic).removesuffix("…").strip()
    if not code[:1].isalpha() or "`" in code + step.explanation:
        return None
    return _followed_by(step.explanation, f"We use `by {code}`.", f"これは `by {code}` による。")


def padding(step: Explained, seed: int) -> str:
    """Adds a remark on the step that is neither false nor of any use."""
    remark = min(_PADDING, key=lambda each: digest([seed, step.explanation, each[0]]))
    return _followed_by(step.explanation, *remark)


def _followed_by(text: str, english: str, japanese: str) -> str:
    return text + japanese if _JAPANESE.search(text) else f"{text} {english}"


def _is_balanced(clause: str) -> bool:
    """Whether it can be taken out without cutting a formula in two."""
    brackets = all(clause.count(a) == clause.count(b) for a, b in ("()", "[]", "{}"))
    return brackets and clause.count("$") % 2 == 0


def _capitalized(word: re.Match[str]) -> str:
    return word[0].capitalize()
