"""Turns one Lean proof or definition into prose, by any of the study's methods.

Steps are explained with the prompt `lean_step`, or `lean_template` for `templated`. Statements use
`lean_statement`, subtrees `lean_part`, and whole proofs `lean_proof` or `lean_direct`. In Japanese
each name ends in `_ja`. No method sets a token limit.

If you override a prompt, keep `{{ turn }}`. It changes the speaker, so that the examples are
earlier turns of the chat. A small model would otherwise answer them again.

Definitions and axioms are described with `lean_definition`, once each, whatever `repeats` is. A
step whose only child is a leaf is joined to that child without a request, and has no `summary`.

| A step's status | What happens |
|---|---|
| `truncated` | Its text is used as far as it goes |
| `unparsed` (empty), `refused`, `too_long` | The summary gets its tactic instead |
| `error` | The theorem is `error`, and is not summarized until the next run |

A subtree without a usable summary passes on its steps' texts instead. A theorem's status is the
worse of its statement's and its proof's, so an `ok` theorem can have steps that are not `ok`.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from uuid import uuid4

from proofmill.llm.prompts import Prompts
from proofmill.llm.reply import Ask, Message, RequestFailed, together
from proofmill.studies.lean.proofs import Premise, Step, Theorem
from proofmill.studies.lean.quoting import capped, clipped, one_line
from proofmill.studies.lean.translate.examples import Library
from proofmill.studies.lean.translate.glossary import Glossary
from proofmill.studies.lean.translate.goals import MAX_TACTIC, definitions_of, described, step_view
from proofmill.studies.lean.translate.prose import FAILED, Prose, read_prose, split_proof, worst

MAX_DEFINITIONS = 6
"""Definitions that are shown with a statement, the project's own first."""
MAX_GLOSSARY = 12
"""Descriptions that `+glossary` adds to a prompt."""
MAX_DESCRIPTION = 600
"""Characters of each such description."""
MAX_SOURCE = 4000
"""Characters of a definition that is to be described."""
MAX_UNSUMMARIZED = 2000
"""Characters that a subtree without a summary passes on."""
_TURN = uuid4().hex
"""Separates the turns of a prompt. It is random, so that no proof or reply can contain it."""

# Each prompt's purpose and temperature. Lean is translated at 0.4, and prose summarized at 1.
_REQUESTS = {
    "lean_definition": ("definition", 0.4),
    "lean_direct": ("proof", 0.4),
    "lean_statement": ("statement", 0.4),
    "lean_step": ("step", 0.4),
    "lean_template": ("step", 0.4),
    "lean_part": ("summary", 1.0),
    "lean_proof": ("proof", 1.0),
}


def in_language(prompt: str, language: str) -> str:
    """The name of a prompt's version for that language."""
    return prompt if language == "en" else f"{prompt}_{language}"


@dataclass
class Translation:
    """A theorem in prose. `steps` and `summaries` are keyed by the step's number."""

    statement: Prose = FAILED
    proof: Prose = FAILED
    steps: dict[int, Prose] = field(default_factory=dict)
    summaries: dict[int, Prose] = field(default_factory=dict)

    @property
    def status(self) -> str:
        return worst(self.statement.status, self.proof.status)


