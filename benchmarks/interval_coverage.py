"""How often the 95% intervals hold the true value, on simulated studies of the papers' sizes.

Run it with `python -m benchmarks.interval_coverage`. It exits with 1 if a target is missed.
"""

import math
import sys
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from proofmill.stats.significance import paired_test
from proofmill.warehouse.query import connect
from proofmill.warehouse.sql.macros import Macros

LOWEST, HIGHEST = 0.93, 0.98


class Design(NamedTuple):
    sizes: list[int]
    """The number of items in each cluster."""
    accuracy: float
    repeats: int = 1
    parts: int = 1
    """An answer's score is the share of so many parts that are right."""


_UNEVEN_PROOFS = [*range(5, 53, 2), *[22] * 9, 40, 60, 80, 95, 120]
DESIGNS = {
    "AAC: 710 pairs of twins": Design([2] * 710, 0.9),
    "One AAC group: 22 pairs": Design([2] * 22, 0.7),
    "FOLIO: 204 in 73 sets": Design([1] * 9 + [2] * 9 + [3] * 48 + [4] * 2 + [5] * 5, 0.7),
    "Lean: 1,265 steps in 38 proofs": Design(_UNEVEN_PROOFS, 0.7),
    "Key points: 38 proofs, 5 points each": Design([1] * 38, 0.75, parts=5),
    "Exam: 77 questions, 3 repeats": Design([1] * 77, 0.55, repeats=3),
}


class Simulation:
    """A part is right if a normal draw is under the model's threshold.

    The cluster accounts for the share `related` of that draw's variance, and the item and luck for
    half of the rest each.
    """

    def __init__(self, design: Design, related: float, studies: int, seed: int = 0) -> None:
        self._random = np.random.default_rng(seed)
        self._design, self._related, self._studies = design, related, studies
        self._clusters = np.repeat(np.arange(len(design.sizes)), design.sizes)

    def coverage_of_means(self) -> float:
        scores = self._scores(self._difficulty(), self._design.accuracy)
        study, item, _ = np.indices(scores.shape).reshape(3, -1)
        columns = {"study": study, "item_id": item, "cluster": self._clusters[item]}
        with connect() as database:
            database.execute(";".join(Macros().needed_by("clustered_mean()")))
            database.register("scores", columns | {"score": scores.ravel()})
            covers = f"({self._design.accuracy} between ci_low and ci_high)::int"
            found = database.sql(f"select avg({covers}) from clustered_mean(scores)")
            return found.fetchall()[0][0]

    def coverage_of_differences(self, drop: float = 0.05) -> float:
        """Two models share half of what makes an item or a cluster hard."""
        shared, accuracy = self._difficulty(), self._design.accuracy
        a, b = (
            self._scores((shared + self._difficulty()) / math.sqrt(2), each).mean(axis=2)
            for each in (accuracy, accuracy - drop)
        )
        ends = np.cumsum(self._design.sizes).tolist()
        spans = [slice(start, end) for start, end in zip([0, *ends], ends, strict=False)]
        found = (paired_test([each[span] for span in spans]) for each in (b - a).tolist())
        return sum(each.ci_low <= -drop <= each.ci_high for each in found) / self._studies

    def _difficulty(self) -> np.ndarray:
        of_cluster = self._draws(self._related, len(self._design.sizes))[:, self._clusters]
        return of_cluster + self._draws((1 - self._related) / 2, len(self._clusters))

    def _scores(self, difficulty: np.ndarray, accuracy: float) -> np.ndarray:
        """By study, item and repeat."""
        shape = len(self._clusters), self._design.repeats, self._design.parts
        drawn = difficulty[:, :, None, None] + self._draws((1 - self._related) / 2, *shape)
        return (drawn < NormalDist().inv_cdf(accuracy)).mean(axis=3)

    def _draws(self, variance: float, *shape: int) -> np.ndarray:
        return self._random.normal(0, math.sqrt(variance), (self._studies, *shape))


def main(studies: int = 4000) -> int:
    missed = False
    for name, design in DESIGNS.items():
        simulations = [Simulation(design, related, studies) for related in (0, 0.3, 0.6)]
        means = [each.coverage_of_means() for each in simulations]
        differences = [each.coverage_of_differences() for each in simulations]
        print(f"{name}: means {_listed(means)}; differences {_listed(differences)}")
        missed |= not all(LOWEST <= each <= HIGHEST for each in (*means, *differences))
    return int(missed)


def _listed(shares: list[float]) -> str:
    return ", ".join(f"{each:.1%}" for each in shares)


if __name__ == "__main__":
    sys.exit(main())
