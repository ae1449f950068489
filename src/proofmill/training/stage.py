"""The train stage. The work is done by a process of its own, which gives its memory back."""

import asyncio
import json
import os
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from proofmill.config.finetune import Recipe
from proofmill.errors import Problem, UserError, plural
from proofmill.extend.job import Job, Tables
from proofmill.extend.training_set import TRAINING_LOSS, TRAINING_SET
from proofmill.llm.local.server import in_thread
from proofmill.llm.local.weights import local_weights
from proofmill.training.protocol import Example, Order, Progress, Report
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


async def _order(job: Job, session: Session, recipe: Recipe) -> Order:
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
        Example(item_id=row["item_id"], messages=json.loads(row["messages"]))
        for row in job.rows(TRAINING_SET)
    ]
    return Order(
        base=base,
        folder=session.folder,
        report=session.folder / REPORT_FILE,
        examples=examples,
        recipe=recipe,
        context=session.base.context,
        threads=session.base.threads,
    )


async def _carry_out(order: Order, session: Session) -> None:
    order.folder.mkdir(parents=True, exist_ok=True)
    log = order.folder / "training.log"
    with log.open("ab") as errors:
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", "proofmill.training"),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            stderr=errors,
            env=os.environ | _QUIET | _KEEP_MEMORY,
            start_new_session=True,
        )
    assert process.stdin and process.stdout
    try:
        process.stdin.write(order.model_dump_json().encode() + b"\n")
        async for line in process.stdout:
            _show(Progress.model_validate_json(line), session)
    finally:
        process.stdin.close()
        with suppress(ProcessLookupError):
            process.kill()
        await process.wait()
    if not order.report.exists():
        raise UserError(f"training broke off: {_last_line(log)} Its log is {log}.")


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
    return lines[-1][:400] if lines else "the process was ended, perhaps for want of memory."
