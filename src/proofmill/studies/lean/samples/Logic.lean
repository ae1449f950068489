/-! Sample proofs about logic and functions. They are model-written, and checked by Lean. -/

namespace Logic

/-- A function is one-to-one if equal values come only from equal arguments. -/
def OneToOne {A B : Type} (f : A → B) : Prop := ∀ x y, f x = f y → x = y

/-- A function is onto if every element of its codomain is one of its values. -/
def Onto {A B : Type} (f : A → B) : Prop := ∀ y, ∃ x, f x = y

theorem contraposition (P Q : Prop) (p_implies_q : P → Q) (not_q : ¬Q) : ¬P := by
  intro p_holds
  have q_holds : Q := by
    apply p_implies_q
    exact p_holds
  contradiction

theorem one_to_one_comp {A B C : Type} (f : A → B) (g : B → C)
    (f_one_to_one : OneToOne f) (g_one_to_one : OneToOne g) : OneToOne (fun x => g (f x)) := by
  intro x y same_value
  have same_under_f : f x = f y := by
    apply g_one_to_one
    exact same_value
  exact f_one_to_one x y same_under_f

theorem not_and_iff (P Q : Prop) : ¬(P ∧ Q) ↔ ¬P ∨ ¬Q := by
  constructor
  · intro not_both
    by_cases p_case : P
    · right
      intro q_holds
      exact not_both ⟨p_case, q_holds⟩
    · left
      exact p_case
  · intro one_fails ⟨p_holds, q_holds⟩
    cases one_fails with
    | inl not_p => exact not_p p_holds
    | inr not_q => exact not_q q_holds

/-- Cantor's theorem, with a subset given by the property that its elements have. -/
theorem cantor {A : Type} (f : A → A → Prop) : ¬Onto f := by
  intro f_onto
  let D : A → Prop := fun x => ¬f x x
  obtain ⟨a, a_gives_D⟩ := f_onto D
  have paradox : f a a ↔ ¬f a a := by
    show f a a ↔ D a
    rw [a_gives_D]
  have outside : ¬f a a := by
    intro inside
    exact paradox.mp inside inside
  exact outside (paradox.mpr outside)

end Logic
