module

public theorem in_a_module (a b : Nat) : a.gcd b = 1 ∨ a.gcd b ≠ 1 := by
  exact Classical.em _
