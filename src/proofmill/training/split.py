"""Which examples are held out, and in what order the others are learnt."""

from collections.abc import Sequence
from itertools import islice
from random import Random

from proofmill.config.finetune import Recipe
from proofmill.files import digest


def split(item_ids: Sequence[str], recipe: Recipe) -> tuple[list[str], list[str]]:
    """Ids to train on, and ids to validate on. Parts of one item (`ID#PART`) stay together."""
    shuffled = sorted(item_ids, key=lambda each: (digest([recipe.seed, _without_part(each)]), each))
    used = min(len(shuffled), recipe.max_examples or len(shuffled))
    wanted = max(1, round(used * recipe.validation)) if recipe.validation else 0
    held_out = {_without_part(each) for each in shuffled[:wanted]}
    training = [each for each in shuffled if _without_part(each) not in held_out]
    if not training:
        return shuffled[:used], []
    return training[:used], [each for each in shuffled if _without_part(each) in held_out]


def batches(item_ids: Sequence[str], recipe: Recipe) -> list[list[str]]:
    """The examples of each update, shuffled anew in every epoch."""
    rng, size = Random(recipe.seed), recipe.batch_size
    epochs = (rng.sample(item_ids, len(item_ids)) for _ in range(recipe.epochs))
    every = (ids[start : start + size] for ids in epochs for start in range(0, len(ids), size))
    return list(islice(every, recipe.max_steps))


def _without_part(item_id: str) -> str:
    return item_id.partition("#")[0]
