"""How each contender is set up and started, and where it leaves its accuracy.

Each works in a folder of its own, which also holds its cache. docs/performance.md gives the
reasons for the settings.
"""

import json
import os
import shutil
import subprocess
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path

from benchmarks.measuring import Command
from benchmarks.scripted_endpoint import MODEL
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
    def accuracy(self, folder: Path) -> float:
        """That of the last run."""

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

    def accuracy(self, folder: Path) -> float:
        query = "select overall_accuracy from logic_accuracy"
        [row] = json.loads(self._output(folder, COMMAND, "sql", query, "--format", "json"))
        return row["overall_accuracy"]

    def environment(self, folder: Path) -> dict[str, str]:
        # PYTHONPATH lets another version of the package be measured.
        own = {"PROOFMILL_HOME": str(self.home), "PYTHONPATH": os.environ.get("PYTHONPATH", "")}
        return super().environment(folder) | own


def workspace(folder: Path, workload: Workload, url: str, models: list[str]) -> Project:
    shutil.copy(workload.arguments, folder / "arguments.jsonl")
    endpoint = {"base_url": url, "concurrency": CONCURRENCY, "params": {"temperature": 0}}
    config = {f"models.{name}": {**endpoint, "model": name} for name in models}
    config["logic.bench"] = {"source": "arguments.jsonl", "models": models, "methods": ["naive"]}
    return Project(folder, config)


@dataclass(frozen=True)
class Peer(Contender):
    programs: Path
    """The `bin` folder of the peers' environment."""

    def _copy_in(self, folder: Path, workload: Workload, file: str) -> str:
        shutil.copy(workload.prompts, folder / "prompts.jsonl")
        shutil.copy(_PEER_FILES / file, folder)
        return file


class LmEval(Peer):
    name = "lm-evaluation-harness"

    def prepare(self, folder: Path, workload: Workload, url: str) -> Command:
        task = self._copy_in(folder, workload, "lm_eval_task.yaml")
        model = self._model_args(url)
        return [
            *(self.programs / "lm-eval", "run", "--tasks", task),
            *("--model", "local-chat-completions", "--model_args", model, "--apply_chat_template"),
            *("--use_cache", "cache/replies", "--output_path", "results", "--log_samples"),
        ]

    def accuracy(self, folder: Path) -> float:
        newest = max(folder.glob("results/*/results_*.json"))
        return json.loads(newest.read_bytes())["results"]["arguments"]["exact_match,none"]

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
