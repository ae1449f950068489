"""How each contender is set up and started, and where it leaves its accuracy.

Each works in a folder of its own, which also holds its cache. It gets an empty home folder, no keys
or proxies, and the switches for offline work and against telemetry. `peers/` has the peers' tasks
and versions. The peers are handed finished prompts, while Proofmill has to render its own.

- Proofmill is the whole `proofmill run`, with its private Prefect server, cache, scoring, marts and
  checks. Prefect's database already exists, as on any night but the first.
- lm-evaluation-harness is `lm-eval run` with `local-chat-completions`, `num_concurrent=64`,
  `--apply_chat_template`, `exact_match` and no progress bars. `--use_cache` and `--log_samples`
  make it keep replies and answers, as Proofmill does. For `cot`, a regex filter takes the last
  "Answer:".
- As a library, it is `simple_evaluate` with those settings and `include_defaults=False`. That skips
  the index of built-in tasks, which the command builds at every start.
- Inspect AI is `inspect eval` with the provider `openai-api`, `--max-connections 64`,
  `generate(cache=True)` and `match`. `--display none`, `--no-log-realtime` and `--no-score-display`
  spare it all live output.
- The plain loop is `asyncio.gather` and a semaphore over the openai SDK's default client. It caches
  and stores nothing.
"""

import json
import os
import shutil
import subprocess
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.measuring import Command, InvalidRunError
from benchmarks.script import MODEL
from benchmarks.workload import CONCURRENCY, Workload
from tests.support.project import COMMAND, Project

_PEER_FILES = Path(__file__).with_name("peers")
_OFFLINE = ("HF_HUB_OFFLINE", "HF_DATASETS_OFFLINE", "HF_HUB_DISABLE_TELEMETRY", "DO_NOT_TRACK")


class Contender(ABC):
    name: str

    @abstractmethod
    def prepare(self, folder: Path, workload: Workload, url: str) -> Command:
        """Fills the empty folder, and gives the command to run in it."""

    @abstractmethod
    def check_answers(self, folder: Path, workload: Workload) -> None:
        """Refuses the last run, unless it reports the workload's accuracy."""

    def environment(self, folder: Path) -> dict[str, str]:
        """None of the user's keys, proxies, settings or caches."""
        plain = {"PATH": os.environ["PATH"], "LANG": "C.UTF-8", "HOME": str(folder)}
        return plain | dict.fromkeys(_OFFLINE, "1")

    def _output(self, folder: Path, *command: str | Path) -> bytes:
        return subprocess.check_output(command, cwd=folder, env=self.environment(folder))


@dataclass(frozen=True)
class Proofmill(Contender):
    home: Path
    name = "Proofmill"

    def prepare(self, folder: Path, workload: Workload, url: str) -> Command:
        workspace(folder, workload, url, models=[MODEL]).save()
        return [COMMAND, "run"]

    def check_answers(
        self, folder: Path, workload: Workload, *, cells: int = 1, repeats: int = 1
    ) -> None:
        rows = self.sql(folder, "select n, overall_accuracy from logic_accuracy")
        if [row["n"] for row in rows] != [answers := workload.size * repeats] * cells:
            raise InvalidRunError(f"{self.name} does not have {cells} cells of {answers} answers.")
        for row in rows:
            workload.check_accuracy(self.name, row["overall_accuracy"])

    def sql(self, folder: Path, query: str) -> list[dict[str, Any]]:
        return json.loads(self._output(folder, COMMAND, "sql", query, "--format", "json"))

    def environment(self, folder: Path) -> dict[str, str]:
        # PYTHONPATH lets another version of the package be measured.
        own = {"PROOFMILL_HOME": str(self.home), "PYTHONPATH": os.environ.get("PYTHONPATH", "")}
        return super().environment(folder) | own


