"""A book, before it has a format. Every text in it is a user's or a model's, and is not escaped."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class ProofPart:
    """A step, with the steps that hang under it."""

    explanation: str | None
    summary: str | None
    """The step with all that hangs under it, if that was summarized."""
    tactic: str
    goals_before: str
    goals_after: str
    line: int | None
    parts: tuple["ProofPart", ...] = ()
    step: int | None = None
    """Its number within the proof."""


@dataclass(frozen=True)
class Entry:
    """One declaration."""

    anchor: str
    """Unique in the book, and made of ASCII letters, digits and hyphens."""
    name: str
    kind: Literal["theorem", "definition", "axiom"]
    line: int | None
    source: str
    doc: str | None = None
    statement: str | None = None
    """In plain words. Of a definition, its description."""
    proof: str | None = None
    shortfall: str | None = None
    """A sentence on why its prose is missing or cut short."""
    parts: tuple[ProofPart, ...] = ()
    statement_uses: tuple[str, ...] = ()
    proof_uses: tuple[str, ...] = ()
    """Both are anchors of other entries."""
    status: Literal["ok", "error", "sorry"] = "ok"
    rests_on_sorry: bool | None = None
    axioms: tuple[str, ...] = ()
    has_sorry_in_statement: bool = False
    is_public: bool = True
    """Whether other files can name it. It is then neither private nor inside a definition."""


@dataclass(frozen=True)
class Chapter:
    """One file."""

    anchor: str
    file: str
    content: tuple[Entry | str, ...]
    """In the file's order. A text is a module doc, in Markdown."""


@dataclass(frozen=True)
class Book:
    title: str
    notice: str
    """Says which model wrote the prose, and that Lean has checked none of it."""
    chapters: tuple[Chapter, ...]
    """Each comes after those that it uses."""
    language: Literal["en", "ja"] = "en"

    @property
    def entries(self) -> list[Entry]:
        every = (each for chapter in self.chapters for each in chapter.content)
        return [each for each in every if isinstance(each, Entry)]
