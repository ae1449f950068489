"""Limits the work of locating one answer's faults. It counts steps, so no clock is involved.

The work on one answer is limited in steps, so the result depends on neither the clock nor earlier
answers. Each subformula that is tried costs one step, doubled by each quantifier around it. If the
steps run out before any result is found, `faithful` is null.
"""

from collections.abc import Hashable

BASE_STEPS = 1_000_000
"""Steps of work on one answer."""
STEPS_PER_PREMISE = 30_000
"""Further steps for each gold premise."""


class StepBudgetExceeded(Exception):
    """The answer is too large to compare with its gold formulas."""


class StepBudget:
    """The steps spent on one answer.

    A task costs the same when a cache answers it, so earlier answers change nothing.
    """

    def __init__(self, premises: int) -> None:
        self._limit = BASE_STEPS + STEPS_PER_PREMISE * premises
        self._spent = 0
        self._paid: set[Hashable] = set()

    def spend(self, task: Hashable, steps: int) -> None:
        """A task that comes up again in the same answer is paid for once."""
        if task not in self._paid:
            self._paid.add(task)
            self._spent += steps
        if self._spent > self._limit:
            raise StepBudgetExceeded
