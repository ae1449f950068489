"""`proofmill doctor`."""

from collections import Counter

import typer

from proofmill.errors import plural
from proofmill.maintenance.doctor import check_up
from proofmill.terminal.options import open_workspace, printable


def doctor() -> None:
    """Check the config, keys, endpoints, tools and disk space.

    It reads the config and your SQL files, finds each source's files (`plan` reads them), looks for
    local models and Lean on the disk, and checks the format of the cache and the warehouse (`cache
    verify` reads them). If the config needs them, it looks for the `train` extra and counts the
    cluster's workers. Under 5 GB of free disk is a warning, and under 100 MB a problem.

    Each endpoint of the config gets one request, for its list of models, and has 10 seconds to
    answer. No prompt is sent, and nothing is installed or downloaded.
    """
    workspace = open_workspace()

    counts: Counter[str] = Counter()
    for level, subject, text in check_up(workspace):
        counts[level] += 1
        indented = text.removeprefix(f"[{subject}]: ").replace("\n", "\n" + " " * 9)
        print(printable(f"{level:<9}{subject}: {indented}"), flush=True)
    print(f"\n{plural(counts['problem'], 'problem')}, {plural(counts['warning'], 'warning')}.")
    raise typer.Exit(2 if counts["problem"] else 0)
