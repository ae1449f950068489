module

@[expose] public section

/-! # Goods -/

inductive Size
  | small
  | large
  deriving DecidableEq

structure Item where
  size : Size
  count : Nat

def Size.price : Size → Nat
  | .small => 1
  | .large => 3

/-- Lean gives this the matcher of `price`, which it does not use. -/
def Size.weight : Size → Nat
  | .small => 2
  | .large => 5

def total : List Item → Nat
  | [] => 0
  | item :: rest => cost item + total rest
where cost (item : Item) := item.count * item.size.price

@[simp] theorem price_pos (size : Size) : 0 < size.price := by cases size <;> decide

axiom demand : ∀ item : Item, 0 < item.count

theorem promised (size : Size) : size.price < size.weight := sorry

theorem on_demand (item : Item) : item.count ≠ 0 := Nat.ne_of_gt (demand item)
