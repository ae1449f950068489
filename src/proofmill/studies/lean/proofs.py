"""A theorem and its proof, as extraction gives them and as the methods read them."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

NO_GOALS = "no goals"


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True)


class Premise(_Frozen):
    """A theorem or definition that a step or a statement uses."""

    name: str
    statement: str | None = None
    doc: str | None = None
    module: str | None = None
    own: bool = False
    """Whether the project declares it, and not Lean or a library that the project requires."""


class Step(_Frozen):
    """One written tactic. Steps count from 1 in the order of the source, parents first."""

    step: int
    parent_step: int | None
    tactic: str
    """As written. The proofs that hang under it are left out, each shown as `…`."""
    kind: str
    """Its leading keyword, such as `rw`, `have` or `·`; `term` for a proof term."""
    goals_before: str
    """As Lean prints them, with a blank line between goals."""
    goals_after: str
    premises: tuple[Premise, ...] = ()
    """What its text names."""
    found: tuple[Premise, ...] = ()
    """The lemmas that its proof term uses and its text does not name, as for `simp`."""
    hypotheses: tuple[str, ...] = ()
    """The names, as in `goals_before`, of the facts and instances that it uses or names."""
    definitions: tuple[Premise, ...] = ()
    """The project's own definitions in its goals, with those that they are made of."""
    number_types: tuple[str, ...] = ()
    """Such as `1 - 2 : Int`, for each comparison in its goals that has only numerals on both sides.

    The goals do not show these types and must stay as they are, so a prompt adds them as a line.
    """
    line: int | None = None
    column: int | None = None


class Theorem(_Frozen):
    """A declaration. A definition or an axiom has no steps."""

    file: str
    name: str
    """The full name, unique within its file."""
    kind: Literal["theorem", "definition", "axiom"] = "theorem"
    """Instances, structures, classes and inductive types count as definitions."""
    status: Literal["ok", "error", "sorry"] = "ok"
    message: str | None = None
    """What Lean said, if the status is not ok."""
    statement: str
    source: str
    """The whole declaration as written, without its docstring."""
    doc: str | None = None
    definitions: tuple[Premise, ...] = ()
    steps: tuple[Step, ...] = ()
    uses: tuple[str, ...] = ()
    """The project's own declarations that it is made of, in its statement or elsewhere."""
    rests_on_sorry: bool | None = None
    """Whether it, or anything that it uses in turn, holds a `sorry`. A trace does not say."""
    axioms: tuple[str, ...] = ()
    """The project's own axioms that it rests on."""
    line: int | None = None

    @property
    def id(self) -> str:
        return f"{self.file}::{self.name}"
