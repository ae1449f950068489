"""A proof that unfolds: its text, its parts, their steps, and each step's Lean.

The book and the report both show it.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from proofmill.report.parts import Block, block
from proofmill.report.typesetting.prose import prose
from proofmill.studies.lean.book.document import ProofPart
from proofmill.studies.lean.book.html_labels import ENGLISH, Labels

# Deeper steps are shown at this depth: a long chain of cases would leave them no room.
_MAX_DEPTH = 8


@dataclass(frozen=True)
class ProofView:
    labels: Labels = ENGLISH
    remarks: Mapping[int | None, Sequence[Block]] = field(default_factory=dict)
    """What to show under an explanation, by the step's number."""
    in_sight: Collection[int] = ()
    """The steps to which the proof is unfolded from the start."""

    def of(self, proof: str | None, parts: Sequence[ProofPart]) -> Block:
        steps = self._fold(self.labels.step_by_step, parts, [self._part(x, 1) for x in parts])
        return block("group", "", prose(self.labels.proof, proof), steps)

    def _part(self, part: ProofPart, depth: int) -> Block:
        below = part.parts
        if depth == _MAX_DEPTH:
            below = tuple(replace(each, parts=()) for each in _all_of(below))
        steps = [self._part(each, depth + 1) for each in below]
        if not part.summary:
            return block("step", "", *self._explained(part), *steps)
        opening = block("step", "", *self._explained(part))
        label = self.labels.summarized_from.format(sum(1 for _ in _all_of([part])))
        fold = self._fold(label, [part], [opening, *steps]) if steps else opening
        return block("step", "", prose("", part.summary), fold)

    def _explained(self, step: ProofPart) -> Iterator[Block]:
        labels = self.labels
        tactic = block("code", "", step.tactic)
        yield prose("", step.explanation) if step.explanation else tactic
        yield from self.remarks.get(step.step, ())
        goals = block(
            "columns",
            "",
            block("code", labels.goals_before, step.goals_before),
            block("code", labels.goals_after, step.goals_after),
        )
        place = labels.lean_line.format(step.line) if step.line else labels.in_lean
        yield block("fold", place, tactic if step.explanation else None, goals)

    def _fold(self, label: str, parts: Sequence[ProofPart], content: Sequence[Block]) -> Block:
        is_open = any(each.step in self.in_sight for each in _all_of(parts))
        return block("unfolded" if is_open else "fold", label, *content)


def _all_of(parts: Sequence[ProofPart]) -> Iterator[ProofPart]:
    """Yield the parts and all that hang under them, in the order of the source."""
    waiting = [*reversed(parts)]
    while waiting:
        yield (part := waiting.pop())
        waiting += reversed(part.parts)
