"""How often the gate cries wolf, and how often it catches a drop, on simulated nights.

Run it with `python -m benchmarks.gate_simulation`. It exits with 1 if a target is missed.

Twins share half of their difficulty and half of each night's luck. When luck is all of the
variance, pairing gains nothing, which is the worst case.

Fresh items have four designs: one cell whose triplets share none of the variance, 95% of it or,
with three repeats, half of it; and six cells. False alarms are counted at accuracies of 0.33, 0.70
and 0.98.
"""

import math
import sys
from dataclasses import dataclass
from itertools import product
from statistics import NormalDist

import numpy as np

from proofmill.stats.differences import Pairing, Side, compare, regressions
from proofmill.stats.scores import ItemScore, Subject

TWINS = 710
CELLS = 6
USUAL, DROPPED = 0.90, 0.85
MAX_FALSE_ALARMS, MIN_CAUGHT = 0.05, 0.90
_OUTCOMES = {
    str(n): (ItemScore(str(n // 2), 0.0), ItemScore(str(n // 2), 1.0)) for n in range(2 * TWINS)
}


class Simulation:
    """An answer is right if the sum of four normal draws is under the model's threshold.

    Two are the lasting difficulty of the twins and of the argument. Two are one night's luck, of
    the twins and of the argument. `luck` is the share of the variance that is drawn each night.
    """

    def __init__(self, luck: float, seed: int = 0) -> None:
        self._random = np.random.default_rng(seed)
        self._luck = luck

    def alarms(self, nights: int, accuracy: float) -> float:
        """The share of nights with an alarm: in the first cell if it dropped, or else in any."""
        raised = 0
        for _ in range(nights):
            cells = [self._cell(n, accuracy if n == 0 else USUAL) for n in range(CELLS)]
            worse = {each.model for each in regressions(compare(cells))}
            raised += bool(worse) if accuracy == USUAL else "0" in worse
        return raised / nights

    def _cell(self, number: int, accuracy: float) -> Pairing:
        difficulty = self._draws(1 - self._luck)
        subject = Subject("simulated", str(number), "naive", "correct")
        return Pairing(subject, self._night(difficulty, USUAL), self._night(difficulty, accuracy))

    def _night(self, difficulty: np.ndarray, accuracy: float) -> Side:
        right = difficulty + self._draws(self._luck) < NormalDist().inv_cdf(accuracy)
        answers = zip(_OUTCOMES.items(), right.tolist(), strict=True)
        return Side("night", {item: scores[outcome] for (item, scores), outcome in answers})

    def _draws(self, variance: float) -> np.ndarray:
        normal, spread = self._random.normal, math.sqrt(variance / 2)
        return normal(0, spread, TWINS).repeat(2) + normal(0, spread, 2 * TWINS)


@dataclass
class FreshSimulation:
    """Each night draws new triplets of four depths, with the generator's seven edits in turn.

    An answer is right if the sum of three normal draws, of the triplet, the problem and the repeat,
    is under a threshold that falls with depth. `shared` is the triplet's share of the variance.
    """

    accuracy: float
    shared: float
    per_depth: tuple[int, int]
    """On the first night, and on the second."""
    repeats: int = 1
    cells: int = CELLS

    def __post_init__(self) -> None:
        self._random = np.random.default_rng(0)

    def alarms(self, nights: int, drop: float = 0) -> float:
        """The share of nights with an alarm: in the first cell if it dropped, or else in any."""
        raised = 0
        for _ in range(nights):
            cells = [self._cell(n, 0 if n else drop) for n in range(self.cells)]
            worse = {each.model for each in regressions(compare(cells))}
            raised += "0" in worse if drop else bool(worse)
        return raised / nights

    def _cell(self, number: int, drop: float) -> Pairing:
        subject = Subject("simulated", str(number), "naive", "correct")
        return Pairing(subject, self._night(0, self.accuracy), self._night(1, self.accuracy - drop))

    def _night(self, night: int, accuracy: float) -> Side:
        count, normal, own = self.per_depth[night], self._random.normal, (1 - self.shared) / 2
        scores = {}
        for depth, tilt in enumerate((0.6, 0.2, -0.2, -0.6)):
            threshold = NormalDist().inv_cdf(accuracy + tilt * min(accuracy, 1 - accuracy))
            lasting = normal(0, math.sqrt(self.shared), count // 3).repeat(3)
            lasting += normal(0, math.sqrt(own), count)
            right = lasting + normal(0, math.sqrt(own), (self.repeats, count)) < threshold
            for n, value in enumerate(right.mean(axis=0).tolist()):
                triplet, stratum = f"{depth} {n // 3}", f"{depth} {n // 3 % 7}"
                scores[f"{night} {depth} {n}"] = ItemScore(triplet, value, str(night), stratum)
        return Side("night", scores, str(night))


def fresh_nights(nights: int = 400) -> bool:
    """Print a line for each size and accuracy, and say whether the target was missed."""
    missed = False
    for per_depth, accuracy in product([(6, 6), (60, 60), (60, 6), (180, 180)], (1 / 3, 0.7, 0.98)):
        designs = [
            FreshSimulation(accuracy, shared, per_depth, repeats, cells)
            for shared, repeats, cells in ((0, 1, 1), (0.95, 1, 1), (0.5, 3, 1), (0.5, 1, CELLS))
        ]
        false_alarms = [each.alarms(nights) for each in designs]
        caught = [each.alarms(nights // 4, drop=0.1) for each in designs]
        print(
            f"fresh, per_depth {per_depth}, accuracy {accuracy:.2f}: false alarms",
            *(f"{each:.1%}" for each in false_alarms),
            "; ten-point drops caught",
            *(f"{each:.0%}" for each in caught),
        )
        missed |= max(false_alarms) > MAX_FALSE_ALARMS
    return missed


def main(nights: int = 1000) -> int:
    missed = False
    for luck in (0.1, 0.5, 1.0):
        simulation = Simulation(luck)
        false_alarms, caught = (simulation.alarms(nights, each) for each in (USUAL, DROPPED))
        print(f"luck {luck:.0%}: false alarms {false_alarms:.1%}, drops caught {caught:.1%}")
        # With no lasting difficulty, pairing gains nothing: that line shows the limit.
        missed |= false_alarms > MAX_FALSE_ALARMS or (luck < 1 and caught < MIN_CAUGHT)
    return int(fresh_nights() or missed)


if __name__ == "__main__":
    sys.exit(main())
