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
    line: int | None = None
    column: int | None = None


class Theorem(_Frozen):
    file: str
    name: str
    """The full name, unique within its file."""
    status: Literal["ok", "error", "sorry"] = "ok"
    message: str | None = None
    """What Lean said, if the status is not ok."""
    statement: str
    source: str
    """The whole declaration as written, without its docstring."""
    doc: str | None = None
    definitions: tuple[Premise, ...] = ()
    steps: tuple[Step, ...] = ()
    line: int | None = None

    @property
    def id(self) -> str:
        return f"{self.file}::{self.name}"
