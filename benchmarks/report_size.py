"""The report on the papers' full sizes: its time to build, its size and its time to open.

Run it with `python -m benchmarks.report_size [FOLDER]`. A folder is kept, and used again. It exits
with 1 if a target is missed. The answers are made up and written straight into the warehouse, with
replies as long as real ones. Opening is timed in the Chromium on PATH, as its main thread's work.
Building is timed by the clock, so it needs two idle cores.
"""

import resource
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from time import perf_counter

from playwright.sync_api import sync_playwright

from tests.support.filled_workspace import FilledWorkspace
from tests.support.project import COMMAND

MAX_SECONDS_TO_BUILD, MAX_BYTES, MAX_SECONDS_TO_OPEN = 10, 20_000_000, 2.5
SKILLS = {"model-a": 0.12, "model-b": 0.06, "model-c": 0, "model-d": -0.05, "model-e": -0.1}
NIGHTS = 4


def fill(root: Path) -> None:
    """Five models × three methods × 1,420 arguments; 1,265 steps; nine rows × 77 × 3."""
    workspace = FilledWorkspace(root, SKILLS)
    workspace.logic(per_scheme=20)
    workspace.lean(theorems=115)
    workspace.exam(repeats=3)
    for night in range(NIGHTS - 1):
        workspace.logic_cell("model-b", "cot", SKILLS["model-b"] + night / 100)
        workspace.publish(days_ago=NIGHTS - 1 - night, marts=night == 0)
    workspace.logic_cell("model-b", "cot", -0.02)
    workspace.logic_cell("model-c", "jsonfol", 0.03)
    workspace.logic_cell("model-e", "naive", SKILLS["model-e"], failing=12)
    workspace.publish(requests_sent=4248, cache_hits=0, cost_usd=2.41)


def build(root: Path) -> tuple[float, float]:
    """Seconds of CPU and of the clock."""
    before, started = resource.getrusage(resource.RUSAGE_CHILDREN), perf_counter()
    subprocess.run([COMMAND, "-C", root, "report"], check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return sum(after[:2]) - sum(before[:2]), perf_counter() - started


def open_in(chromium: str, file: Path) -> tuple[float, float]:
    """Seconds of the main thread's CPU, and of the clock, until the lists are drawn."""
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        devtools = page.context.new_cdp_session(page)
        devtools.send("Performance.enable", {"timeDomain": "threadTicks"})
        started = perf_counter()
        page.goto(file.as_uri(), timeout=120_000)
        page.evaluate("new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)))")
        waited = perf_counter() - started
        metrics = devtools.send("Performance.getMetrics")["metrics"]
        return next(each["value"] for each in metrics if each["name"] == "TaskDuration"), waited


def main(root: Path) -> int:
    if not (root / "proofmill.toml").exists():
        fill(root)
    cpu, building = build(root)
    size = (root / "report.html").stat().st_size
    print(f"built in {building:.1f} s ({cpu:.1f} s of CPU, in two processes); {size / 1e6:.1f} MB")
    opening = 0.0
    if chromium := shutil.which("chromium"):
        opening, clock = open_in(chromium, root / "report.html")
        print(f"opened in {opening:.1f} s of CPU ({clock:.1f} s by the clock)")
    else:
        print("not opened: there is no chromium on PATH")
    met = building < MAX_SECONDS_TO_BUILD and size < MAX_BYTES and opening < MAX_SECONDS_TO_OPEN
    return 0 if met else 1


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(main(Path(sys.argv[1] if sys.argv[1:] else scratch).resolve()))
