"""Records each model's refresh periods, so that its replies are found once `refresh` is removed.

If you remove `refresh`, each request keeps its newest reply from the recent periods, as long as the
model keeps its name in the config. Another entry for the same model that never had `refresh` is a
fixed baseline, and does not get those replies.
"""

from collections.abc import Iterable
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from proofmill.files import write_atomically

# Each costs one look-up for every request that the cache lacks.
_KEPT = 32
"""Past periods in which a reply is looked for."""
_RECORD = TypeAdapter(dict[str, list[str]])


class PastPeriods:
    """The file that lists, for each model, the refresh periods in which it has had replies."""

    def __init__(self, cache_dir: Path) -> None:
        self._path = cache_dir / "periods.json"
        try:
            self.by_model = _RECORD.validate_json(self._path.read_bytes())
            self.is_recorded = True
        except (FileNotFoundError, ValidationError):
            self.by_model = {}
            self.is_recorded = False

    def of(self, model: str) -> tuple[str, ...]:
        """Return the model's periods, the newest first."""
        return tuple(reversed(self.by_model.get(model, [])))

    def add(self, found: Iterable[tuple[str, str]]) -> None:
        """Record these pairs of a model and a period, which are given the oldest first."""
        changed = not self.is_recorded
        for model, period in found:
            if period not in (periods := self.by_model.get(model, [])):
                self.by_model[model] = [*periods, period][-_KEPT:]
                changed = True
        if changed:
            write_atomically(self._path, _RECORD.dump_json(self.by_model).decode())
            self.is_recorded = True
