"""Runs the contenders, checks their work, and keeps each measurement for the rows that share it.

A run is invalid unless the server received exactly the workload's prompts, once each, and the
contender reports the right accuracy. A cached run, a plan and a report must send nothing, and a run
that adds something must send only the new requests.

Each contender first warms up on 142 prompts, so that compiling byte code is not counted. A cold run
then starts in an empty folder. The contenders take turns, since on a shared host the same work can
take twice as long a minute later. Every figure is the median of five tries, or of three if the
first takes over 10 seconds. A run of over a minute is tried once.

A peer is stopped after `--limit` seconds. Its figures then read "at least", and can show that a
target holds but not that it fails.
"""

import shutil
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from benchmarks.contenders import (
    Contender,
    Inspect,
    LmEval,
    LmEvalLibrary,
    Peer,
    Proofmill,
    SdkLoop,
)
from benchmarks.measuring import Command, InvalidRunError, Usage, measure, median_usage, tries_for
from benchmarks.scripted_endpoint import Endpoint, Tally
from benchmarks.workload import Workload, make_workload
from tests.support.project import COMMAND, Project

SMALLEST = 142  # One pair of twins for each scheme
STEP = 10  # between the sizes of a small, a usual and a large run
_HANG_SECONDS = 1_800
_TIMED_COMMANDS = 9


@dataclass(frozen=True)
class ColdRun:
    command: Command
    folder: Path
    usage: Usage
    tally: Tally


class Arena:
    def __init__(
        self,
        scratch: Path,
        endpoint: Endpoint,
        peers: Path,
        *,
        size: int,
        nights: int,
        cells: int,
        limit: int,
    ) -> None:
        self.endpoint, self.size, self.nights, self.cells = endpoint, size, nights, cells
        self._scratch, self._limit = scratch, limit
        self.proofmill = Proofmill(home=self.new_folder())
        self.lm_eval, self.lm_eval_library, self.inspect, self.sdk_loop = (
            peer(peers / "bin") for peer in (LmEval, LmEvalLibrary, Inspect, SdkLoop)
        )
        self.cold_runs: dict[tuple[Contender, Workload], list[ColdRun]] = defaultdict(list)
        self.cached_runs: dict[Contender, list[Usage]] = {}
        self.workload = cache(make_workload)
        self.warm_up = cache(self._warm_up)

    def new_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self._scratch))

    @contextmanager
    def folder(self, copy_of: Path | None = None) -> Iterator[Path]:
        """A folder that is removed after use: an empty one, or a copy of a workspace."""
        with tempfile.TemporaryDirectory(dir=self._scratch) as name:
            if copy_of:
                shutil.copytree(copy_of, name, dirs_exist_ok=True)
                self.proofmill.sql(Path(name), "select 1")  # It notices the move, unmeasured.
            yield Path(name)

    def cold(self, contender: Contender, workload: Workload) -> Usage:
        """The median of the runs with nothing cached."""
        self.take_turns([contender], workload)
        return median_usage(run.usage for run in self.cold_runs[contender, workload])

    def last_cold(self, contender: Contender, workload: Workload) -> ColdRun:
        """The one try whose folder is kept."""
        self.take_turns([contender], workload)
        return self.cold_runs[contender, workload][-1]

    def take_turns(self, contenders: Sequence[Contender], workload: Workload) -> None:
        """Make the cold runs round by round, so that a slow minute of the machine hits all."""

        def is_due(contender: Contender) -> bool:
            runs = self.cold_runs[contender, workload]
            return not runs or len(runs) < tries_for(runs[0].usage)

        while due := list(filter(is_due, contenders)):
            for contender in due:
                self.warm_up(contender)
                if runs := self.cold_runs[contender, workload]:
                    shutil.rmtree(runs[-1].folder, ignore_errors=True)
                runs.append(self.run(contender, workload, self.endpoint))

    def cached(self, contender: Contender, workload: Workload) -> Usage | None:
        """The cold run's command again. None if that left no whole cache."""
        if self.cold(contender, workload).timed_out:
            return None
        usages = [self._run_again(contender, workload)]
        usages += [self._run_again(contender, workload) for _ in range(tries_for(usages[0]) - 1)]
        self.cached_runs[contender] = usages
        return median_usage(usages)

    def run(self, contender: Contender, workload: Workload, endpoint: Endpoint) -> ColdRun:
        folder = self.new_folder()
        command = contender.prepare(folder, workload, endpoint.url)
        usage, tally = self._measure(contender, command, folder, endpoint)
        if not usage.timed_out:
            workload.check_requests(contender.name, tally)
            contender.check_answers(folder, workload)
        return ColdRun(command, folder, usage, tally)

    def run_project(self, project: Project) -> tuple[Usage, Tally]:
        """`proofmill run` in a workspace of any shape. The caller checks its work."""
        self.warm_up(self.proofmill)
        project.save()
        return self._measure(self.proofmill, [COMMAND, "run"], project.root, self.endpoint)

    def offline(self, folder: Path, *arguments: str) -> Usage:
        """A command of Proofmill's that must send nothing."""
        self.warm_up(self.proofmill)
        usage, tally = self._measure(self.proofmill, [COMMAND, *arguments], folder, self.endpoint)
        if tally.requests:
            raise InvalidRunError(f"`{arguments[0]}` sent {tally.requests} requests.")
        return usage

    def first_run_extra(self) -> float:
        """The CPU seconds that an empty per-user folder costs, for creating Prefect's database."""
        self.warm_up(self.proofmill)
        first, usual = (
            self.run(each, self.workload(SMALLEST, "naive"), self.endpoint).usage
            for each in (Proofmill(home=self.new_folder()), self.proofmill)
        )
        return first.cpu - usual.cpu

    def wall_seconds(self, command: Command, folder: Path) -> float:
        """The median of a short command, in Proofmill's environment. The first run warms up."""
        env = self.proofmill.environment(folder)
        usages = [measure(command, folder, env, _HANG_SECONDS) for _ in range(1 + _TIMED_COMMANDS)]
        return median_usage(usages[1:]).wall

    def _warm_up(self, contender: Contender) -> ColdRun:
        """Compiles byte code, and checks even a contender whose real run will be cut short."""
        run = self.run(contender, self.workload(SMALLEST, "naive"), self.endpoint)
        if run.usage.timed_out:
            raise InvalidRunError(f"{contender.name} did not finish its warm-up. Raise --limit.")
        return run

    def _run_again(self, contender: Contender, workload: Workload) -> Usage:
        cold = self.last_cold(contender, workload)
        usage, tally = self._measure(contender, cold.command, cold.folder, self.endpoint)
        if tally.requests:
            raise InvalidRunError(f"{contender.name} sent {tally.requests} requests when cached.")
        if not usage.timed_out:
            contender.check_answers(cold.folder, workload)
        return usage

    def _measure(
        self, contender: Contender, command: Command, folder: Path, endpoint: Endpoint
    ) -> tuple[Usage, Tally]:
        is_peer = isinstance(contender, Peer)
        seconds = self._limit if is_peer else _HANG_SECONDS
        endpoint.take_tally()
        usage = measure(command, folder, contender.environment(folder), seconds)
        tally = endpoint.take_tally()
        if usage.timed_out and not is_peer:
            raise InvalidRunError(f"{contender.name} did not finish in {seconds} s.")
        progress = f"{contender.name}: {tally.requests:,} requests, {usage.cpu:.1f} s of CPU"
        print(progress, file=sys.stderr)
        return usage, tally
