module

public import Base
public import Shop.Goods

public section

private theorem helper : total [] = 0 := rfl

theorem empty_till : 0 + total [] = 0 := (lent _).trans helper

theorem never_free (size : Size) : 0 < size.price := by simp

theorem heavy : Size.small.price < Size.small.weight := promised _

theorem sells (item : Item) : item.count ≠ 0 ∧ 0 < 1 := ⟨on_demand item, borrowed⟩

macro "restate " name:ident " := " old:ident : command => `(theorem $name : type_of% @$old := @$old)

restate heavy_again := heavy
