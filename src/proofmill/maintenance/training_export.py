"""A whole training set as chat JSONL, for any other service."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

from proofmill.engine.graph import Graph
from proofmill.errors import Problem
from proofmill.extend.job import Job, compute
from proofmill.extend.training_set import TRAINING_SET
from proofmill.files import json_line
from proofmill.llm.prompts import Prompts
from proofmill.warehouse.frames import read_frame
from proofmill.warehouse.store import Store
from proofmill.workspace import Workspace


def training_lines(workspace: Workspace, name: str) -> tuple[list[str], list[Problem]]:
    """Build the training set of `[finetune.NAME]`. Return its lines, and the sources' problems."""
    stage = Graph(workspace, only=None).tuning(name).examples
    with TemporaryDirectory(prefix="proofmill-export-") as folder:
        job = Job(stage.id, Path(folder), {}, stage.outputs, stage.files, Prompts(stage.prompts))
        files = compute(stage.function, job).files[TRAINING_SET.name]
        paths = [Store(Path(folder)).path(TRAINING_SET.name, content) for content in files]
        examples = read_frame(TRAINING_SET, paths)
    lines = [json_line({"messages": json.loads(each)}) for each in examples["messages"]]
    return lines, job.problems
