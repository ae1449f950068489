"""Runs the contenders, checks their work, and keeps each measurement for the rows that share it."""

import sys
import tempfile
from collections import defaultdict
from collections.abc import Sequence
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
from benchmarks.measuring import Command, InvalidRunError, Usage, measure, median_usage
from benchmarks.scripted_endpoint import Endpoint, Tally
from benchmarks.workload import Workload, write_workload

SMALLEST = 142  # One pair of twins for each scheme
_HANG_SECONDS = 1_800
_COLD_RUNS = 5
_LONG_COLD_SECONDS = 60
_CACHED_RUNS = 5
_LONG_SECONDS = 5  # A run this long is steady enough to be measured once.
_TIMED_COMMANDS = 9


@dataclass(frozen=True)
class ColdRun:
    command: Command
    folder: Path
    usage: Usage
    tally: Tally


class Arena:
    def __init__(
        self, scratch: Path, endpoint: Endpoint, peers: Path, *, size: int, nights: int, limit: int
    ) -> None:
        self.endpoint, self.size, self.nights = endpoint, size, nights
        self._scratch, self._limit = scratch, limit
        self.proofmill = Proofmill(home=self.new_folder())
        self.lm_eval, self.lm_eval_library, self.inspect, self.sdk_loop = (
            peer(peers / "bin") for peer in (LmEval, LmEvalLibrary, Inspect, SdkLoop)
        )
        self.cold_runs: dict[tuple[Contender, int], list[ColdRun]] = defaultdict(list)
        self.cached_runs: dict[Contender, Usage] = {}
        self.workload = cache(self._write_workload)
        self.warm_up = cache(self._warm_up)

    def new_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self._scratch))

    def cold(self, contender: Contender, size: int) -> Usage:
        """The run with nothing cached that took least CPU, since a busy host only ever adds."""
        return min(self.every_cold(contender, size), key=lambda usage: usage.cpu)

    def every_cold(self, contender: Contender, size: int) -> list[Usage]:
        self.take_turns([contender], size)
        return [run.usage for run in self.cold_runs[contender, size]]

    def take_turns(self, contenders: Sequence[Contender], size: int) -> None:
        """Make the cold runs round by round, so that a slow minute of the machine hits all."""
        for done in range(_COLD_RUNS):
            for contender in contenders:
                runs = self.cold_runs[contender, size]
                long = any(r.usage.timed_out or r.usage.wall > _LONG_COLD_SECONDS for r in runs)
                if len(runs) == done and not long:
                    self.warm_up(contender)
                    runs.append(self.run(contender, size, self.endpoint))

    def cached(self, contender: Contender) -> Usage | None:
        """The cold run's command again. None if that left no whole cache."""
        if self.cold(contender, self.size).timed_out:
            return None
        usages = [self._run_again(contender)]
        if usages[0].wall < _LONG_SECONDS:
            usages += [self._run_again(contender) for _ in range(_CACHED_RUNS - 1)]
        self.cached_runs[contender] = median_usage(usages)
        return self.cached_runs[contender]

    def run(self, contender: Contender, size: int, endpoint: Endpoint) -> ColdRun:
        folder, workload = self.new_folder(), self.workload(size)
        command = contender.prepare(folder, workload, endpoint.url)
        usage, tally = self._measure(contender, command, folder, endpoint)
        if not usage.timed_out:
            workload.check_requests(contender.name, tally)
            workload.check_accuracy(contender.name, contender.accuracy(folder))
        return ColdRun(command, folder, usage, tally)

    def first_run_extra(self) -> float:
        """The CPU seconds that an empty per-user folder costs, for creating Prefect's database."""
        self.warm_up(self.proofmill)
        first, usual = (
            self.run(each, SMALLEST, self.endpoint).usage
            for each in (Proofmill(home=self.new_folder()), self.proofmill)
        )
        return first.cpu - usual.cpu

    def wall_seconds(self, command: Command, folder: Path) -> float:
        """The median of a short command, in Proofmill's environment. The first run warms up."""
        env = self.proofmill.environment(folder)
        usages = [measure(command, folder, env, _HANG_SECONDS) for _ in range(1 + _TIMED_COMMANDS)]
        return median_usage(usages[1:]).wall

    def _write_workload(self, size: int) -> Workload:
        return write_workload(size, self._scratch)

    def _warm_up(self, contender: Contender) -> ColdRun:
        """Compiles byte code, and checks even a contender whose real run will be cut short."""
        run = self.run(contender, SMALLEST, self.endpoint)
        if run.usage.timed_out:
            raise InvalidRunError(f"{contender.name} did not finish its warm-up. Raise --limit.")
        return run

    def _run_again(self, contender: Contender) -> Usage:
        cold = self.cold_runs[contender, self.size][-1]
        usage, tally = self._measure(contender, cold.command, cold.folder, self.endpoint)
        if tally.requests:
            raise InvalidRunError(f"{contender.name} sent {tally.requests} requests when cached.")
        if not usage.timed_out:
            self.workload(self.size).check_accuracy(contender.name, contender.accuracy(cold.folder))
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
