"""Readers and scorers, and the check stage that applies them to a cell's replies."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import KW_ONLY, dataclass, field, replace
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

from proofmill.errors import Problem, Unparsed, UserError
from proofmill.extend.evaluation.dataset import Item, stored_items
from proofmill.extend.evaluation.long_replies import whole_replies
from proofmill.extend.job import Job, Tables
from proofmill.extend.tables import SCORES
from proofmill.warehouse.schema import Table

Reader = Callable[[str, Item], Any]
"""Finds the answer in a reply's text. If there is none, it returns None or raises a ValueError."""


@dataclass(frozen=True, slots=True)
class Score:
    """The result of scoring one answer."""

    correct: bool | None
    answer: str | None = None
    """The answer in a normal form. `+vote` counts equal texts as the same answer."""
    _: KW_ONLY
    status: str = "ok"
    detail: str | None = None
    columns: Mapping[str, object] = field(default_factory=dict)
    """Values for the other columns of the study's table of answers."""

    def row(self) -> dict[str, object]:
        own = {"status": self.status, "correct": self.correct, "detail": self.detail}
        return {**own, "answer": self.answer, **self.columns}


def matches_target(item: Item, answer: object) -> bool:
    return bool(answer == item.target)


@dataclass(frozen=True)
class Scorer:
    """Judges the answer that a reader found. A score must depend on its own item alone."""

    score: Callable[[Item, Any], Score | bool] = matches_target
    """`score(item, answer)` returns a `bool` or a `Score`. If it raises, the answer is an `error`.
    Left out: the answer must equal the target.
    """
    _: KW_ONLY
    unanswered: Callable[[Item], Score] | None = None
    """Scores an item whose reply gives no answer. Left out: it is wrong."""
    describe: Callable[[str], Mapping[str, object]] | None = None
    """Gives the columns that depend on the reply's text, whether or not it has an answer."""
    tools: Mapping[str, str] = field(default_factory=dict)
    """Versions of the programs and libraries that decide the score."""
    memory: int = 0
    slow: bool = False
    """Whether it is worth sending to the cluster, if there is one."""
    elect: Callable[[Item, Sequence[Score]], Score] | None = None
    """Makes one score of the draws of `+vote`. Left out: the commonest answer wins."""


@dataclass(frozen=True)
class Chooser:
    """Makes one score from the scores of the named replies that a modifier returns."""

    choose: Callable[[Mapping[str, Score]], Score]
    """`choose(scores)` is given the scores by name, and returns one."""
    view: Callable[[Item, str], Item] | None = None
    """`view(item, name)` returns the item as it was asked for that reply, if the modifier changed
    it.
    """


@dataclass(frozen=True)
class Election(Chooser):
    """The chooser of `+vote`, which gives way to the scorer's `elect`."""


class _Draw(NamedTuple):
    path: Sequence[str]
    status: str
    reply: str


def read(reader: Reader, reply: str, item: Item) -> Any:
    """The answer, or else `Unparsed`, however the reader says that there is none."""
    try:
        answer = reader(reply, item)
    except Unparsed:
        raise
    except ValueError as error:
        raise Unparsed(str(error)) from None
    if answer is None:
        raise Unparsed("the reply gives no answer" if reply.strip() else "the reply is empty")
    return answer


def judge(reader: Reader, scorer: Scorer, item: Item, status: str, reply: str) -> Score:
    """The score of one reply. Only a reply whose status is `ok` is read."""
    if status == "error":
        return Score(None, status=status, detail=reply)
    try:
        if status == "ok":
            answer = read(reader, reply, Item(item.id, item.input, fields=item.fields))
            score = scorer.score(item, answer)
            score = score if isinstance(score, Score) else Score(bool(score), str(answer))
        else:
            score = replace(_unanswered(scorer, item), status=status)
    except Unparsed as fault:
        score = replace(_unanswered(scorer, item), status="unparsed", detail=fault.message)
        score = replace(score, columns={**score.columns, "fault_path": fault.path or None})
    if scorer.describe:
        facts = scorer.describe(reply if status == "ok" else "")
        score = replace(score, columns={**score.columns, **facts})
    return score


def check(
    job: Job,
    *,
    reader: Reader,
    scorer: Scorer,
    choosers: Sequence[Chooser],
    answers: Table,
    id_column: str,
) -> Tables:
    """Fills the table of answers. A column with the name of an item's field is given its value."""
    scorer = deepcopy(scorer)
    items = stored_items(job)

    def decide(item: Item, draws: list[_Draw], depth: int = 0) -> Score:
        if len(draws[0].path) == depth:
            return judge(reader, scorer, item, draws[0].status, draws[0].reply)
        chooser, scores = choosers[depth], {}
        for name, branch in groupby(draws, lambda draw: draw.path[depth]):
            seen = chooser.view(item, name) if chooser.view else item
            scores[name] = decide(seen, [*branch], depth + 1)
        if scorer.elect and isinstance(chooser, Election):
            failed = [each for each in scores.values() if each.status == "error"]
            return failed[0] if failed else scorer.elect(item, [*scores.values()])
        return chooser.choose(scores)

    def scored() -> Iterator[tuple[int, Item, Score]]:
        for (repeat, item_id), rows in groupby(whole_replies(job), itemgetter("repeat", "item_id")):
            item = items[item_id]
            try:
                score = decide(item, [_Draw(r["path"], r["status"], r["reply"]) for r in rows])
            except (UserError, OSError):
                raise
            except Exception as error:  # One odd reply must not end the night.
                score = Score(None, status="error", detail=f"it could not be scored: {error!r}")
                job.report([Problem(str(job.id), f"item {item_id}", f"{score.detail}.")])
                job.missing += 1
            yield repeat, item, score

    return answer_tables(scored(), answers, id_column)


def answer_tables(
    scored: Iterable[tuple[int, Item, Score]], answers: Table, id_column: str, **cell: str
) -> Tables:
    """The rows of a study's table of answers, and of the table that all studies share."""
    own, shared = [], []
    for repeat, item, score in scored:
        row = {**cell, "repeat": repeat, id_column: item.id, **score.row()}
        own.append({**item.fields, **row})
        shared.append({**row, "item_id": item.id, "answer": score.answer})
    return {answers: own, SCORES: shared}


def _unanswered(scorer: Scorer, item: Item) -> Score:
    return scorer.unanswered(item) if scorer.unanswered else Score(False)
