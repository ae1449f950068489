/-!
The proofs behind the examples in `library/core.toml`. They are model-written.

A comment `-- example` marks the step on the next line.
The marked steps fill the examples in order: run `python -m tests.support.library_states`.
-/

set_option linter.unusedVariables false

/-- Twice a number. -/
def double (n : Nat) : Nat := n + n

theorem fallback_1 (a b : Nat) (h : a = b) : a + 1 = b + 1 := by
  -- example
  subst_eqs
  rfl

theorem fallback_2 (a b : Nat) (h : a < b) : a ≤ b := by
  -- example
  solve_by_elim [Nat.le_of_lt]

theorem term_1 (a b : Nat) (h : a < b) : a ≤ b :=
  -- example
  Nat.le_of_lt h

theorem term_2 (a b : Nat) : a ∣ a * b :=
  -- example
  ⟨b, rfl⟩

theorem intro_1 : ∀ x > (1 : Rat), x > 0 := by
  -- example
  intro x hx
  grind

theorem intro_2 (n : Nat) (h : 0 < n) : n ≠ 0 := by
  -- example
  intro hn
  omega

theorem exact_1 (a b c : Nat) (h : a < b) (k : b < c) : a < c := by
  -- example
  exact Nat.lt_trans h k

theorem exact_2 (n k : Nat) (h : n = 3 * k) : ∃ m, n = 3 * m := by
  -- example
  exact ⟨k, h⟩

theorem apply_1 (a b : Nat) (h : a ≤ b) (k : b ≤ a) : a = b := by
  -- example
  apply Nat.le_antisymm
  exact h
  exact k

theorem apply_2 (a b : Nat) : a ≤ a + b := by
  -- example
  apply Nat.le_add_right

theorem refine_1 (k : Nat) : ∃ N, ∀ n ≥ N, k < n := by
  -- example
  refine ⟨k + 1, fun n hn => ?_⟩
  omega

theorem rw_1 (a b : Nat) (h : a = b + 2) : b < a := by
  -- example
  rw [h]
  omega

theorem rw_2 (a b c : Nat) : a * b + c = b * a + c := by
  -- example
  rw [Nat.mul_comm]

theorem have_1 (n : Nat) (h : 4 < n) : n ≠ 0 := by
  -- example
  have big : 2 < n := by
    omega
  omega

theorem have_2 (a b : Nat) (h : a ∣ b) (k : 0 < b) : a < b + 1 := by
  -- example
  have le : a ≤ b := Nat.le_of_dvd k h
  omega

theorem obtain_1 (n : Nat) (h : 3 ∣ n) : n ≠ 1 := by
  -- example
  obtain ⟨k, hk⟩ := h
  omega

theorem obtain_2 (f : Nat → Nat) (h : ∀ c, ∃ n, c < f n) : ∃ n, 0 < f n := by
  -- example
  obtain ⟨m, hm⟩ := h 5
  exact ⟨m, by omega⟩

theorem cases_1 (n : Nat) (h : n = 1 ∨ n = 2) : n < 3 := by
  -- example
  rcases h with h | h
  omega
  omega

theorem cases_2 (n : Nat) : n - 1 ≤ n := by
  -- example
  cases n with
  | zero => decide
  | succ k => omega

theorem induction_1 (n : Nat) : 1 ^ n = 1 := by
  -- example
  induction n with
  | zero => rfl
  | succ k ih => rw [Nat.pow_succ, ih]

theorem alternative_1 (n : Nat) : 0 < 3 ^ n := by
  induction n with
  | zero => decide
  -- example
  | succ k ih => omega

theorem alternative_2 (n : Nat) (h : n = 4 ∨ n = 6) : 3 < n := by
  cases h with
  -- example
  | inl four => omega
  | inr six => omega

theorem focus_1 (n : Nat) (h : n = 5) : 0 < n ∧ n < 9 := by
  constructor
  -- example
  · omega
  · omega

theorem focus_2 (n : Nat) : n = 0 ∨ 0 < n := by
  by_cases h : n = 0
  case pos => omega
  -- example
  case neg => omega

theorem calc_1 (a b : Nat) (h : a ≤ b) : a < b + 1 := by
  -- example
  calc a ≤ b := h
    _ < b + 1 := by omega

theorem calc_step_1 (a b : Nat) (h : a ≤ b) : 2 * a ≤ b + b := by
  calc 2 * a = a + a := by omega
    -- example
    _ ≤ b + b := Nat.add_le_add h h

theorem calc_step_2 (a b : Nat) (h : a = b) : a + a = 2 * b := by
  calc a + a = b + b := by rw [h]
    -- example
    _ = 2 * b := by omega

theorem simp_1 (a b : Nat) (h : a ≤ b) : a + 0 ≤ b * 1 := by
  -- example
  simp
  exact h

theorem simp_2 (a b : Nat) (h : b = 0) : a * b = 0 := by
  -- example
  simp [h]

theorem simpa_1 (a b : Nat) (h : a * 1 < b) : a < b := by
  -- example
  simpa using h

