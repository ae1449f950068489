import pytest
from hypothesis import given
from hypothesis import strategies as st

from proofmill.studies.lean.proofs import Premise, Step
from proofmill.studies.lean.quoting import abridged
from proofmill.studies.lean.translate.goals import BUDGET, described, step_view, view

CROWD = "\n".join(f"h{n} : P{n} y{n}" for n in range(500))


def step(tactic, before, after="no goals", **fields):
    texts = {"tactic": tactic, "goals_before": before, "goals_after": after}
    return step_view(Step(step=1, parent_step=None, kind=tactic.split()[0], **texts, **fields))


def named(*names):
    return [Premise(name=name) for name in names]


def size(shown):
    return len("\n".join([shown.before, shown.after, *shown.premises, *shown.definitions]))


def test_a_step_shows_the_goal_it_touches_and_only_what_changed():
    waiting = "case right\na : Nat\n⊢ Waiting a"
    shown = view(
        "intro b h",
        f"case left\na : Nat\n⊢ ∀ b,\n    a < b → Q\n\n{waiting}",
        f"case left\na b : Nat\nh :\n  a < b\n⊢ Q\n\n{waiting}",
    )

    assert shown.before == "case left\na : Nat\n⊢ ∀ b, a < b → Q"
    assert shown.after == "b : Nat\nh : a < b\n⊢ Q"
    assert not shown.closes


@pytest.mark.parametrize(
    ("before", "after", "shown"),
    [
        ("⊢ A\n\n⊢ B", "⊢ B", ("⊢ A", "no goals", True)),
        ("⊢ A\n\n⊢ A", "⊢ A", ("⊢ A", "no goals", True)),
        ("⊢ A\n\n⊢ B", "⊢ B\n\n⊢ A", ("⊢ A", "⊢ B", False)),
        ("⊢ A", "h : B\n⊢ A", ("⊢ A", "h : B\n⊢ (the same goal)", False)),
        ("no goals", "no goals", ("no goals", "no goals", True)),
    ],
)
def test_a_step_closes_its_goal_though_others_wait(before, after, shown):
    step = view("t", before, after)

    assert (step.before, step.after, step.closes) == shown


@pytest.mark.parametrize(
    ("statement", "line"),
    [("∀ n, n ≤ n", "le : ∀ n, n ≤ n"), ("le (n) :\n n ≤ n", "le (n) : n ≤ n"), (None, "le")],
)
def test_a_premise_is_one_line_without_its_module(statement, line):
    premise = Premise(name="le", statement=statement, doc="Order.\n\nMore.", module="My.File")

    assert described(premise) == f"{line} -- Order."


def test_an_alternative_for_several_cases_shows_them_all():
    cases = "case red\n⊢ P red\n\ncase blue\n⊢ P blue"

    assert step("| _ => …", cases, cases).before == "case red\n⊢ P red\ncase blue\n⊢ P blue"
    assert step("skip", cases, cases).before == "case red\n⊢ P red"


def test_a_crowded_goal_keeps_what_the_step_used_and_the_instances():
    before = f"inst✝ : Ring R\nx y7 : R\n{CROWD}\n⊢ Q x"
    shown = step("grind [h3]", before, hypotheses=["h7"])

    lines = shown.before.splitlines()
    assert lines[0].startswith("[… ")
    assert lines[1:5] == ["inst✝ : Ring R", "x y7 : R", "h3 : P3 y3", "h7 : P7 y7"]
    assert lines[-2:] == ["h499 : P499 y499", "⊢ Q x"]
    assert size(shown) == pytest.approx(BUDGET, abs=40)


def test_without_a_record_of_use_the_hypotheses_about_the_target_are_kept():
    shown = step("linarith", f"x z : ℝ\nold : 1 < x\nidle : 1 < z\n{CROWD}\n⊢ 0 < x")

    assert "x : ℝ\nold : 1 < x" in shown.before
    assert "idle" not in shown.before


def test_lemmas_come_before_plumbing_and_found_ones_after_the_named():
    premises = named("And.intro", "Iff.mp", "rfl", "one", "Or.inl", "two")
    shown = step("simp", "⊢ A", premises=premises, found=named("eq_self", "two", "three"))

    assert shown.premises == ["one", "two", "And.intro", "Iff.mp", "rfl", "Or.inl", "three"]


