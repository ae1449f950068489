/-! Sample proofs about rational sequences. They are model-written, and checked by Lean. -/

namespace Sequences

/-- A sequence a converges to L if for every ε > 0 there is an N such that |a(n) − L| < ε for all
n ≥ N. -/
def ConvergesTo (a : Nat → Rat) (L : Rat) : Prop :=
  ∀ ε > 0, ∃ N, ∀ n ≥ N, (a n - L).abs < ε

/-- A sequence a is a Cauchy sequence if for every ε > 0 there is an N such that |a(m) − a(n)| < ε
for all m, n ≥ N. -/
def IsCauchy (a : Nat → Rat) : Prop :=
  ∀ ε > 0, ∃ N, ∀ m ≥ N, ∀ n ≥ N, (a m - a n).abs < ε

-- Lets a `calc` block pass from ≤ to <.
instance : Trans (α := Rat) (· ≤ ·) (· < ·) (· < ·) := ⟨Std.lt_of_le_of_lt⟩

/-- The triangle inequality. -/
theorem triangle (x y : Rat) : (x + y).abs ≤ x.abs + y.abs := by
  have x_bounds : x ≤ x.abs ∧ -x ≤ x.abs := by grind [Rat.abs]
  have y_bounds : y ≤ y.abs ∧ -y ≤ y.abs := by grind [Rat.abs]
  rcases Rat.le_total (a := 0) (b := x + y) with sum_nonneg | sum_nonpos
  · rw [Rat.abs_of_nonneg sum_nonneg]
    grind
  · rw [Rat.abs_of_nonpos sum_nonpos]
    grind

theorem constant_converges (c : Rat) : ConvergesTo (fun _ => c) c := by
  intro ε ε_pos
  refine ⟨0, fun n _ => ?_⟩
  have no_distance : (c - c).abs = 0 := by
    rw [Rat.sub_self, Rat.abs_zero]
  rw [no_distance]
  exact ε_pos

theorem sum_converges (a b : Nat → Rat) (L M : Rat)
    (a_to_L : ConvergesTo a L) (b_to_M : ConvergesTo b M) :
    ConvergesTo (fun n => a n + b n) (L + M) := by
  intro ε ε_pos
  have half_pos : ε / 2 > 0 := by grind
  obtain ⟨N₁, a_close⟩ := a_to_L (ε / 2) half_pos
  obtain ⟨N₂, b_close⟩ := b_to_M (ε / 2) half_pos
  refine ⟨max N₁ N₂, fun n n_large => ?_⟩
  have a_near : (a n - L).abs < ε / 2 := by
    apply a_close
    omega
  have b_near : (b n - M).abs < ε / 2 := by
    apply b_close
    omega
  have regrouped : a n + b n - (L + M) = (a n - L) + (b n - M) := by grind
  calc (a n + b n - (L + M)).abs = ((a n - L) + (b n - M)).abs := by rw [regrouped]
    _ ≤ (a n - L).abs + (b n - M).abs := by apply triangle
    _ < ε := by grind

theorem limit_unique (a : Nat → Rat) (L M : Rat)
    (a_to_L : ConvergesTo a L) (a_to_M : ConvergesTo a M) : L = M := by
  apply Classical.byContradiction
  intro different
  let ε := (L - M).abs / 2
  have ε_pos : ε > 0 := by
    have distance_pos : 0 < (L - M).abs := by
      rw [Rat.abs_pos_iff]
      grind
    grind
  obtain ⟨N₁, close_to_L⟩ := a_to_L ε ε_pos
  obtain ⟨N₂, close_to_M⟩ := a_to_M ε ε_pos
  let n := max N₁ N₂
  have near_L : (a n - L).abs < ε := close_to_L n (Nat.le_max_left N₁ N₂)
  have near_M : (a n - M).abs < ε := close_to_M n (Nat.le_max_right N₁ N₂)
  have detour : (L - M).abs ≤ (a n - L).abs + (a n - M).abs := by
    have parts : L - M = (L - a n) + (a n - M) := by grind
    rw [parts, Rat.abs_sub_comm (x := a n) (y := L)]
    apply triangle
  grind

theorem cauchy_of_converges (a : Nat → Rat) (L : Rat) (a_to_L : ConvergesTo a L) : IsCauchy a := by
  intro ε ε_pos
  have half_pos : ε / 2 > 0 := by grind
  obtain ⟨N, close⟩ := a_to_L (ε / 2) half_pos
  refine ⟨N, fun m m_large n n_large => ?_⟩
  have m_near : (a m - L).abs < ε / 2 := close m m_large
  have n_near : (L - a n).abs < ε / 2 := by
    rw [Rat.abs_sub_comm]
    exact close n n_large
  have parts : a m - a n = (a m - L) + (L - a n) := by grind
  calc (a m - a n).abs = ((a m - L) + (L - a n)).abs := by rw [parts]
    _ ≤ (a m - L).abs + (L - a n).abs := by apply triangle
    _ < ε := by grind

end Sequences
