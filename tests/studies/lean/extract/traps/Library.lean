import Lean

/-!
# What large libraries do

Twins, section variables, and proofs inside definitions.
-/

open Lean Elab in
/-- Declares a second theorem at the attribute, as Mathlib's `to_additive` does. -/
elab "mirrored " name:ident command:command : command => do
  let place := (command.raw.find? (·.isOfKind ``Parser.Term.attributes)).get!
  Command.elabCommand (← `(theorem $name : True := trivial))
  Command.liftTermElabM do
    addDeclarationRangesFromSyntax name.getId place
    Term.addTermInfo' place (mkConst name.getId) (isBinder := true)
  Command.elabCommand command

section
variable (m : Nat)
mirrored reflection
@[simp] theorem original : min m m = m := Nat.min_self m
end

theorem uses_the_twin : True := reflection

section
variable [Subsingleton Nat] in
theorem with_an_instance (a : Nat) : a = 7 := Subsingleton.elim a 7

variable (k : Nat) (big : 3 < k)
include big
theorem with_a_shadow : ∀ k : Nat, k ≤ k := Nat.le_refl
end

theorem all_written {α : Type} [Inhabited α] (a b : α) : ∀ c, a = b → b = c → a = c :=
  fun _ => Eq.trans

/-! ## Inside definitions -/

/-- A function that keeps the order. -/
structure Rising where
  apply : Nat → Nat
  rises : ∀ a b, a ≤ b → apply a ≤ apply b

def shift (k : Nat) : Rising where
  apply n := n + k
  rises a b h := by
    exact Nat.add_le_add_right h k

def same : Rising := { apply := id, rises := fun _ _ h => h }

instance maxIdempotent : Std.IdempotentOp (α := Nat) max where
  idempotent
    | 0 => rfl
    | n + 1 => Nat.max_self (n + 1)

instance someRising : Nonempty Rising := ⟨same⟩

def last (n : Nat) (h : 0 < n) : Fin n := ⟨n - 1, by omega⟩

theorem last.proof : 1 = 1 := rfl

class inductive Small : Nat → Prop
  | zero : Small 0

/-! ## Steps -/

macro:1 first:tactic " <;> " "[" rest:sepBy(tactic, "; ") "]" : tactic =>
  `(tactic| ($first:tactic; $[($rest:tactic)];*))

theorem listed (q : Prop) (hq : q) : 2 = 2 ∧ q := by
  constructor <;> [rfl; assumption]

theorem any_case (o : Ordering) : o.swap.swap = o := by
  cases o with
  | lt => rfl
  | _ => rfl

theorem two_cases (o : Ordering) : o.swap.swap = o := by
  cases o with
  | lt | gt => rfl
  | eq => rfl

theorem unpacked (p q : Prop) (h : p ∧ q) : q := by
  let ⟨_, hq⟩ := h
  let again := hq
  exact again

theorem numerals (n : Int) (h : n < 3) : (2 : Int) - 5 < 0 ∧ n < 3 := by
  refine ⟨?_, h⟩
  decide

theorem no_numerals (n : Int) (h : n < 3) : n < 4 := by omega

def Divides (a b : Nat) := ∃ c, b = a * c
def Common (d a b : Nat) := Divides d a ∧ Divides d b

@[simp] theorem divides_self (a : Nat) : Divides a a := ⟨1, by simp⟩

theorem by_simp (a : Nat) (l : List Nat) : Divides a a ∧ l.reverse.length = l.length := by
  have inner : l ++ [] = l := by simp
  simp

theorem by_grind (a : Nat) (unused : 0 < a) : Divides a a := by
  grind [divides_self]

@[grind .] theorem common_self (a : Nat) : Common a a a := ⟨divides_self a, divides_self a⟩

theorem by_bare_grind (a b : Nat) (unused : 0 < a) (h : a = b) : Common a a b := by
  grind

theorem by_omega (a b c : Nat) (ab : a < b) (idle : c = c) : b < c → a < c := by
  intro
  omega

axiom oracle : ∀ n : Nat, Divides 1 n

theorem on_the_oracle : Common 1 2 3 := ⟨oracle 2, oracle 3⟩
