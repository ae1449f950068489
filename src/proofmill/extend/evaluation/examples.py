"""Solved examples for a prompt: which are shown, and the stage that reads them from a file."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import zip_longest

from proofmill.errors import Problem, UserError, plural
from proofmill.extend.evaluation.dataset import Contents, Item, Load, distinct, example_row
from proofmill.extend.job import Job, Tables
from proofmill.extend.tables import EXAMPLES
from proofmill.files import digest
from proofmill.reading.values import folded


def read_examples(
    job: Job,
    *,
    load_examples: Load,
    load_tests: Load,
    names: Collection[str],
    tests: Collection[str],
) -> Tables:
    """The items of the files in `names`, but none that those in `tests` hold, whatever `limit`."""
    tested = replace(job, files=[file for file in job.files if file.name in tests], problems=[])
    wordings = {_wording(item) for item in Contents.of(load_tests(tested)).items}
    own = replace(job, files=[file for file in job.files if file.name in names])
    items, repeats = distinct(Contents.of(load_examples(own)).items)
    job.report(repeats)
    if shared := [item for item in items if _wording(item) in wordings]:
        message = (
            f"is a test item too, so it is never shown ({plural(len(shared), 'such example')})."
        )
        job.report([Problem(shared[0].file, shared[0].place, message, warning=True)])
    return {EXAMPLES: [example_row(item) for item in items if _wording(item) not in wordings]}


def varied(examples: Sequence[Item], count: int, seed: int) -> list[Item]:
    """Examples chosen by hash, with each target in turn, so that they hint at no one answer."""
    if len(examples) < count:
        raise UserError(
            f"shots asks for {count}, but only {plural(len(examples), 'example')} can be shown. "
            "Lower it, or give `examples` that are solved and are not test items."
        )
    by_target = defaultdict(list)
    for each in sorted(examples, key=lambda each: digest([seed, each.id])):
        by_target[digest(each.target)].append(each)
    chosen = [each for turn in zip_longest(*by_target.values()) for each in turn if each][:count]
    return sorted(chosen, key=lambda each: digest([seed, "order", each.id]))


def _wording(item: Item) -> str:
    return "".join(filter(str.isalnum, folded(item.input)))