theorem omega_1 (a b : Nat) (h : a + 3 ≤ b) : a < b := by
  -- example
  omega

theorem omega_2 (k : Nat) (h : 3 * k = 7) : False := by
  -- example
  omega

theorem grind_1 (x y : Rat) (h : x < 1) (k : y < 2) : x + y < 3 := by
  -- example
  grind

theorem grind_2 (x y : Int) : (x + y) * (x - y) = x * x - y * y := by
  -- example
  grind

theorem rfl_1 (n : Nat) : n + 0 = n := by
  -- example
  rfl

theorem decide_1 : 2 ^ 3 < 3 ^ 2 := by
  -- example
  decide

theorem trivial_1 (n : Nat) (h : 0 < n) : 0 < n ∧ n = n := by
  -- example
  trivial

theorem assumption_1 (a b : Nat) (h : a < b) : a < b := by
  -- example
  assumption

theorem contradiction_1 (n : Nat) (h : 3 ∣ n) (k : ¬3 ∣ n) : False := by
  -- example
  contradiction

theorem exfalso_1 (n : Nat) (h : n < 0) : n = 7 := by
  -- example
  exfalso
  omega

theorem false_or_by_contra_1 (n : Nat) (h : n < 1) : n = 0 := by
  -- example
  false_or_by_contra
  omega

theorem nomatch_1 (n : Nat) (h : n + 1 = 0) : False := by
  -- example
  nomatch h

theorem constructor_1 (n : Nat) (h : n = 2) : 1 < n ∧ n < 3 := by
  -- example
  constructor
  omega
  omega

theorem constructor_2 (n : Nat) : n < 1 ↔ n = 0 := by
  -- example
  constructor
  omega
  omega

theorem left_1 (n : Nat) (h : n = 1) : n < 2 ∨ 5 < n := by
  -- example
  left
  omega

theorem right_1 (n : Nat) (h : n = 8) : n < 2 ∨ 5 < n := by
  -- example
  right
  omega

theorem exists_1 : ∃ n : Nat, n * n = 49 := by
  -- example
  exists 7

theorem by_cases_1 (n : Nat) : n ≤ 3 ∨ 2 < n := by
  -- example
  by_cases h : n ≤ 3
  omega
  omega

theorem split_1 (x : Int) : 0 ≤ if x < 0 then -x else x := by
  -- example
  split
  omega
  omega

theorem suffices_1 (a b : Nat) (h : a + 2 = b) : a ≠ b := by
  -- example
  suffices lt : a < b from Nat.ne_of_lt lt
  omega

theorem show_1 (n : Nat) (h : n = 10) : 5 ∣ n := by
  -- example
  show ∃ k, n = 5 * k
  exact ⟨2, h⟩

theorem let_1 (a b : Nat) : ∃ c, a ≤ c := by
  -- example
  let s := a + b
  exact ⟨s, Nat.le_add_right a b⟩

theorem unfold_1 (n : Nat) : n ≤ double n := by
  -- example
  unfold double
  omega

theorem specialize_1 (f : Nat → Nat) (h : ∀ n, n < f n) : 3 < f 3 := by
  -- example
  specialize h 3
  exact h

theorem replace_1 (a b : Nat) (h : a < b) : a ≤ b := by
  -- example
  replace h := Nat.le_of_lt h
  exact h

theorem subst_1 (n : Nat) (h : n = 4) : n * n = 16 := by
  -- example
  subst h
  rfl

theorem symm_1 (a b : Nat) (h : b = a + 1) : a + 1 = b := by
  -- example
  symm
  exact h

theorem ext_1 (f g : Nat → Nat) (h : ∀ n, f n = g n) : f = g := by
  -- example
  funext x
  exact h x

theorem congr_1 (f : Nat → Nat) (a : Nat) : f (2 * a) = f (a + a) := by
  -- example
  congr 1
  omega

theorem generalize_1 (a b : Nat) : a * b < a * b + 1 := by
  -- example
  generalize a * b = p
  omega

theorem revert_1 (n : Nat) (h : n < 3) : n * n < 5 := by
  -- example
  revert n
  decide

theorem injection_1 (a b c d : Nat) (h : (a, b) = (c, d)) : a ≤ c := by
  -- example
  injection h with first second
  omega

theorem ac_rfl_1 (a b c : Nat) : a + b + c = c + (b + a) := by
  -- example
  ac_rfl

theorem norm_cast_1 (a b : Nat) (h : a + 1 < b) : (a : Int) < b := by
  -- example
  norm_cast
  omega

theorem conv_1 (a b : Nat) (h : b * a ≤ 9) : a * b ≤ 9 := by
  -- example
  conv => lhs; rw [Nat.mul_comm]
  exact h

theorem rename_i_1 (a b : Nat) (h : a < b) (k : 0 < a) : 0 < a ∧ a < b ∨ a ≤ b := by
  right
  -- example
  clear k
  omega

theorem infer_instance_1 : Nonempty Nat := by
  -- example
  infer_instance
