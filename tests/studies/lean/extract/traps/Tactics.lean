/-! Proofs for which Lean's record differs from what was written. -/

macro "split_and_close" : tactic => `(tactic| (constructor <;> first | rfl | exact Nat.le_refl _))

theorem own_macro : 1 = 1 ∧ 2 ≤ 2 := by
  split_and_close

theorem core_macros (a b : Nat) (h : a = b) : b + 0 = a := by
  rw [Nat.add_zero, h]

theorem first_rolled_back (p q : Prop) (hq : q) : p ∨ q := by
  first
    | (left; assumption)
    | (right; exact hq)

theorem try_rolled_back (p q : Prop) (hq : q) : p ∨ q := by
  try (apply Or.inl; assumption)
  try apply Or.inr
  exact hq

theorem repeat_rolled_back (p q : Prop) (hp : p) (h : q ∧ p) : p ∧ q ∧ p := by
  repeat (constructor; exact hp)
  exact h

theorem any_goals_rolled_back (p : Prop) (hp : p) : (p ∨ False) ∧ (False ∨ p) := by
  constructor
  any_goals (left; assumption)
  exact Or.inr hp

theorem on_every_goal (p q : Prop) (hp : p) (hq : q) : p ∧ q := by
  constructor <;> assumption

theorem nested_have (p q : Prop) (hp : p) (hpq : p → q) : q := by
  have hq : q := by
    have again : p := by exact hp
    exact hpq again
  exact hq

theorem focus_dots (p q : Prop) (hp : p) (hq : q) : (p ∧ q) ∧ q := by
  constructor
  · constructor
    · exact hp
    · exact hq
  · exact hq

theorem named_cases (p q : Prop) (h : p ∨ q) : q ∨ p := by
  cases h
  case inr hq => exact Or.inl hq
  next hp => exact Or.inr hp

theorem by_cases_with (p q : Prop) (h : p ∨ q) : q ∨ p := by
  cases h with
  | inl hp => exact Or.inr hp
  | inr hq =>
    left
    exact hq

theorem by_induction (n : Nat) : 0 + n = n := by
  induction n with
  | zero => rfl
  | succ k ih => rw [Nat.add_succ, ih]

theorem by_match (n : Nat) : n = 0 ∨ 0 < n := by
  match n with
  | 0 => exact Or.inl rfl
  | k + 1 => exact Or.inr (Nat.succ_pos k)

theorem by_if (p : Prop) [Decidable p] : p ∨ ¬p := by
  if h : p then exact Or.inl h else exact Or.inr h

theorem by_suffices (p q : Prop) (hp : p) (hpq : p → q) : q := by
  suffices h : p by exact hpq h
  exact hp

theorem by_show (n : Nat) : n + 0 = n := by
  exact show n = n by rfl

theorem by_obtain (n : Nat) : ∃ m, n ≤ m := by
  obtain ⟨m, hm⟩ : ∃ m, n < m := by
    exact ⟨n + 1, Nat.lt_succ_self n⟩
  exact ⟨m, Nat.le_of_lt hm⟩

theorem by_calc (a b c : Nat) (h : b = c) : a + b = c + a := by
  calc a + b = b + a := Nat.add_comm a b
    _ = c + a := by rw [h]

theorem by_conv (a b : Nat) : a + b = b + a := by
  conv =>
    lhs
    rw [Nat.add_comm]

theorem as_term (a b : Nat) : a + b = b + a :=
  Nat.add_comm a b

theorem as_term_with_tactics (a b : Nat) : a + b = b + a ∧ a ≤ a :=
  ⟨by omega, Nat.le_refl a⟩

theorem as_equations : ∀ n : Nat, 0 + n = n
  | 0 => rfl
  | n + 1 => congrArg Nat.succ (as_equations n)
