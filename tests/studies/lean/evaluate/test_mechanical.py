import pytest

from proofmill.studies.lean.evaluate.mechanical import faults_in, letters_of
from proofmill.studies.lean.proofs import Premise, Step, Theorem

STEP = Step(
    step=1,
    parent_step=None,
    tactic="apply abs_lt",
    kind="apply",
    goals_before="a : ℕ → ℚ\nε : ℚ\nn n₀ : ℕ\nhz : n₀ ≤ n\n⊢ |a n| < ε",
    goals_after="no goals",
    premises=(Premise(name="abs_lt", statement="|x| < y ↔ -y < x ∧ x < y"), Premise(name="Even")),
)
THEOREM = Theorem(file="A.lean", name="t", statement="", source="", steps=(STEP,))


@pytest.mark.parametrize(
    ("explanation", "expected"),
    [
        ("Since n ≥ n₀, I apply a bound, i.e. |aₙ| < ε. Even so, it is simple.", ""),
        (r"For $n \ge n_0$ in $\mathbb{N}$, \(|a_n| < \varepsilon\) $\text{a b c}$.", ""),
        ("Case **B** is *a* fact: the n-th term's < ε, as x + y shows.", ""),
        ("By hz, we are done.", ""),  # Mathematicians name their hypotheses too.
        ("Let $k$ be large.", "misinformation"),
        ("We get δ > 0.", "misinformation"),
        ("So 0 < z.", "misinformation"),
        ("This tactic splits the goal.", "unnecessary"),
        ("We use `apply` here.", "unnecessary"),
        ("It remains to show ⊢ n < n.", "untranslated"),
        ("By abs_lt, we are done.", "untranslated"),
        ("By Nat.le_refl and hz.symm.", "untranslated"),
        ("n ≥ n₀ であるから、|aₙ| < εとなる。ε>0かつ第n項は正である。", ""),
        ("よってδ＞0である。", "misinformation"),
        ("ここでsimpにより従う。", "unnecessary"),
        ("このタクティクで場合を分ける。", "unnecessary"),
        ("補題Nat.reclとhz.symmによる。", "untranslated"),
        ("In Lean, rw [hz] gives m = n.", "misinformation unnecessary untranslated"),
    ],
)
def test_faults(explanation, expected):
    assert faults_in(explanation, STEP, letters_of(THEOREM)) == expected.split()
