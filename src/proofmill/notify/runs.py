"""Sends one message about a run, however it ends.

`run`, `finetune`, `schedule`, Python's `run` and `run_workspace` all send it. So does a run that
cannot start, as long as the `[notify]` table itself can be read. A run that is stopped with Ctrl-C
or SIGTERM sends none. Only `schedule` can tell of a run whose process was killed.
"""

import re
import tomllib
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from proofmill.config.settings import Notify
from proofmill.engine.lifecycle import perform_run
from proofmill.engine.run import Options, Run, Summary
from proofmill.errors import UserError
from proofmill.notify.delivery import deliver
from proofmill.notify.message import Message, about_error, about_kill, about_run
from proofmill.progress import Reporter
from proofmill.reading.text import read_text
from proofmill.workspace import CONFIG_NAME, Workspace

_NOTIFY_TABLE = re.compile(
    r"^[ \t]*(?:\[\s*notify\s*\]|notify\s*=).*?(?=^[ \t]*\[|\Z)", re.M | re.S
)


def run_and_notify(
    root: Path, reporter: Reporter, options: Options, run_stale: Callable[[Run], None]
) -> Summary:
    """Call `perform_run` on the workspace in `root`, and tell of the result or the error."""
    # Read first, since the config may be in the middle of an edit when a long run ends.
    settings = _read_settings(root)
    runs: list[Run] = []

    def noting(run: Run) -> None:
        runs.append(run)
        run_stale(run)

    try:
        workspace = Workspace(root, reporter)
        summary = perform_run(workspace, options, noting)
    except Exception as error:
        begun = runs[0].manifest if runs else None
        _notify(settings, reporter, partial(about_error, root, error, begun))
        raise
    _notify(settings, reporter, partial(about_run, workspace, summary))
    return summary


def notify_of_kill(root: Path, reporter: Reporter) -> None:
    """Tell of a run whose process died before it could send its own message."""
    _notify(_read_settings(root), reporter, partial(about_kill, root))


def _notify(settings: Notify | None, reporter: Reporter, compose: Callable[[], Message]) -> None:
    if settings is None:
        return
    try:
        message = compose()
        wanted = message.is_trouble or settings.on == "always"
        faults = deliver(settings, message) if wanted else []
    except Exception as error:  # A message must never change how the run ends.
        faults = [f"The message could not be sent ({type(error).__name__})."]
    for fault in faults:
        reporter.warn(f"[notify]: {fault}")


def _read_settings(root: Path) -> Notify | None:
    """Read `[notify]` alone, since the rest of the config may be what is broken."""
    with suppress(UserError, OSError):
        text = read_text(root / CONFIG_NAME, CONFIG_NAME)
        for part in (text, *_NOTIFY_TABLE.findall(text)):
            with suppress(ValueError, RecursionError):
                return Notify.model_validate(tomllib.loads(part).get("notify"))
    return None
