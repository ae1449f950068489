"""Refresh periods that stay fixed from a cell's start until it completes.

Suppose that a cell with `refresh = "weekly"` is cut short on Sunday. Monday's run sends only the
missing requests of the old week, so that the others are not paid for twice. That run ends "with old
replies", and its tables are marked as not up to date. The following run asks for the new week.

If a run in the new week gets none of the missing replies, the cell gives them up and also moves on.
Otherwise a request that always fails would stop the refresh for ever.
"""

import json
from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path

from proofmill.config.settings import Refresh
from proofmill.files import write_atomically
from proofmill.llm.cache.past_periods import PastPeriods
from proofmill.llm.identity import ResolvedModel, current_period
from proofmill.llm.tables import LLM_CALLS
from proofmill.warehouse.manifest import Result, StageId
from proofmill.warehouse.query import query_results
from proofmill.workspace import Workspace

_PERIODS = "select distinct asked_model, period from llm_calls where period is not null order by 2"


def recover_past_periods(workspace: Workspace, last: list[Result]) -> None:
    """The first release kept no record of refresh periods, but its tables have them."""
    if last and not (periods := PastPeriods(workspace.cache_dir)).is_recorded:
        periods.add(query_results(workspace.store, LLM_CALLS, last, _PERIODS))


class Periods:
    def __init__(self, path: Path, *, read_only: bool = False) -> None:
        self._read_only = read_only
        self._path = path
        self._now = datetime.now(UTC)
        self._asking: set[StageId] = set()
        self._open: dict[str, dict[Refresh, str]]
        try:
            self._open = json.loads(path.read_bytes())
        except (FileNotFoundError, ValueError):
            self._open = {}

    def of(self, stage: StageId, refresh: Refresh) -> str | None:
        held = self._open.get(str(stage), {})
        return held.get(refresh) or current_period(refresh, self._now)

    def has_passed(self, model: ResolvedModel) -> bool:
        """Whether the model's replies are those of a held period that ended before this run."""
        return model.period != current_period(model.settings.refresh, self._now)

    def hold(self, stage: StageId, models: Iterable[ResolvedModel]) -> None:
        """Fix the periods of a stage that is about to send its requests."""
        self._asking.add(stage)
        held: dict[Refresh, str] = {
            model.settings.refresh: model.period for model in models if model.period
        }
        if held and held != self._open.get(str(stage)):
            self._open[str(stage)] = held
            self._save()

    def release(self, stage: StageId) -> bool:
        """End the stage's hold, and say whether it had one."""
        if not self._open.pop(str(stage), None):
            return False
        self._save()
        return True

    def give_up(self, stage: StageId) -> None:
        """The stage got no further. If it did ask, and its period has passed, end the hold."""
        held = self._open.get(str(stage), {})
        passed = any(period != current_period(each, self._now) for each, period in held.items())
        if passed and stage in self._asking:
            self.release(stage)

    def _save(self) -> None:
        if not self._read_only:
            write_atomically(self._path, json.dumps(self._open))