@dataclass(frozen=True)
class Translator:
    """Asks a model to translate theorems, by one method."""

    method: str
    prompts: Prompts
    library: Library
    language: str = "en"
    glossary: Glossary = field(default_factory=Glossary)

    async def define(self, definition: Theorem, ask: Ask) -> Prose:
        # The source may leave out its type, and the assumptions that `variable` gives it.
        signature = "" if definition.statement in definition.source else definition.statement
        return await self._request(
            ask,
            "lean_definition",
            self.glossary.entries(definition.file, definition.uses),
            source=clipped(definition.source, MAX_SOURCE),
            signature=clipped(one_line(signature), MAX_SOURCE),
            doc=clipped(one_line(definition.doc or ""), MAX_DESCRIPTION),
            definitions=_listed(definition.definitions),
        )

    async def translate(self, theorem: Theorem, ask: Ask) -> Translation:
        if self.method == "direct":
            names = [*(each.name for each in theorem.definitions if each.own), *theorem.uses]
            entries = self.glossary.entries(theorem.file, names)
            whole = await self._request(ask, "lean_direct", entries, source=theorem.source)
            return Translation(*split_proof(whole))

        explaining = (self._explain(step, theorem.file, ask) for step in theorem.steps)
        statement, *explanations = await together([self._statement(theorem, ask), *explaining])
        numbers = (step.step for step in theorem.steps)
        result = Translation(statement, steps=dict(zip(numbers, explanations, strict=True)))
        # A summary that lacks a step would be paid for now, and again once that step has a reply.
        if FAILED in (statement, *explanations):
            return result

        notes = {step.step: _note(step, result.steps[step.step]) for step in theorem.steps}
        if self.method != "flat":
            result.summaries = await self._summarize(theorem.steps, notes, ask)
        if FAILED not in result.summaries.values():
            result.proof = await self._request(
                ask,
                "lean_proof",
                statement=statement.usable or theorem.statement,
                notes=list(notes.values()) or [one_line(theorem.source)],
            )
        return result

    async def _statement(self, theorem: Theorem, ask: Ask) -> Prose:
        return await self._request(
            ask,
            "lean_statement",
            self._entries(theorem.file, theorem.definitions),
            statement=theorem.statement,
            definitions=_listed(theorem.definitions),
        )

    async def _explain(self, step: Step, file: str, ask: Ask) -> Prose:
        shown = step_view(step)
        entries = self._entries(file, [*step.premises, *definitions_of(step)])
        if self.method == "templated":
            template = self.library.template(step.kind, closes=shown.closes)
            return await self._request(ask, "lean_template", entries, step=shown, template=template)
        examples = self.library.shots(step.kind, closes=shown.closes)
        return await self._request(ask, "lean_step", entries, step=shown, examples=examples)

    def _entries(self, file: str, premises: Iterable[Premise]) -> dict[str, Prose]:
        return self.glossary.entries(file, (each.name for each in premises if each.own))

    async def _summarize(
        self, steps: Sequence[Step], notes: dict[int, str], ask: Ask
    ) -> dict[int, Prose]:
        """Merges each subtree's notes into its root's note, until only the top level is left."""
        children: defaultdict[int | None, list[int]] = defaultdict(list)
        for step in steps:
            children[step.parent_step].append(step.step)
        summaries: dict[int, Prose] = {}

        async def summarize(root: int) -> None:
            below = [notes.pop(child) for child in children[root]]
            summary = None
            if len(below) > 1 or children[root][0] in children:
                summaries[root] = await self._request(
                    ask, "lean_part", opening=notes[root], notes=below
                )
                summary = summaries[root].usable
            joined = clipped(" ".join([notes[root], *below]), MAX_UNSUMMARIZED)
            notes[root] = one_line(summary or joined)

        for roots in _lowest_first(steps):
            await together(map(summarize, roots))
            if any(summaries.get(root) == FAILED for root in roots):
                break
        return summaries

    async def _request(
        self, ask: Ask, prompt: str, entries: dict[str, Prose] | None = None, /, **values: object
    ) -> Prose:
        glossary = [*(entries or {}).items()][:MAX_GLOSSARY]
        # A prompt that lacks a description would be paid for now, and again once there is one.
        if any(description == FAILED for _, description in glossary):
            return FAILED
        purpose, temperature = _REQUESTS[prompt]
        messages = _dialogue(self._render(prompt, turn=_TURN, **values))
        if descriptions := {
            name: clipped(one_line(text), MAX_DESCRIPTION)
            for name, description in glossary
            if (text := description.usable)
        }:
            # It is a prompt of its own, so that a user's prompts get it too.
            opening = self._render("lean_glossary", descriptions=descriptions)
            messages[-1]["content"] = f"{opening}\n\n{messages[-1]['content']}"
        try:
            reply = await ask(messages, purpose=purpose, defaults={"temperature": temperature})
        except RequestFailed:
            return FAILED
        return read_prose(reply)

    def _render(self, prompt: str, /, **values: object) -> str:
        return self.prompts.render(in_language(prompt, self.language), **values)


def _listed(definitions: Sequence[Premise]) -> list[str]:
    """If not all can be shown, the project's own come first, since no model knows them."""
    if len(definitions) > MAX_DEFINITIONS:
        definitions = sorted(definitions, key=lambda each: not each.own)
    return capped([described(each) for each in definitions], MAX_DEFINITIONS)


def _dialogue(prompt: str) -> list[Message]:
    """Splits a prompt into turns. Given examples in one message, small models answer them again."""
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
