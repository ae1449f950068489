"""Progress bars on a terminal."""

from collections.abc import Sequence

from rich.console import Console
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from proofmill.terminal.options import printable
from proofmill.terminal.pace import Pace

_MAX_BARS = 20


def live_bars(paces: Sequence[Pace]) -> Live:
    """Return a display that keeps redrawing a bar for each of `paces`, which may change."""
    return Live(console=Console(stderr=True), get_renderable=lambda: _bars(paces), transient=True)


def _bars(paces: Sequence[Pace]) -> Table:
    grid = Table.grid(padding=(0, 1))
    for pace in paces[:_MAX_BARS]:
        meter = pace.meter
        bar = ProgressBar(total=meter.total or None, completed=meter.done, width=12)
        # `Text` keeps rich from reading a name in brackets as markup.
        grid.add_row(Text(printable(meter.label)), bar, Text(pace.status()))
    if (more := len(paces) - _MAX_BARS) > 0:
        grid.add_row(f"and {more} more")
    return grid
