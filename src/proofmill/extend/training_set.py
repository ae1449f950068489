"""What a study gives for fine-tuning, and the tables that training leaves."""

import json
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from proofmill.errors import UserError
from proofmill.warehouse.schema import INTEGER, REAL, TEXT, Column, Table

_TUNED = Column("model", TEXT, "The tuned model's name under [finetune].")
_EXAMPLE = (
    Column("item_id", TEXT, "The item that it is made from; `#` sets off a part of one."),
    Column("messages", TEXT, "The prompt and the answer to learn, as chat messages in JSON."),
)

TRAINING_EXAMPLES = Table(
    "training_examples",
    "One row per example of a tuned model's training set, before any subset or split.",
    (_TUNED, *_EXAMPLE),
    key=("model", "item_id"),
)

TRAINING_SET = Table(
    "training_set",
    "The same without the model's name, so that renaming a model does not train it again.",
    _EXAMPLE,
    key=("item_id",),
    internal=True,
)

TRAINING_LOSS = Table(
    "training_loss",
    "One row per update of a tuned model, and per measurement on its held-out examples.",
    (
        _TUNED,
        Column("split", TEXT, "train or validation."),
        Column("step", INTEGER, "Updates so far; 0 is the base model."),
        Column("examples", INTEGER, "Examples learnt so far."),
        Column("loss", REAL, "Mean cross-entropy per token of the answers, in nats."),
    ),
    key=("model", "split", "step"),
)

TRAINING_OUTPUTS = (TRAINING_EXAMPLES, TRAINING_SET)


class TrainingExample(NamedTuple):
    item_id: str
    prompt: str
    answer: str


def training_tables(
    examples: Sequence[TrainingExample],
) -> dict[Table, Sequence[Mapping[str, object]]]:
    """The rows of `TRAINING_OUTPUTS`."""
    if not examples:
        raise UserError("the training set is empty. Give the experiment data to train on.")
    rows = [{"item_id": each.item_id, "messages": _messages(each)} for each in examples]
    return dict.fromkeys(TRAINING_OUTPUTS, rows)


def _messages(example: TrainingExample) -> str:
    turns = {"user": example.prompt, "assistant": example.answer}
    messages = [{"role": role, "content": text} for role, text in turns.items()]
    return json.dumps(messages, ensure_ascii=False)
