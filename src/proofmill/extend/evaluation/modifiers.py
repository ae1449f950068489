"""Modifiers, which make a method out of any other: `+repair`, `+verify` and `+vote`.

To add a modifier, pass `modifiers={"name": Modifier(wrap), **MODIFIERS}` to `Evaluation`. Modifiers
are applied in that order, so one that follows `+verify` or `+vote` wraps a method that returns a
dict of replies.

A modifier that asks several times can use `together`, and return its replies in a dict by name. It
then puts a `Chooser` first in the method's `choosers`, to make one score from theirs. A modifier
that needs another stage's table adds it to the method's `inputs`, so that only its own cells wait
for that stage.
"""

from collections import Counter
from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from proofmill.errors import Unparsed
from proofmill.extend.evaluation.dataset import Item
from proofmill.extend.evaluation.method import Answering, Method, Replies, as_reply
from proofmill.extend.evaluation.scorer import Chooser, Election, Reader, Score, read
from proofmill.extend.evaluation.settings import MAX_VOTES
from proofmill.extend.study import Blueprint
from proofmill.llm.prompts import Prompt
from proofmill.llm.reply import Ask, Message, Reply, as_messages, together, user


@dataclass(frozen=True)
class Modifier:
    """What `+NAME` does to the method before it."""

    wrap: Callable[[Method, Blueprint[Any]], Method]
    """`wrap(method, blueprint)` returns another `Method`."""
    only_for: Collection[str] | None = None
    """The methods that take it, with those that are read like them. Left out: all."""


@dataclass(frozen=True)
class Exchange:
    """A method's reply, with the request that it came from, so that the talk can go on."""

    reply: Reply
    messages: Sequence[Message] = ()
    """Empty if the method asked nothing."""
    ask: Ask | None = None

    @classmethod
    async def of(cls, answer: Answering, item: Item, ask: Ask) -> "Exchange":
        made: list[Exchange] = []

        async def recording(prompt: str | Sequence[Message], **options: Any) -> Reply:
            messages = as_messages(prompt)
            reply = await ask(messages, **options)
            made.append(cls(reply, messages, partial(ask, **options)))
            return reply

        reply = as_reply(await answer(item, recording))
        if not made:
            return cls(reply)
        # A method that returns a text of its own is taken up at its last request.
        return replace(next((each for each in made if each.reply is reply), made[-1]), reply=reply)

    async def follow_up(self, text: str, purpose: str) -> "Exchange":
        if self.ask is None:
            return self
        said = self.reply.text if self.reply.text.strip() else "…"  # Some servers refuse no text.
        messages: list[Message] = [*self.messages, {"role": "assistant", "content": said}]
        messages += user(text)
        return Exchange(await self.ask(messages, purpose=purpose), messages, self.ask)


Review = Callable[[Item, Ask, Exchange], Awaitable[Reply]]


def repair(method: Method, blueprint: Blueprint[Any], prompt: Prompt | None = None) -> Method:
    """Send the reader's complaint back, as `fault`, until the reply can be read."""
    assert callable(method.reader), "a reader's name is resolved before any modifier is applied"
    answer = partial(
        _repairing,
        answer=method.answer,
        reader=method.reader,
        prompt=prompt or blueprint.prompt("modifier_repair"),
        repairs=blueprint.settings.repairs,
    )
    return replace(method, answer=answer)


def verify(method: Method, blueprint: Blueprint[Any], review: Review | None = None) -> Method:
    """Have the model review its answer. The review's answer counts if it can be read."""
    review = review or partial(look_again, prompt=blueprint.prompt("modifier_verify"))
    answer = partial(_reviewing, answer=method.answer, review=review)
    return replace(method, answer=answer, choosers=(Chooser(after_review), *method.choosers))


def vote(method: Method, blueprint: Blueprint[Any]) -> Method:
    """Draw several answers, and take the commonest."""
    answer = partial(_drawing, answer=method.answer, votes=blueprint.settings.votes)
    return replace(method, answer=answer, choosers=(Election(_elect), *method.choosers))


MODIFIERS = {"repair": Modifier(repair), "verify": Modifier(verify), "vote": Modifier(vote)}
"""The modifiers that an evaluation has by default, by name."""


async def _repairing(
    item: Item, ask: Ask, *, answer: Answering, reader: Reader, prompt: Prompt, repairs: int
) -> Reply:
    exchange = await Exchange.of(answer, item, ask)
    for _ in range(repairs):
        if not (fault := _fault_in(exchange.reply, reader, item)):
            break
        exchange = await exchange.follow_up(prompt.render(fault=fault), "repair")
    return exchange.reply


def _fault_in(reply: Reply, reader: Reader, item: Item) -> str | None:
    """A reply that was cut off or refused never reaches the reader."""
    if reply.status in ("ok", "unparsed"):
        try:
            read(reader, reply.text, item)
        except Unparsed as fault:
            return str(fault)
    return None


async def _reviewing(item: Item, ask: Ask, *, answer: Answering, review: Review) -> Replies:
    first = await Exchange.of(answer, item, ask)
    if first.reply.status != "ok" or not first.reply.text.strip():
        return {"first": first.reply}
    return {"first": first.reply, "review": await review(item, ask, first)}


async def look_again(item: Item, ask: Ask, first: Exchange, *, prompt: Prompt) -> Reply:
    return (await first.follow_up(prompt.render(), "verify")).reply


def after_review(scores: Mapping[str, Score]) -> Score:
    first, review = scores["first"], scores.get("review")
    if review is None or review.answer is None:
        final, effect = first, "unreadable" if review else "skipped"
    elif first.correct != review.correct:
        final, effect = review, "mended" if review.correct else "broke"
    else:
        final, effect = review, "kept" if first.answer == review.answer else "changed"
    before = {f"first_{name}": value for name, value in first.row().items()}
    return replace(final, columns={**final.columns, **before, "verification": effect})


async def _drawing(item: Item, ask: Ask, *, answer: Answering, votes: int) -> Replies:
    def draw(number: int) -> Awaitable[Replies]:
        # The first draw makes the plain method's requests, which are then paid for once.
        async def numbered(prompt: str | Sequence[Message], **options: Any) -> Reply:
            sample = options.pop("sample", 0) * MAX_VOTES + number
            return await ask(prompt, sample=sample, **options)

        return answer(item, numbered)

    draws = await together(map(draw, range(votes)))
    return {str(number): replies for number, replies in enumerate(draws)}


def _elect(scores: Mapping[str, Score]) -> Score:
    return commonest([*scores.values()])


def commonest(draws: Sequence[Score]) -> Score:
    """The earliest draw among those whose answer has the most votes. Draws without one abstain."""
    votes = Counter(each.answer for each in draws if each.answer is not None)
    if not votes:
        return draws[0]
    [(elected, _)] = votes.most_common(1)
    winner = next(each for each in draws if each.answer == elected)
    note = f"Votes of {len(draws)} draws: {tally(votes)}. {winner.detail or ''}"
    return replace(winner, detail=note.strip())


def tally(votes: Counter[str]) -> str:
    return ", ".join(f"{answer} {count}" for answer, count in votes.most_common())