def test_a_decision_procedure_shows_only_the_projects_own_lemmas():
    found = [Premise(name="Int.natCast_add"), Premise(name="mine", own=True)]

    assert step("omega", "⊢ A", found=found).premises == ["mine"]


def test_numerals_get_their_type_unless_their_goal_only_waits():
    types = ["3 - 5 : Int", "7 : Nat"]
    shown = step("decide", "⊢ 3 - 5 < 0\n\n⊢ 7 = 7", "⊢ 7 = 7", number_types=types)

    assert shown.numbers == ["3 - 5 : Int"]


def test_plumbing_is_the_first_to_lose_its_room():
    lemmas = [Premise(name=f"lemma{n}", statement="a" * 280) for n in range(10)]
    plumbing = Premise(name="And.intro", statement="a" * 280)
    shown = step("exact _", "⊢ A", premises=[plumbing, *lemmas])

    assert shown.premises == [*map(described, lemmas), "[… 1 more]"]


def test_a_long_formula_is_whole_if_there_is_room():
    target = f"⊢ ({'x + ' * 100}0) * 1 = y"

    assert step("rw [mul_one]", target).before == target


@pytest.mark.parametrize("layout", ["⊢ {}", "h : {}\n⊢ False"])
def test_a_huge_formula_is_shown_where_it_changed(layout):
    old, new = (f"{'a + ' * 900}{middle}{' + b' * 900} = 7" for middle in ("c * 1", "c"))
    shown = step("simp at *", layout.format(old), layout.format(new))

    assert "a + c * 1 + b" in shown.before
    assert "a + c + b" in shown.after
    assert "b = 7" in shown.before
    assert size(shown) < 800


@given(*[st.text("ab", max_size=60)] * 2)
def test_abridging_keeps_the_order_and_the_first_difference(start, end):
    short = abridged(f"{start}X{end}", f"{start}Y{end}", 30)

    rest = iter(f"{start}X{end}")
    assert all(letter in rest for letter in short.replace(" […] ", ""))
    assert "X" in short
    assert len(short.replace(" […] ", "")) <= 31


def test_a_step_sees_the_definitions_that_it_works_on():
    bodies = {"My.Low": "n < 3", "My.Tiny": "Low n ∧ n ≠ 0", "My.Big": "9 < n"}
    own = [Premise(name=k, statement=f"{k} (n) := {v}", own=True) for k, v in bodies.items()]
    before = "small : Tiny a\nlarge : Big b\n⊢ a < 3"

    def seen(tactic, **fields):
        shown = step(tactic, before, **{"definitions": own} | fields)
        return [line.split()[0] for line in shown.definitions]

    assert seen("exact small.1") == seen("grind", hypotheses=["small"]) == ["My.Tiny", "My.Low"]
    assert seen("unfold Tiny", premises=own[1:2]) == ["My.Low"]
    assert seen("omega") == []
    assert seen("omega", definitions=named("BehindANotation")) == ["BehindANotation"]


@given(st.integers(1, 4), st.integers(0, 12), st.integers(0, 4), st.integers(1, 280))
def test_a_step_that_was_always_shown_whole_still_is(goals, hypotheses, premises, width):
    """Its replies are in users' caches, even if it is larger than the budget."""
    context = [f"h{n} : {n}{'x' * width}" for n in range(hypotheses)]
    blocks = ["\n".join([f"case c{n}", *context, f"⊢ {'y' * width}"]) for n in range(goals)]
    lines = ["And.intro", "b" * width, "rfl", "d"][:premises]
    shown = view("all_goals grind", "\n\n".join(blocks), "no goals", lines)

    assert (shown.before, shown.premises) == ("\n".join(blocks), lines)


def test_everything_at_once_stays_within_the_budget():
    goals = "\n\n".join(f"case c{n}\n{CROWD}\n⊢ {'x + ' * 900}{n}" for n in range(6))
    many = [Premise(name=f"p{n}", statement="z" * 900) for n in range(60)]
    fields = {"premises": many[:20], "found": many[20:40], "definitions": many[40:]}
    shown = step("simp", goals, goals.replace("x", "w"), **fields)

    assert size(shown) < BUDGET + 200  # The marks for what is left out come on top.
    assert "⊢ x + x" in shown.before
    assert "⊢ w + w" in shown.after
