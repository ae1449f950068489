"""Jobs for another machine, and the process that carries them out there.

That process first checks that it has the code, files and tools that the fingerprint names.
"""

import asyncio
import pickle
from collections.abc import Sequence
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path

from proofmill.engine.fingerprints.fingerprint import Fingerprinter, Ingredients
from proofmill.errors import UserError
from proofmill.extend.job import Job, Produced, compute_each
from proofmill.extend.stage import ComputeStage
from proofmill.progress import Reporter

SHARE_THE_FOLDER = "Mount the workspace and its sources at the same paths on every worker."
INSTALL_THE_SAME = (
    "Install the same versions of Proofmill, its libraries and Lean on every machine."
)

_MAX_DIFFERENCES_NAMED = 3


class UnfitWorker(UserError):
    """The fault is the machine's, not the job's. The message goes on from the worker's name."""


@dataclass(frozen=True)
class Order:
    """Paths, settings and digests. It holds nothing of the config's models or of the cache."""

    stage: ComputeStage
    jobs: Sequence[Job]
    expected: Ingredients
    """What the worker must have too, or its result would be stored under a wrong fingerprint."""

    @classmethod
    def of(cls, stage: ComputeStage, jobs: Sequence[Job], ingredients: Ingredients) -> "Order":
        # Inputs are named by their content, so to find them is enough.
        own = {name: each for name, each in ingredients.items() if not name.startswith("input ")}
        return cls(stage, jobs, own | _libraries())

    def carry_out(self) -> list[Produced]:
        for job in self.jobs:
            self._check_folder(job)
        try:
            found = self._ingredients_here()
        except UserError as error:
            raise UnfitWorker(f"is not ready. {error}") from None
        except ImportError as error:
            raise UnfitWorker(f"lacks a package ({error}). {INSTALL_THE_SAME}") from None
        self._check_ingredients(found)
        return compute_each(self.stage.function, self.jobs)

    def _check_folder(self, job: Job) -> None:
        inputs = (path for paths in job.inputs.values() for path in paths)
        for path in (job.warehouse, *inputs, *(file.path for file in job.files)):
            if not path.exists():
                raise UnfitWorker(f"cannot see {path}. {SHARE_THE_FOLDER}")

    def _ingredients_here(self) -> Ingredients:
        stage = self.stage
        tools = None
        if stage.prepare:
            tools = asyncio.run(stage.prepare(stage.files, Reporter()))
        tools = tools or {package: version(package) for package in stage.tools}
        return Fingerprinter().of_stage(replace(stage, tools=tools), {}, []) | _libraries()

    def _check_ingredients(self, found: Ingredients) -> None:
        differing = sorted({name for name, _ in found.items() ^ self.expected.items()})
        if files := [name for name in differing if name.startswith("file ")]:
            raise UserError(
                f"{files[0].removeprefix('file ')}: it changed while it was being read, or a "
                "worker has another copy of it. Run again, with one copy that all machines share."
            )
        if differing:
            named = ", ".join(differing[:_MAX_DIFFERENCES_NAMED])
            raise UnfitWorker(f"differs from this machine in: {named}. {INSTALL_THE_SAME}")


def _libraries() -> Ingredients:
    """Polars writes the files, and their bytes are their names."""
    return {"library polars": version("polars")}


def answer(order_file: str, outcome_file: str) -> None:
    """The worker's child process. Errors go back as plain types, which any version can unpickle."""
    outcome: list[Produced] | Exception
    try:
        outcome = _read(Path(order_file)).carry_out()
    except UnfitWorker as error:
        outcome = error
    except UserError as error:
        outcome = UserError(str(error))
    except OSError as error:
        outcome = UnfitWorker(f"cannot use its disk ({error}). Mend that, and run again.")
    except Exception as error:
        outcome = RuntimeError(repr(error))
    Path(outcome_file).write_bytes(pickle.dumps(outcome))


def _read(path: Path) -> Order:
    try:
        order: Order = pickle.loads(path.read_bytes())
    except (ImportError, AttributeError) as error:
        raise UnfitWorker(f"cannot read its work ({error}). {INSTALL_THE_SAME}") from None
    return order
