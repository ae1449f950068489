"""The train stage. The work is done by a process of its own, which gives its memory back.

Trainings run one at a time, and before any local model is asked. The base needs safetensors weights
and a chat template, so a GGUF file cannot be trained. An example that is longer than the base's
`context` is left out, with a warning, and is never cut.
"""

import json
import os
import sys
from collections.abc import Mapping
from pathlib import Path

from proofmill.config.finetune import Recipe
from proofmill.errors import Problem, UserError, plural
from proofmill.extend.job import Job, Tables
from proofmill.extend.training_set import TRAINING_LOSS, TRAINING_SET
from proofmill.files import temporary_file
from proofmill.llm.local.server import in_thread
from proofmill.llm.local.weights import local_weights
from proofmill.toolchain.processes import ChildProcess
from proofmill.training.protocol import ChatExample, Progress, Report, TrainingOrder
from proofmill.training.tuning import INSTALL_TRAINING, REPORT_FILE, Session, missing_libraries

_QUIET = {"HF_HUB_OFFLINE": "1", "HF_HUB_DISABLE_PROGRESS_BARS": "1", "DO_NOT_TRACK": "1"}
# Otherwise glibc hands each large tensor back, and a seventh of the time goes to page faults.
_KEEP_MEMORY = {"MALLOC_MMAP_MAX_": "0", "MALLOC_TRIM_THRESHOLD_": str(2**34)}


async def train(job: Job, session: Session, recipe: Mapping[str, object]) -> Tables:
    section = f"[finetune.{job.id.model}]"
    finished = session.folder / REPORT_FILE
    if not finished.exists():
        try:
            await _carry_out(await _order(job, session, Recipe.model_validate(recipe)), session)
        except UserError as error:
            raise UserError(f"{section}: {error}") from None
    report = Report.model_validate_json(finished.read_bytes())
    for item_id, length in report.too_long.items():
        message = (
            f"its {plural(length, 'token')} exceed the context of {report.context:,}, so it was "
            "left out of training. Raise the base model's `context`."
        )
        job.report([Problem(section, f"example {item_id}", message, warning=True)])
    return {TRAINING_LOSS: [each.model_dump() for each in report.losses]}


async def _order(job: Job, session: Session, recipe: Recipe) -> TrainingOrder:
    if missing := missing_libraries():
        raise UserError(f"training needs {', '.join(missing)}. Run: {INSTALL_TRAINING}")
    if session.offline:
        raise UserError("it is not trained yet. Run once without --offline.")
    base = await in_thread(
        lambda: local_weights(session.base, session.root, session.cache_dir, session.reporter)
    )
    if not base.is_dir():
        raise UserError("a GGUF file cannot be trained. Give a base with safetensors weights.")
    examples = [
        ChatExample(item_id=row["item_id"], messages=json.loads(row["messages"]))
        for row in job.rows(TRAINING_SET)
    ]
    return TrainingOrder(
        base=base,
        folder=session.folder,
        report=session.folder / REPORT_FILE,
        examples=examples,
        recipe=recipe,
        context=session.base.context,
        threads=session.base.threads,
    )


async def _carry_out(order: TrainingOrder, session: Session) -> None:
    order.folder.mkdir(parents=True, exist_ok=True)
    log = order.folder / "training.log"
    with temporary_file(order.folder) as given, log.open("ab") as errors:
        given.write_text(order.model_dump_json(), "utf-8")
        command = [sys.executable, "-P", "-m", "proofmill.training", str(given)]
        with ChildProcess(command, os.environ | _QUIET | _KEEP_MEMORY, None, errors) as trainer:
            async for line in trainer.lines():
                _show(Progress.model_validate_json(line), session)
    if not order.report.exists():
        raise UserError(f"training failed: {_last_line(log)} Its log is {log}.")


def _show(progress: Progress, session: Session) -> None:
    if progress.fault:
        raise UserError(progress.fault)
    meter = session.meter
    if progress.note:
        session.reporter.note(f"{meter.label}: {progress.note}")
        meter.unit, meter.cached = "steps", progress.step
    meter.done, meter.total = progress.step, progress.steps
    meter.sent = meter.done - meter.cached


def _last_line(log: Path) -> str:
    lines = log.read_text("utf-8", errors="replace").strip().splitlines()
    return lines[-1][:400] if lines else "the process was killed, perhaps for lack of memory."
