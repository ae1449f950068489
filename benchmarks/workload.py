"""The arguments that every contender is given, and what must come of them."""

import json
import math
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from benchmarks.measuring import InvalidRunError
from benchmarks.scripted_endpoint import MODEL, Tally, fingerprint, reply_to
from proofmill.extend.evaluation.dataset import limited
from proofmill.llm.prompts import Prompts
from proofmill.studies.logic.datasets.aac.schemes import SCHEMES
from proofmill.studies.logic.datasets.samples import Sample
from proofmill.studies.logic.datasets.sources import read_samples
from proofmill.studies.logic.study import STUDY

CONCURRENCY = 64


@dataclass(frozen=True)
class Workload:
    size: int
    arguments: Path
    """Proofmill's source."""
    prompts: Path
    """The same arguments for the peers, already set in Proofmill's prompt."""
    digest: int
    right_answers: int

    def check_requests(self, who: str, tally: Tally) -> None:
        if tally.requests != self.size:
            raise InvalidRunError(f"{who} sent {tally.requests} requests, not {self.size}.")
        if tally.digest != self.digest:
            raise InvalidRunError(f"{who} did not send the workload's prompts.")
        if tally.most_in_flight > CONCURRENCY:
            raise InvalidRunError(f"{who} had {tally.most_in_flight} requests in flight.")

    def check_accuracy(self, who: str, accuracy: float) -> None:
        if (right := round(accuracy * self.size)) != self.right_answers:
            raise InvalidRunError(f"{who} counted {right} right answers, not {self.right_answers}.")


def generated(size: int) -> list[Sample]:
    per_scheme = 2 * math.ceil(size / (2 * len(SCHEMES)))
    items, _ = read_samples([], per_scheme=per_scheme, seed=0)
    samples = [item.sample for item in sorted(limited(items, size, 0), key=lambda item: item.id)]
    if (distinct := len({sample.text for sample in samples})) != size:
        raise InvalidRunError(f"The generator gave {distinct} distinct arguments, not {size}.")
    return samples


def write_workload(size: int, folder: Path) -> Workload:
    template = Prompts({"naive": (STUDY.prompts / "naive.txt").read_text("utf-8")})
    samples = generated(size)
    asked = [
        {"prompt": template.render("naive", argument=sample.text), "label": sample.label}
        for sample in samples
    ]
    numbers = [fingerprint(MODEL, [{"role": "user", "content": row["prompt"]}]) for row in asked]
    arguments = ({"text": s.text, "label": s.label, "scheme_id": s.scheme_id} for s in samples)
    return Workload(
        size,
        arguments=_write_lines(folder / f"arguments-{size}.jsonl", arguments),
        prompts=_write_lines(folder / f"prompts-{size}.jsonl", asked),
        digest=sum(numbers),
        right_answers=sum(reply_to(n) == s.label for n, s in zip(numbers, samples, strict=True)),
    )


def _write_lines(path: Path, rows: Iterable[dict[str, str | None]]) -> Path:
    path.write_text("".join(f"{json.dumps(row)}\n" for row in rows), "utf-8")
    return path
