"""A measured figure against its target, and the tables that show them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from benchmarks.measuring import Usage, median_usage

Verdict = Literal["yes", "NO", "unknown"]
Bound = Literal["under", "at most", "at least"]

ABOUT = 1.25
"""The largest ratio that counts as "about the same"."""


@dataclass(frozen=True)
class Row:
    measure: str
    values: str
    ratio: float
    bound: Bound
    target: float
    overstated: bool = False
    """The ratio's divisor comes from a peer that was stopped, so the true ratio is smaller."""

    @property
    def verdict(self) -> Verdict:
        holds = {
            "under": self.ratio < self.target,
            "at most": self.ratio <= self.target,
            "at least": self.ratio >= self.target,
        }[self.bound]
        if holds:
            return "yes"
        return "unknown" if self.overstated else "NO"


def cpu_row(
    measure: str, ours: Usage, theirs: Usage, bound: Bound, target: float, beside: str = ""
) -> Row:
    values = f"{ours.cpu:.2f} s against {at_least(theirs)}{theirs.cpu:.1f} s"
    values += f"; {beside}" if beside else ""
    return Row(measure, values, ours.cpu / theirs.cpu, bound, target, theirs.timed_out)


def ceiling_row(measure: str, value: float, ceiling: float, unit: str, beside: str = "") -> Row:
    """For a target that is an amount. The ratio is to that amount."""
    values = f"{value:.3g} {unit} of {ceiling:g} {unit} allowed" + (f"; {beside}" if beside else "")
    return Row(measure, values, value / ceiling, "under", 1)


def at_least(usage: Usage) -> str:
    return "at least " if usage.timed_out else ""


def targets_table(rows: Iterable[Row]) -> str:
    def cells(row: Row) -> list[str]:
        ratio = f"{'at most ' if row.overstated else ''}{row.ratio:.3f}"
        return [row.measure, row.values, ratio, f"{row.bound} {row.target:g}", row.verdict]

    return _markdown(["Measure", "Measured", "Ratio", "Target", "Holds"], map(cells, rows))


def usage_table(runs: Iterable[tuple[str, str, list[Usage], Usage]]) -> str:
    """Each run is its name, its contender, its tries and the usage that it is a ratio to."""

    def cells(run: str, who: str, tries: list[Usage], base: Usage) -> list[str]:
        usage = median_usage(tries)
        every_try = ", ".join(f"{each.cpu:.1f}" for each in tries) if len(tries) > 1 else ""
        figures = [
            f"{usage.cpu:.1f} s (×{usage.cpu / base.cpu:.2f})",
            f"{usage.wall:.1f} s (×{usage.wall / base.wall:.2f})",
            f"{usage.peak_bytes / 1e6:.0f} MB (×{usage.peak_bytes / base.peak_bytes:.2f})",
        ]
        return [run, who, *(at_least(usage) + figure for figure in figures), every_try]

    header = ["Run", "Contender", "CPU", "Wall time", "Peak memory", "CPU of each try"]
    return _markdown(header, (cells(*run) for run in runs))


def _markdown(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [f"| {' | '.join(cells)} |" for cells in (header, *rows)]
    return "\n".join([lines[0], "|---" * len(header) + "|", *lines[1:]])
