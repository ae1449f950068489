/-! Sample proofs about natural numbers. They are model-written, and checked by Lean. -/

namespace Arithmetic

/-- A natural number is even if it is twice a natural number. -/
def Even (n : Nat) : Prop := ∃ k, n = 2 * k

/-- A natural number is odd if it is one more than twice a natural number. -/
def Odd (n : Nat) : Prop := ∃ k, n = 2 * k + 1

/-- The sum 1 + 3 + … + (2n − 1) of the first n odd numbers. -/
def oddSum : Nat → Nat
  | 0 => 0
  | n + 1 => oddSum n + (2 * n + 1)

theorem odd_add_odd (m n : Nat) (m_odd : Odd m) (n_odd : Odd n) : Even (m + n) := by
  obtain ⟨j, m_eq⟩ := m_odd
  obtain ⟨k, n_eq⟩ := n_odd
  have sum_eq : m + n = 2 * (j + k + 1) := by
    rw [m_eq, n_eq]
    omega
  exact ⟨j + k + 1, sum_eq⟩

theorem no_largest_number : ¬∃ m : Nat, ∀ n, n ≤ m := by
  intro ⟨m, m_largest⟩
  have next_le : m + 1 ≤ m := by
    apply m_largest
  omega

theorem even_or_odd (n : Nat) : Even n ∨ Odd n := by
  induction n with
  | zero =>
    left
    exact ⟨0, rfl⟩
  | succ n ih =>
    rcases ih with ⟨k, n_even⟩ | ⟨k, n_odd⟩
    · right
      exact ⟨k, by rw [n_even]⟩
    · left
      exact ⟨k + 1, by omega⟩

theorem even_of_even_square (n : Nat) (square_even : Even (n * n)) : Even n := by
  cases even_or_odd n with
  | inl n_even => exact n_even
  | inr n_odd =>
    exfalso
    obtain ⟨k, n_eq⟩ := n_odd
    obtain ⟨m, square_eq⟩ := square_even
    have square_odd : n * n = 2 * (2 * (k * k) + 2 * k) + 1 := by
      rw [n_eq]
      grind
    omega

theorem oddSum_eq_square (n : Nat) : oddSum n = n * n := by
  induction n with
  | zero => rfl
  | succ n ih =>
    calc oddSum (n + 1) = oddSum n + (2 * n + 1) := by rw [oddSum]
      _ = n * n + (2 * n + 1) := by rw [ih]
      _ = (n + 1) * (n + 1) := by grind

theorem lt_two_pow (n : Nat) : n < 2 ^ n := by
  induction n with
  | zero => decide
  | succ n ih =>
    have doubling : 2 ^ (n + 1) = 2 ^ n + 2 ^ n := by
      rw [Nat.pow_succ, Nat.mul_two]
    have power_pos : 0 < 2 ^ n := Nat.two_pow_pos n
    omega

end Arithmetic
