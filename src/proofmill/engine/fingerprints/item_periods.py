"""The period whose items each experiment with `fresh` draws.

An experiment keeps a period's problems from its first request, sent or exported, until it is
complete, so that no reply is paid for and then left out of the tables. A night that is cut short is
thus finished on the same problems, with a warning if their period has passed. The period is given
up when a run after its end gains nothing, unless a model with no address still lacks replies.

Experiments that are run together and have the same `fresh` move to a new period together. `run
--offline` uses the last period that got any reply. The periods are recorded in `cache/fresh.json`,
since the replies are of no use without them.
"""

from collections.abc import Collection, Iterable, Mapping
from datetime import UTC, datetime
from pathlib import Path

from pydantic import BaseModel, TypeAdapter, ValidationError

from proofmill.config.settings import Refresh
from proofmill.errors import UserError
from proofmill.files import write_atomically
from proofmill.llm.identity import current_period


class _Record(BaseModel):
    asked: str
    """The last period whose requests were sent or exported."""
    answered: str | None = None
    """The last period that got any reply."""
    held: bool = False
    missing: int | None = None
    """How much of the held period its last run left undone."""


_RECORDS = TypeAdapter(dict[str, dict[Refresh, _Record]])


class ItemPeriods:
    """Chooses the periods once, so that one which ends in mid-run changes nothing."""

    def __init__(self, cache_dir: Path, fresh: Mapping[str, Refresh], *, offline: bool) -> None:
        """`fresh` says how often each experiment of the run draws new items."""
        self._path, self._offline = cache_dir / "fresh.json", offline
        self._fresh = {name: each for name, each in fresh.items() if each != "never"}
        now = datetime.now(UTC)
        self._current = {name: str(current_period(each, now)) for name, each in self._fresh.items()}
        stored = self._read() if self._fresh else {}
        self._records = {
            name: stored[name][each]
            for name, each in self._fresh.items()
            if each in stored.get(name, {})
        }
        self.periods = {name: self._choose(name) for name in self._fresh}

    def has_passed(self, experiment: str) -> bool:
        return self.periods[experiment] != self._current[experiment]

    def hold(self, experiments: Iterable[str | None]) -> None:
        """Fix the periods of experiments whose requests are about to be sent or exported."""
        for name in self.periods.keys() & set(experiments):
            self._update(name, held=True)

    def note_replies(self, experiments: Collection[str | None]) -> None:
        """These have replies for their period, so an offline run can now use it."""
        for name in self.periods.keys() & set(experiments):
            self._update(name, answered=self.periods[name])

    def settle(self, experiment: str, missing: int, *, awaits_import: bool) -> None:
        """End the hold if nothing is missing, or if a try after the period's end got no further.

        Otherwise one request that always fails would stop all new items.
        """
        record = self._records.get(experiment)
        if record is None or not record.held or record.asked != self.periods[experiment]:
            return
        if not missing:
            self._update(experiment, held=False, missing=None)
        elif not (self._offline or awaits_import):
            stuck = record.missing is not None and missing >= record.missing
            let_go = stuck and self.has_passed(experiment)
            self._update(experiment, held=not let_go, missing=missing)

    def _choose(self, experiment: str) -> str:
        """Experiments move on together, so that their items keep the same ids."""
        own, fresh = self._records.get(experiment), self._fresh[experiment]
        alike = [each for name, each in self._records.items() if self._fresh[name] == fresh]
        last = max((each.asked for each in alike), default=self._current[experiment])
        if self._offline:
            return (own.answered or own.asked) if own else last
        held = any(each.held and each.asked == last for each in alike)
        return last if held else self._current[experiment]

    def _update(self, experiment: str, **changes: object) -> None:
        period, before = self.periods[experiment], self._records.get(experiment)
        record = before or _Record(asked=period)
        if record.asked != period and not self._offline:
            record = _Record(asked=period, answered=record.answered)
        if (record := record.model_copy(update=changes)) != before:
            self._records[experiment], stored = record, self._read()
            stored.setdefault(experiment, {})[self._fresh[experiment]] = record
            self._path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(self._path, _RECORDS.dump_json(stored).decode())

    def _read(self) -> dict[str, dict[Refresh, _Record]]:
        try:
            return _RECORDS.validate_json(self._path.read_bytes())
        except FileNotFoundError:
            return {}
        except ValidationError:
            raise UserError(
                f"{self._path} is damaged. Remove it, and `fresh` goes on with the current period."
            ) from None