def workspace(folder: Path, workload: Workload, url: str, models: list[str]) -> Project:
    endpoint = {"base_url": url, "concurrency": CONCURRENCY, "params": {"temperature": 0}}
    config = {f"models.{name}": {**endpoint, "model": name} for name in models}
    study = {"source": "arguments.jsonl", "models": models, "methods": [workload.method]}
    project = Project(folder, {**config, "logic.bench": study})
    workload.write_arguments(folder)
    return project


@dataclass(frozen=True)
class Peer(Contender):
    programs: Path
    """The `bin` folder of the peers' environment."""

    @abstractmethod
    def accuracy(self, folder: Path) -> float:
        """That of the last run."""

    def check_answers(self, folder: Path, workload: Workload) -> None:
        workload.check_accuracy(self.name, self.accuracy(folder))

    def _copy_in(self, folder: Path, workload: Workload, file: str) -> str:
        workload.write_prompts(folder)
        shutil.copy(_PEER_FILES / file, folder)
        return file


class LmEval(Peer):
    name = "lm-evaluation-harness"

    def prepare(self, folder: Path, workload: Workload, url: str) -> Command:
        task = self._copy_in(folder, workload, "lm_eval_task.yaml")
        if workload.method == "cot":
            with (folder / task).open("a") as file:
                file.write((_PEER_FILES / "lm_eval_filter.yaml").read_text())
        model = self._model_args(url)
        return [
            *(self.programs / "lm-eval", "run", "--tasks", task),
            *("--model", "local-chat-completions", "--model_args", model, "--apply_chat_template"),
            *("--use_cache", "cache/replies", "--output_path", "results", "--log_samples"),
        ]

    def accuracy(self, folder: Path) -> float:
        newest = max(folder.glob("results/*/results_*.json"))
        results = json.loads(newest.read_bytes())["results"]["arguments"]
        [accuracy] = (value for name, value in results.items() if name.startswith("exact_match,"))
        return accuracy

    def environment(self, folder: Path) -> dict[str, str]:
        return super().environment(folder) | {"TQDM_DISABLE": "1"}

    def _model_args(self, url: str) -> str:
        return f"model={MODEL},base_url={url}/chat/completions,num_concurrent={CONCURRENCY}"


class LmEvalLibrary(LmEval):
    name = "lm-evaluation-harness as a library"

    def prepare(self, folder: Path, workload: Workload, url: str) -> Command:
        script = self._copy_in(folder, workload, "lm_eval_library.py")
        shutil.copy(_PEER_FILES / "lm_eval_task.yaml", folder)
        return [self.programs / "python", script, self._model_args(url)]


class Inspect(Peer):
    name = "Inspect AI"

    def prepare(self, folder: Path, workload: Workload, url: str) -> Command:
        task = self._copy_in(folder, workload, "inspect_task.py")
        return [
            *(self.programs / "inspect", "eval", task),
            *("--model", f"openai-api/loopback/{MODEL}", "--model-base-url", url),
            *("--max-connections", str(CONCURRENCY), "--temperature", "0"),
            *("--display", "none", "--no-log-realtime", "--no-score-display"),
        ]

    def accuracy(self, folder: Path) -> float:
        newest = max(folder.glob("logs/*.eval"))
        dump = self._output(
            folder, self.programs / "inspect", "log", "dump", "--header-only", newest
        )
        return json.loads(dump)["results"]["scores"][0]["metrics"]["accuracy"]["value"]

    def environment(self, folder: Path) -> dict[str, str]:
        return super().environment(folder) | {"LOOPBACK_API_KEY": "unused"}


class SdkLoop(Peer):
    name = "the plain loop"

    def prepare(self, folder: Path, workload: Workload, url: str) -> Command:
        script = self._copy_in(folder, workload, "sdk_loop.py")
        return [self.programs / "python", script, url, MODEL, str(CONCURRENCY)]

    def accuracy(self, folder: Path) -> float:
        return float((folder / "accuracy.txt").read_text())
