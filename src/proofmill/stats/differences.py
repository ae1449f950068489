"""Turns two sides' scores into differences, verdicts and the items whose score changed.

A comparison has a row for each cell and measure, with these columns:

- `n` counts the items with a score on both sides. Only these are compared.
- `left_out` counts the others, which are on one side only or have no score.
- `mean_a` and `mean_b` are the mean scores, and `difference` is B minus A.
- `ci_low` and `ci_high` bound the difference's 95% interval, for this row alone.
- `p` is the two-sided p-value, and `p_holm` is that value after Holm's correction.
- `verdict` is `better` or `worse` if `p_holm` is under 0.05, and otherwise `unclear`. It is `same`
  if no item flipped, and `no shared items` if `n` is 0.
- `test` is `paired` or `unpaired`.

The formats `table` and `markdown` show the first 20 flips, report `left_out` on standard error, and
show `test` only if a row is unpaired. `csv` gives the rows alone. `json` gives each row with all
its `flips` (`item_id`, `score_a`, `score_b`, `item`). Both add the names of the sides (`a`, `b`)
and the number of `clusters`.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from math import fsum
from statistics import fmean
from typing import Literal, NamedTuple

from proofmill.stats.scores import Scores, Subject
from proofmill.stats.significance import LEVEL, holm, paired_test
from proofmill.stats.unpaired import shared_strata, unpaired_test

Verdict = Literal["better", "worse", "unclear", "same", "no shared items"]


class Side(NamedTuple):
    """The scores of one run, experiment, model or method."""

    name: str
    scores: Scores
    draw: str | None = None
    """Which fresh items it has, if it is a run."""

    def on(self, item_ids: Iterable[str]) -> "Side":
        """Return this side with only these items."""
        kept = {each: self.scores[each] for each in item_ids if each in self.scores}
        return self._replace(scores=kept)


def are_unpaired(sides: Iterable[Side]) -> bool:
    """Return whether the sides are different draws of fresh items."""
    return len({side.draw for side in sides if side.draw}) > 1


class Contest(NamedTuple):
    """Any number of sides to compare on one cell and measure."""

    subject: Subject
    sides: Sequence[Side]


class Pairing(NamedTuple):
    """Two sides to compare on one cell and measure."""

    subject: Subject
    a: Side
    b: Side


@dataclass(frozen=True)
class Flip:
    """An item whose score differs between the two sides."""

    item_id: str
    score_a: float
    score_b: float


@dataclass(frozen=True)
class Difference:
    """How side `b` differs from side `a`, on `n` items of each: the same ones, if paired."""

    experiment: str | None
    model: str | None
    method: str | None
    measure: str
    a: str
    b: str
    n: int
    left_out: int
    clusters: int = 0
    mean_a: float | None = None
    mean_b: float | None = None
    difference: float | None = None
    ci_low: float | None = None
    ci_high: float | None = None
    p: float | None = None
    p_holm: float | None = None
    verdict: Verdict = "no shared items"
    flips: tuple[Flip, ...] = ()
    test: Literal["paired", "unpaired"] = "paired"

    @property
    def moved(self) -> bool:
        """Whether there is anything to test: an item that flipped, or other items."""
        return bool(self.flips if self.test == "paired" else self.n)

    @property
    def cell(self) -> str:
        return Subject(self.experiment, self.model, self.method, self.measure).cell


def compare(pairings: Iterable[Pairing]) -> list[Difference]:
    """Test each pairing, and give verdicts after Holm's correction over all of them."""
    differences = [(_unpaired if are_unpaired(each[1:]) else _paired)(each) for each in pairings]
    # Where no item moved, no false alarm is possible, so it does not count against the others.
    tested = {
        index: each.p for index, each in enumerate(differences) if each.moved and each.p is not None
    }
    for index, p_holm in zip(tested, holm(list(tested.values())), strict=True):
        each = differences[index]
        direction: Verdict = "better" if (each.difference or 0) > 0 else "worse"
        verdict = direction if p_holm < LEVEL else "unclear"
        differences[index] = replace(each, p_holm=p_holm, verdict=verdict)
    return differences


def regressions(differences: Iterable[Difference]) -> list[Difference]:
    return [each for each in differences if each.verdict == "worse"]


def _unpaired(pairing: Pairing) -> Difference:
    subject, a, b = pairing
    strata = list(shared_strata(a.scores, b.scores))
    n = sum(each.size * len(each.a) for each in strata)
    left_out = len(a.scores) + len(b.scores) - 2 * n
    counted = Difference(*subject, a.name, b.name, n, left_out, test="unpaired")
    if not n:
        return counted

    mean_a = fsum(total for each in strata for total in each.a) / n
    mean_b = fsum(total for each in strata for total in each.b) / n
    return replace(
        counted,
        clusters=sum(len(each.a) for each in strata),
        mean_a=mean_a,
        mean_b=mean_b,
        difference=round(mean_b - mean_a, 12) + 0,
        **unpaired_test(strata)._asdict(),
    )


def _paired(pairing: Pairing) -> Difference:
    subject, a, b = pairing
    shared: list[tuple[str, float, float]] = []
    clusters: dict[str, list[float]] = {}
    for item_id, (cluster, score_b, _, _) in b.scores.items():
        score_a = a.scores[item_id].value if item_id in a.scores else None
        if score_a is not None and score_b is not None:
            shared.append((item_id, score_a, score_b))
            clusters.setdefault(cluster, []).append(score_b - score_a)
    left_out = len(a.scores.keys() | b.scores.keys()) - len(shared)
    counted = Difference(*subject, a.name, b.name, len(shared), left_out)
    if not shared:
        return counted

    mean_a, mean_b = fmean(row[1] for row in shared), fmean(row[2] for row in shared)
    flips = [Flip(*row) for row in shared if row[1] != row[2]]
    estimate = paired_test(list(clusters.values()))
    return replace(
        counted,
        clusters=len(clusters),
        mean_a=mean_a,
        mean_b=mean_b,
        difference=round(mean_b - mean_a, 12) + 0,
        ci_low=estimate.ci_low,
        ci_high=estimate.ci_high,
        p=estimate.p,
        p_holm=1.0,
        verdict="same",
        flips=tuple(sorted(flips, key=lambda flip: flip.score_b - flip.score_a)),
    )
