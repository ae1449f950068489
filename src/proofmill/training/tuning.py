"""A `[finetune.NAME]` entry as two stages, and the model that they give.

A tuned model is kept in `cache/tuned/`. Nothing removes it, and if you do, it is trained again. Its
replies are cached under its base, data and settings. So renaming it, or upgrading Proofmill, trains
nothing again unless the data changes. `plan` counts a tuned model's requests before the model
exists.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import JsonValue

from proofmill.config.finetune import Finetune
from proofmill.config.settings import Model
from proofmill.extend.stage import BaseStage, ComputeStage
from proofmill.extend.study import Blueprint, Study
from proofmill.extend.training_set import TRAINING_LOSS, TRAINING_SET
from proofmill.files import digest
from proofmill.llm.identity import ResolvedModel
from proofmill.progress import Meter, Reporter
from proofmill.warehouse.manifest import StageId

REPORT_FILE = "report.json"
"""Written last into a tuned model's folder, so it marks the model as whole."""

INSTALL_TRAINING = "pip install '.[train]' in Proofmill's folder"

_SERVING_ONLY = ("quantize", "template")


@dataclass(frozen=True, eq=False)
class TrainStage(BaseStage):
    """The stage that makes a tuned model."""

    model: str
    recipe: Mapping[str, JsonValue]


class Tuning(NamedTuple):
    examples: ComputeStage
    train: TrainStage


@dataclass(frozen=True)
class Session:
    """What the train stage needs beside its job."""

    base: Model
    folder: Path
    root: Path
    cache_dir: Path
    offline: bool
    meter: Meter
    reporter: Reporter


def declare(name: str, finetune: Finetune, study: Study[Any], blueprint: Blueprint[Any]) -> Tuning:
    assert study.training_set, "the config has checked that the study has this format"
    examples = study.training_set(
        blueprint, StageId(stage="finetune.examples", model=name), finetune.format
    )
    train = TrainStage(
        StageId(stage="finetune.train", model=name),
        name,
        finetune.recipe(),
        outputs=[TRAINING_LOSS],
        inputs=[examples[TRAINING_SET]],
    )
    return Tuning(examples, train)


def missing_libraries() -> list[str]:
    return [name for name in ("torch", "transformers", "peft") if not find_spec(name)]


def starting_point(base: ResolvedModel) -> JsonValue:
    """All of the base that decides the tuned weights."""
    identity = base.identity if isinstance(base.identity, dict) else {}
    return {key: value for key, value in identity.items() if key not in _SERVING_ONLY}


def tuned_model(base: ResolvedModel, ingredients: dict[str, str], cache_dir: Path) -> ResolvedModel:
    """The model is known by its training, so its requests can be planned before it exists."""
    training = digest(ingredients)[:32]
    folder = cache_dir / "tuned" / training
    served = {"local": str(folder), "revision": None, "template": None}
    identity: JsonValue = {"training": training, "quantize": base.settings.quantize}
    return replace(base, settings=base.settings.model_copy(update=served), identity=identity)


def folder_of(tuned: ResolvedModel) -> Path:
    return Path(tuned.settings.local or "")
