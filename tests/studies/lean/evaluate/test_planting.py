import pytest
from hypothesis import given
from hypothesis import strategies as st

from proofmill.studies.lean.evaluate.planting import (
    Explained,
    dropped_clause,
    lean_syntax,
    other_step,
    padding,
    plantings,
    reversed_inequality,
    swapped_case,
)


def step(text, before="⊢ True", after="no goals", tactic="omega"):
    return Explained(tactic, before, after, text)


@pytest.mark.parametrize(
    ("goals", "text", "planted"),
    [
        ("⊢ a < b", "So a < b.", "So a > b."),
        ("⊢ 0 < n", "So n > 0.", "So n < 0."),
        ("⊢ a n ≤\n    2 ^ n", r"So $a_n \leq 2^{n}$.", r"So $a_n \geq 2^{n}$."),
        ("⊢ |x| < ε", r"$\left|x\right| < \varepsilon$", r"$\left|x\right| > \varepsilon$"),
        ("⊢ ∀ n, n ≤ m", "すべての n で n ≦ m である。", "すべての n で n ≧ m である。"),
        ("⊢ a ≤ b", "So a <= b.", "So a >= b."),
        ("⊢ n ≤ n", "So n ≤ n.", None),
        ("⊢ a + b ≤ b + a", "So a + b ≤ b + a.", None),
        ("⊢ a ≤ b ∧ b ≤ a", "We show a ≤ b and b ≤ a.", None),
        ("⊢ a < b", "So a > b.", None),  # Reversing would mend it.
        ("⊢ a < b", "So x < y, and a -> b.", None),
    ],
)
def test_an_inequality_is_reversed_only_where_the_goals_show_that_to_be_wrong(goals, text, planted):
    assert reversed_inequality(step(text, goals)) == planted


@pytest.mark.parametrize(
    ("text", "planted"),
    [
        ("For the base case, we show 0 < 1.", "For the inductive step, we show 0 < 1."),
        ("We show the second alternative.", "We show the first alternative."),
        ("Consider the case where $n \\neq 0$.", "Consider the case where $n = 0$."),
        ("Consider the case n = 4.", "Consider the case n ≠ 4."),
        ("In the case that n is odd, n > 0.", "In the case that n is even, n > 0."),
        ("n が偶数の場合を考える。", "n が奇数の場合を考える。"),
        ("$n = 0$ の場合を考える。", "$n ≠ 0$ の場合を考える。"),
        ("帰納段階を示す。", "基底段階を示す。"),
        ("We distinguish the case n = 0 from the rest.", None),
        ("In this case n is even or n is odd.", None),
        ("We have a base case and an inductive step.", None),
        ("n が偶数かどうかで場合分けする。", None),
        ("n = 0 の場合と n ≠ 0 の場合がある。", None),
        ("So n is even.", None),
    ],
)
def test_a_case_is_swapped_only_in_a_text_about_one_case(text, planted):
    assert swapped_case(step(text)) == planted


@pytest.mark.parametrize(
    ("text", "planted"),
    [
        ("Since n = 3k, it remains to show that 2 < 3k.", "It remains to show that 2 < 3k."),
        (r"From $n = 3 \cdot k$ we get $2 < n$.", "We get $2 < n$."),
        ("Since 3k = n, n > 2.", "n > 2."),
        ("We have 2 < n, because n = 3k.", "We have 2 < n."),
        ("There is a k such that n = 3k.", "There is a k."),
        ("$n = 3k$ なので、$2 < n$ である。", "$2 < n$ である。"),
        ("仮定より、n = 3k を満たす k が存在する。", "仮定より、k が存在する。"),
        ("仮定より、n = 3k となる。", None),
        ("Since n = 3k, we use n = 3k.", None),
        ("Since this is clear, we have 2 < n.", None),
        ("We are done, since 2 < n.", None),
        ("Since $n = 3k, k > 0$ holds we are done.", "We are done."),
        ("Since $n = 3k, k > 0$ and so on.", None),
    ],
)
def test_only_a_clause_that_alone_states_a_hypothesis_is_dropped(text, planted):
    assert dropped_clause(step(text, "n k : ℕ\nh : n = 3 * k\n⊢ 2 < n")) == planted


def test_another_steps_text_must_speak_of_a_variable_that_this_step_lacks():
    own = step("So 0 < n.", "n : ℕ\n⊢ 0 < n")
    unfit = [
        step("This is clear.", "x : ℕ\n⊢ 0 < x", tactic="simp"),
        step("So n is positive.", "n : ℕ\n⊢ 0 < n", tactic="simp"),
        step("So 0 < x.", "x : ℕ\n⊢ 0 < x"),  # The same step, under another name.
        step("So n = k + 1 for some k.", "n : ℕ\n⊢ 0 < n", tactic="simp"),
    ]
    assert other_step(own, unfit) is None
    fit = step("よってxは偶数である。", "x : ℕ\n⊢ Even x", tactic="simp")
    assert other_step(own, [*unfit, fit]) == fit.explanation


def test_additions_are_in_the_texts_language():
    assert lean_syntax(step("So 0 < n.")) == "So 0 < n. We use `by omega`."
    assert lean_syntax(step("明らか。", tactic="rw [h]")) == "明らか。これは `by rw [h]` による。"
    assert lean_syntax(step("Next.", tactic="· …")) is None
    assert lean_syntax(step("By `omega`.")) is None
    assert padding(step("Clear."), 0).isascii()
    assert padding(step("明らか。"), 0).endswith("。")
    assert len({padding(step("Clear."), seed) for seed in range(20)}) == 3


PARTS = [
    "Since ",
    "a",
    "b",
    " < ",
    "≥",
    " = ",
    ", ",
    "we ",
    "$",
    "\\",
    "case ",
    "の場合",
    "ので、",
    "\n",
]
TEXTS = st.lists(st.sampled_from(PARTS), min_size=1, max_size=12).map("".join)


@given(TEXTS, TEXTS, TEXTS)
def test_every_planted_text_differs_from_the_original(text, goal, tactic):
    own = step(text, f"a b : ℕ\nh : a < b\n⊢ {goal}", tactic=tactic)
    planted = [each.explanation for each in plantings(own, [own], 0)]
    assert planted
    assert text not in planted
