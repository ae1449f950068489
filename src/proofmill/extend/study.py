"""What a study gives the pipeline. Studies register under the entry point `proofmill.studies`."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from importlib.metadata import EntryPoint
from importlib.resources import files
from itertools import product
from pathlib import Path
from typing import Any, Generic, NamedTuple, NoReturn, TypeVar

from pydantic import ConfigDict, Field

from proofmill.config.settings import Experiment, OneOrMore
from proofmill.errors import UserError
from proofmill.extend import plugins
from proofmill.extend.stage import Stage
from proofmill.extend.tables import CORE_TABLES
from proofmill.llm.prompts import PromptLibrary
from proofmill.reading.sources import SourceFile, find_sources
from proofmill.stats.scores import Measure
from proofmill.warehouse.manifest import RUNS, STAGE_RUNS, StageId
from proofmill.warehouse.schema import Table

E = TypeVar("E", bound=Experiment)

SQL = Path(str(files("proofmill.sql")))
RECORD_SUFFIXES = (".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".parquet")


class Headline(NamedTuple):
    """A table that `run` prints. The query needs an `experiment` column."""

    title: str
    sql: str


@dataclass(frozen=True)
class Blueprint(Generic[E]):
    """One experiment of the config, with what a study needs to declare its stages."""

    study: str
    name: str
    settings: E
    root: Path
    library: PromptLibrary
    tuned: Collection[str] = ()
    """The models that were tuned on this study's data."""

    def id(
        self,
        step: str,
        model: str | None = None,
        method: str | None = None,
        shard: str | None = None,
    ) -> StageId:
        stage = f"{self.study}.{step}"
        return StageId(stage=stage, experiment=self.name, model=model, method=method, shard=shard)

    def cells(self) -> Iterator[tuple[str, str]]:
        return product(self.settings.models, self.settings.methods)

    def sources(self, *suffixes: str) -> list[SourceFile]:
        return find_sources(self.settings.source or [], self.root, suffixes, self.settings.encoding)

    def prompts(self, *names: str) -> dict[str, str]:
        return {name: self.library.text(name) for name in names}


@dataclass(frozen=True)
class Study(Generic[E]):
    settings: type[E]
    methods: Sequence[str]
    stages: Callable[[Blueprint[E]], Iterable[Stage]]
    """Declares an experiment's stages, each after its inputs. It must be quick and run nothing."""
    tables: Sequence[Table]
    prompts: Path | None = None
    marts: Path | None = None
    headlines: Sequence[Headline] = ()
    measures: Sequence[Measure] = ()
    """What `compare` and the gate test."""
    shared_stages: Callable[[Path], Iterable[Stage]] | None = None
    """Declares, given the warehouse's folder, stages that belong to no one experiment."""
    training_formats: Sequence[str] = ()
    training_set: Callable[[Blueprint[E], StageId, str], Stage] | None = None
    """Declares, given its id and a format, a stage with no inputs that gives `TRAINING_OUTPUTS`."""
    report: str | None = None
    """`module:function`, from a `Snapshot` to report sections. None: the headline tables."""
    starter: str = ""
    """The study's part of the config that `init` writes."""
    downloads: Mapping[str, str] = field(default_factory=dict)
    """What `fetch` offers: by name, the `module:name` of `(year) -> Dataset`."""
    checkup: str | None = None
    """`module:name` of `(files) -> findings`, by which `doctor` checks an experiment's tools."""
    takes_added_methods: bool = False
    """Whether `stages` hands the methods that it does not know to `added_method_stage`."""
    fault: str | None = None
    """Set on the stand-in for a study that could not be loaded."""
    replies: str | None = None
    """A query from which `run` warns of cells whose replies mostly cannot be read. A row has the
    cell, a plural noun as `kind`, the `reply`, and a `status` that is `ok` if it was read."""


@cache
def installed_studies() -> dict[str, Study[Any]]:
    """A study that cannot be loaded fails only the experiments that use it."""
    studies: dict[str, Study[Any]] = {}
    taken = {f"table '{table.name}'" for table in (*CORE_TABLES, RUNS, STAGE_RUNS)}
    taken |= {f"table '{path.stem}'" for path in (SQL / "core").glob("*.sql")}
    for point in plugins.study_points():
        if point.name not in (*studies, "models", "finetune"):
            try:
                studies[point.name] = _load(point, taken)
            except UserError as error:
                studies[point.name] = _stand_in(str(error))
            taken |= _names(studies[point.name])
    return dict(sorted(studies.items()))


def _load(point: EntryPoint, taken: set[str]) -> Study[Any]:
    study = plugins.load(point)
    if not isinstance(study, Study):
        plugins.reject(point, "it is not a proofmill.extend.Study")
    if clashes := _names(study) & taken:
        plugins.reject(point, f"the name of its {min(clashes)} is taken")
    added = plugins.method_points(point.name) if study.takes_added_methods else {}
    return replace(study, methods=(*study.methods, *(name for name in added if "+" not in name)))


def _names(study: Study[Any]) -> set[str]:
    marts = study.marts.glob("*.sql") if study.marts else ()
    prompts = study.prompts.glob("*.txt") if study.prompts else ()
    tables = [*(table.name for table in study.tables), *(path.stem for path in marts)]
    return {*(f"table '{name}'" for name in tables), *(f"prompt '{p.stem}'" for p in prompts)}


class _AnyExperiment(Experiment):
    model_config = ConfigDict(extra="ignore")
    models: OneOrMore[str] = Field(default_factory=list)
    methods: OneOrMore[str] = Field(default_factory=list)


def _stand_in(fault: str) -> Study[Any]:
    def stages(_: Blueprint[Any]) -> NoReturn:
        raise UserError(fault)

    return Study(_AnyExperiment, methods=(), stages=stages, tables=(), fault=fault)


def installed_measures() -> dict[str, Sequence[Measure]]:
    return {name: study.measures for name, study in installed_studies().items()}


def prompt_library(root: Path) -> PromptLibrary:
    folders = [study.prompts for study in installed_studies().values() if study.prompts]
    built_in = {path.stem: path for folder in folders for path in sorted(folder.glob("*.txt"))}
    return PromptLibrary(built_in, root / "prompts")
