"""Scores an answer: it is right if it names all the right choices and no other."""

from collections.abc import Collection

from proofmill.extend import Column, Item, Score, Scorer
from proofmill.studies.choice.question import Question

COLUMNS = (
    Column("points", "DOUBLE", "The points earned; null if the question has none."),
    Column("max_points", "DOUBLE", "What the question is worth."),
    Column(
        "key_places",
        "VARCHAR[]",
        "For each order of the choices that was asked, where the key stood, from 1, as in `2,4`.",
    ),
    Column("chosen_places", "VARCHAR[]", "Likewise for what was chosen; empty text for no answer."),
)


def score(item: Item, places: Collection[int] = ()) -> Score:
    """`places` are those chosen in the order that was shown. Without any, the answer is wrong."""
    question = Question.of(item)
    answer = question.answer(places) or None
    correct, worth = answer == item.target, item.fields.get("max_points")
    columns = {
        "points": None if worth is None else worth * correct,
        "key_places": [_numbered(question.places(item.target))],
        "chosen_places": [_numbered(places)],
    }
    return Score(correct, answer, columns=columns)


def _numbered(places: Collection[int]) -> str:
    return ",".join(str(place + 1) for place in sorted(places))


SCORER = Scorer(score, unanswered=score)
