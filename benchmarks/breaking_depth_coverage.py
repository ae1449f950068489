"""How often the 95% interval of a breaking depth holds the true one, on simulated curves.

Run it with `python -m benchmarks.breaking_depth_coverage`. It exits with 1 if a target is missed.
Depths are whole numbers, so the coverage of a steep curve is well above 95%.
"""

import sys
from statistics import NormalDist

import numpy as np

from benchmarks.interval_coverage import LOWEST
from proofmill.warehouse.query import connect
from proofmill.warehouse.sql.macros import Macros

_DEPTHS = np.arange(1, 21)


def _falling(middle: float, width: float) -> np.ndarray:
    return 1 / 3 + 2 / 3 / (1 + np.exp((_DEPTHS - middle) / width))


CURVES = {
    "Five steps, then guesses": np.where(_DEPTHS <= 5, 1, 1 / 3),
    "Slips in one step of ten": 1 / 3 + 2 / 3 * 0.9**_DEPTHS,
    "Steep, and barely down at 8": _falling(7.99, 1),
    "Shallow, and barely up at 8": _falling(8.01, 6),
    "Nearly flat": _falling(8.5, 20),
    "With a dip at 2": np.where(_DEPTHS == 2, 0.6, _falling(10.5, 2)),
}
"""The true accuracy at each depth."""
DESIGNS = {
    "1 to 16, 30 each": (list(range(1, 17)), 30),
    "1, 2, 4, 8, 16, 60 each": ([1, 2, 4, 8, 16], 60),
}


def coverage(curve: np.ndarray, depths: list[int], per_depth: int, studies: int) -> float:
    """A problem is right if a normal draw is under a threshold. Its triplet explains 30% of it."""
    random, shape = np.random.default_rng(0), (studies, len(depths), per_depth // 3)
    drawn = random.normal(0, 0.3**0.5, (*shape, 1)) + random.normal(0, 0.7**0.5, (*shape, 3))
    thresholds = np.array([NormalDist().inv_cdf(min(curve[d - 1], 1 - 1e-12)) for d in depths])
    study, place, triplet, twin = np.indices(drawn.shape).reshape(4, -1)
    answers = {
        "study": study,
        "depth": np.array(depths)[place],
        "item_id": twin,
        "cluster": triplet,
        "correct": drawn.ravel() < thresholds[place],
    }
    true = _DEPTHS[curve > 2 / 3].max()
    with connect() as database:
        database.execute(";".join(Macros().needed_by("halfway_depth()")))
        database.register("simulated", answers)
        covers = f"({true} between ci_low and coalesce(ci_high, {true}))::int"
        return database.sql(f"select avg({covers}) from halfway_depth(simulated)").fetchall()[0][0]


def main(studies: int = 500) -> int:
    print("Depths:", "; ".join(DESIGNS))
    missed = False
    for name, curve in CURVES.items():
        shares = [coverage(curve, *design, studies) for design in DESIGNS.values()]
        print(f"{name}:", "; ".join(f"{each:.1%}" for each in shares))
        missed |= min(shares) < LOWEST
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
