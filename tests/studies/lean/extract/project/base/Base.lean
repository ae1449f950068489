module

public axiom borrowed : 0 < 1

public theorem lent (n : Nat) : 0 + n = n := Nat.zero_add n
