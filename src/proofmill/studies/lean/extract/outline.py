"""What a Lean file holds besides its theorems."""

from typing import NamedTuple

from pydantic import BaseModel

from proofmill.studies.lean.proofs import Theorem


class Use(NamedTuple):
    """A use of one of the project's declarations, whose file may not be in the source."""

    module: str
    name: str
    in_statement: bool


class Outline(BaseModel):
    module: str = ""
    definitions: tuple[Theorem, ...] = ()
    """With the axioms."""
    docs: tuple[tuple[int, str], ...] = ()
    """The line and the text of each module doc."""
    uses: dict[str, tuple[Use, ...]] = {}
    """For each theorem, definition and axiom."""
    others: dict[str, tuple[Use, ...]] = {}
    """The same for what other commands declare, such as `alias`."""
