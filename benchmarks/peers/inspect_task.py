"""The workload as a task of Inspect AI."""

from inspect_ai import Task, task
from inspect_ai.dataset import FieldSpec, json_dataset
from inspect_ai.scorer import match
from inspect_ai.solver import generate


@task
def arguments() -> Task:
    return Task(
        dataset=json_dataset("prompts.jsonl", FieldSpec(input="prompt", target="label")),
        solver=generate(cache=True),
        scorer=match(location="exact"),
    )
