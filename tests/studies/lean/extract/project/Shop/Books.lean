import Shop.Till

private theorem helper : Size.small ≠ Size.large := by decide

theorem distinct : Size.large ≠ Size.small := helper.symm

theorem audited : Size.small.price < Size.small.weight := heavy_again

theorem one_item (item : Item) : total [item] = total.cost item := by simp [total]

def idle : Nat := 0

def unfinished : Nat := sorry
