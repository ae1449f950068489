"""The arguments that every contender is given, and what must come of them."""

import json
import math
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from benchmarks.measuring import InvalidRunError
from benchmarks.script import MODEL, fingerprint, label_of
from benchmarks.scripted_endpoint import Tally
from proofmill.extend.evaluation.dataset import limited
from proofmill.llm.prompts import Prompts
from proofmill.studies.logic.datasets.aac.schemes import SCHEMES
from proofmill.studies.logic.datasets.samples import Sample
from proofmill.studies.logic.datasets.sources import read_samples
from proofmill.studies.logic.study import STUDY

CONCURRENCY = 64

Method = Literal["naive", "cot"]
REPLIES = {"naive": "one-word", "cot": "8 kB"}


@dataclass(frozen=True)
class Item:
    sample: Sample
    prompt: str
    fingerprint: int


@dataclass(frozen=True, eq=False)
class Workload:
    method: Method
    items: list[Item]

    @property
    def size(self) -> int:
        return len(self.items)

    def __add__(self, other: "Workload") -> "Workload":
        return Workload(self.method, self.items + other.items)

    def additions(self, count: int, size: int) -> list["Workload"]:
        """`count` workloads of `size` arguments, which neither this one nor another holds."""
        known, needed = {item.prompt for item in self.items}, count * size
        others = make_workload(2 * needed, self.method, seed=1).items
        if len(new := [item for item in others if item.prompt not in known]) < needed:
            raise InvalidRunError(f"The generator gave {len(new)} new arguments, not {needed}.")
        return [Workload(self.method, new[at : at + size]) for at in range(0, needed, size)]

    def write_arguments(self, folder: Path) -> None:
        """Proofmill's source."""
        samples = (item.sample for item in self.items)
        rows = ({"text": s.text, "label": s.label, "scheme_id": s.scheme_id} for s in samples)
        write_lines(folder / "arguments.jsonl", rows)

    def write_prompts(self, folder: Path) -> None:
        """The same arguments for the peers, already set in Proofmill's prompt."""
        rows = ({"prompt": item.prompt, "label": item.sample.label} for item in self.items)
        write_lines(folder / "prompts.jsonl", rows)

    def check_requests(self, who: str, tally: Tally, times: int = 1) -> None:
        if tally.requests != times * self.size:
            raise InvalidRunError(f"{who} sent {tally.requests} requests, not {times * self.size}.")
        if tally.digest != times * sum(item.fingerprint for item in self.items):
            raise InvalidRunError(f"{who} did not send the workload's prompts.")
        if tally.most_in_flight > CONCURRENCY:
            raise InvalidRunError(f"{who} had {tally.most_in_flight} requests in flight.")

    def check_accuracy(self, who: str, accuracy: float) -> None:
        expected = sum(label_of(item.fingerprint) == item.sample.label for item in self.items)
        if (right := round(accuracy * self.size)) != expected:
            raise InvalidRunError(f"{who} counted {right} right answers, not {expected}.")


def generated(size: int, seed: int = 0) -> list[Sample]:
    per_scheme = 2 * math.ceil(size / (2 * len(SCHEMES)))
    items, _ = read_samples([], per_scheme=per_scheme, seed=seed)
    samples = [item.sample for item in sorted(limited(items, size, 0), key=lambda item: item.id)]
    if (distinct := len({sample.text for sample in samples})) != size:
        raise InvalidRunError(f"The generator gave {distinct} distinct arguments, not {size}.")
    return samples


def make_workload(size: int, method: Method, seed: int = 0) -> Workload:
    template = Prompts({method: (STUDY.prompts / f"{method}.txt").read_text("utf-8")})

    def item(sample: Sample) -> Item:
        prompt = template.render(method, argument=sample.text)
        return Item(sample, prompt, fingerprint(MODEL, [{"role": "user", "content": prompt}]))

    return Workload(method, [item(sample) for sample in generated(size, seed)])


def write_lines(path: Path, rows: Iterable[object]) -> None:
    path.write_text("".join(f"{json.dumps(row)}\n" for row in rows), "utf-8")
