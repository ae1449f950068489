"""The ways of turning one Lean proof into prose."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from uuid import uuid4

from proofmill.llm.prompts import Prompts
from proofmill.llm.reply import Ask, Message, RequestFailed, together
from proofmill.studies.lean.proofs import Step, Theorem
from proofmill.studies.lean.quoting import capped, clipped, one_line
from proofmill.studies.lean.translate.examples import Library
from proofmill.studies.lean.translate.goals import MAX_TACTIC, described, view
from proofmill.studies.lean.translate.prose import FAILED, Prose, read_prose, split_proof, worst

FAITHFUL = 0.4
"""The temperature at which Lean is translated."""
FLUENT = 1.0
"""The temperature at which English is summarized."""
MAX_DEFINITIONS = 6
MAX_UNSUMMARIZED = 2000
_TURN = uuid4().hex
"""Parts a prompt into turns. It is random, so that no text of a proof or a reply can."""


@dataclass
class Translation:
    statement: Prose = FAILED
    proof: Prose = FAILED
    steps: dict[int, Prose] = field(default_factory=dict)
    summaries: dict[int, Prose] = field(default_factory=dict)

    @property
    def status(self) -> str:
        return worst(self.statement.status, self.proof.status)


@dataclass(frozen=True)
class Translator:
    method: str
    prompts: Prompts
    library: Library

    async def translate(self, theorem: Theorem, ask: Ask) -> Translation:
        if self.method == "direct":
            whole = await self._say(ask, "proof", FAITHFUL, "lean_direct", source=theorem.source)
            return Translation(*split_proof(whole))

        statement, *explanations = await together(
            [self._state(theorem, ask), *(self._explain(step, ask) for step in theorem.steps)]
        )
        numbers = (step.step for step in theorem.steps)
        result = Translation(statement, steps=dict(zip(numbers, explanations, strict=True)))
        # A summary with a hole would be paid for now, and again once the hole is filled.
        if FAILED in (statement, *explanations):
            return result

        notes = {step.step: _note(step, result.steps[step.step]) for step in theorem.steps}
        if self.method != "flat":
            result.summaries = await self._fold(theorem.steps, notes, ask)
        if FAILED not in result.summaries.values():
            result.proof = await self._say(
                ask,
                "proof",
                FLUENT,
                "lean_proof",
                statement=statement.usable or theorem.statement,
                notes=list(notes.values()) or [one_line(theorem.source)],
            )
        return result

    async def _state(self, theorem: Theorem, ask: Ask) -> Prose:
        definitions = capped([described(each) for each in theorem.definitions], MAX_DEFINITIONS)
        return await self._say(
            ask,
            "statement",
            FAITHFUL,
            "lean_statement",
            statement=theorem.statement,
            definitions=definitions,
        )

    async def _explain(self, step: Step, ask: Ask) -> Prose:
        premises = [described(each) for each in step.premises]
        shown = view(step.tactic, step.goals_before, step.goals_after, premises)
        if self.method == "templated":
            template = self.library.template(step.kind, closes=shown.closes)
            return await self._say(
                ask, "step", FAITHFUL, "lean_template", step=shown, template=template
            )
        examples = self.library.shots(step.kind, closes=shown.closes)
        return await self._say(ask, "step", FAITHFUL, "lean_step", step=shown, examples=examples)

    async def _fold(
        self, steps: Sequence[Step], notes: dict[int, str], ask: Ask
    ) -> dict[int, Prose]:
        """Fold each subtree's notes into that of its root, until only the top level is left."""
        children: defaultdict[int | None, list[int]] = defaultdict(list)
        for step in steps:
            children[step.parent_step].append(step.step)
        summaries: dict[int, Prose] = {}

        async def fold(root: int) -> None:
            below = [notes.pop(child) for child in children[root]]
            summary = None
            if len(below) > 1 or children[root][0] in children:
                summaries[root] = await self._say(
                    ask, "summary", FLUENT, "lean_part", opening=notes[root], notes=below
                )
                summary = summaries[root].usable
            joined = clipped(" ".join([notes[root], *below]), MAX_UNSUMMARIZED)
            notes[root] = one_line(summary or joined)

        for roots in _lowest_first(steps):
            await together(map(fold, roots))
            if any(summaries.get(root) == FAILED for root in roots):
                break
        return summaries

    async def _say(
        self, ask: Ask, purpose: str, temperature: float, prompt: str, /, **values: object
    ) -> Prose:
        messages = _dialogue(self.prompts.render(prompt, turn=_TURN, **values))
        try:
            reply = await ask(messages, purpose=purpose, defaults={"temperature": temperature})
        except RequestFailed:
            return FAILED
        return read_prose(reply)


def _dialogue(prompt: str) -> list[Message]:
    """Examples as earlier turns: given them in one message, small models answer them all again."""
    turns = [turn.strip() for turn in prompt.split(_TURN)]
    return [
        {"role": "user" if (len(turns) - number) % 2 else "assistant", "content": turn}
        for number, turn in enumerate(turns)
    ]


def _note(step: Step, explanation: Prose) -> str:
    return one_line(explanation.usable or clipped(step.tactic, MAX_TACTIC))


def _lowest_first(steps: Sequence[Step]) -> list[list[int]]:
    """The steps that have children, grouped by the height of their subtrees."""
    heights: dict[int, int] = {}
    for step in reversed(steps):
        if (parent := step.parent_step) is not None:
            heights[parent] = max(heights.get(parent, 0), heights.get(step.step, 0) + 1)
    levels: list[list[int]] = [[] for _ in range(max(heights.values(), default=0))]
    for step in steps:
        if step.step in heights:
            levels[heights[step.step] - 1].append(step.step)
    return levels
