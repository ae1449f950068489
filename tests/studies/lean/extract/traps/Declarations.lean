/-! Ways to declare a theorem, and ways to get one wrong. -/

namespace Shapes

/-- Twice a number. -/
def double (n : Nat) : Nat := n + n

/-- Doubling adds a number to itself. -/
@[simp] theorem double_eq (n : Nat) : double n = n + n := by rfl

theorem uses_premises (n : Nat) : n ≤ double n := by
  have h : double n = n + n := by exact double_eq n
  exact h ▸ Nat.le_add_right n n

private theorem hidden : double 0 = 0 := by rfl

end Shapes

section
variable (k : Nat)
theorem with_variable : k + 0 = k := by rfl
end

example : 2 = 2 := by rfl

theorem wrong_step (p q : Prop) (hp : p) : p ∧ q := by
  constructor
  · exact hp
  · exact hp

theorem unfinished (p q : Prop) (hp : p) : p ∧ q := by
  constructor
  exact hp

theorem admitted (n : Nat) : n < 0 := by
  sorry

theorem uses_admitted : 1 < 0 := by
  exact admitted 1

theorem wrong_statement : Nat.no_such_thing = 1 := by rfl

theorem unreadable_tactic (n : Nat) : n ≤ n + 1 := by
  linarith

theorem unreadable_end : 1 = 1 := by
  rfl )

theorem before_unknown_lemma : 1 = 1 := by rfl

lemma without_the_macro : 1 = 1 := by rfl

macro mods:declModifiers "lemma " name:declId sig:declSig value:declVal : command =>
  `($mods:declModifiers theorem $name $sig $value)

/-- Declared by a macro. -/
lemma with_the_macro (n : Nat) : n ≤ n := by
  exact Nat.le_refl n

theorem after_the_faults : 3 = 3 := by rfl
