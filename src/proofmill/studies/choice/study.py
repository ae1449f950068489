"""The multiple-choice study: which of a question's choices are right?"""

from dataclasses import replace
from importlib.resources import files
from pathlib import Path

from proofmill.extend import MODIFIERS, Evaluation, Headline, Modifier
from proofmill.studies.choice import methods, scoring
from proofmill.studies.choice.dataset import dataset
from proofmill.studies.choice.settings import ChoiceExperiment
from proofmill.studies.choice.shuffle import shuffle

_STANDARD = Evaluation(
    "choice",
    dataset,
    {"zero_shot": methods.zero_shot, "few_shot": methods.few_shot, "cot": methods.cot},
    scoring.SCORER,
    # It comes last, so that each order is repaired, verified and voted on by itself.
    modifiers={**MODIFIERS, "shuffle": Modifier(shuffle)},
    settings=ChoiceExperiment,
    answer_columns=scoring.COLUMNS,
).study()

STUDY = replace(
    _STANDARD,
    prompts=Path(__file__).with_name("prompts"),
    marts=Path(str(files("proofmill.sql"))) / "choice",
    headlines=[
        *_STANDARD.headlines,
        Headline("choice_points: the points earned", "select * from choice_points"),
        Headline(
            "choice_positions: accuracy by the key's place, and how often each place is chosen",
            "select * from choice_positions",
        ),
    ],
    # The status of a shuffled answer is that of its worst order, which may not be its first reply.
    replies=f"select * from ({_STANDARD.replies}) where not contains(method, '+shuffle')",
)
