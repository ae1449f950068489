"""What a study gives the engine, and what it is given in turn."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from importlib.resources import files
from itertools import product
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

from proofmill.config.methods import CustomMethod
from proofmill.config.settings import Experiment, Model, Refresh
from proofmill.errors import suggest
from proofmill.extend.downloads import Release
from proofmill.extend.finding import Finding
from proofmill.extend.sources import find_files
from proofmill.extend.stage import BaseStage, ComputeStage
from proofmill.llm.prompts import Prompt, PromptLibrary
from proofmill.reading.sources import SourceFile
from proofmill.stats.scores import Measure
from proofmill.warehouse.manifest import StageId
from proofmill.warehouse.query import Snapshot
from proofmill.warehouse.schema import Table

E = TypeVar("E", bound=Experiment)

SQL = Path(str(files("proofmill.sql")))
RECORD_SUFFIXES = (".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".parquet", ".xlsx")
"""The suffixes of the tables and JSON files that Proofmill can read."""


class Headline(NamedTuple):
    """A table that `run` and the report show. The query needs an `experiment` column."""

    title: str
    sql: str


BREAKDOWN = Headline(
    "accuracy_by: accuracy by the columns that `by` names, with 95% intervals",
    "select * exclude (success_rate) from accuracy_by",
)


@dataclass(frozen=True)
class Blueprint(Generic[E]):
    """One experiment of the config, with what a study needs to declare its stages."""

    study: str
    name: str
    settings: E
    """The experiment's section of the config."""
    root: Path
    library: PromptLibrary
    tuned: Collection[str] = ()
    """The models that were tuned on this study's data."""
    models: Mapping[str, Model] = field(default_factory=dict)
    """The config's `[models]`."""
    custom_methods: Mapping[str, CustomMethod] = field(default_factory=dict)
    """The config's `[methods]`."""
    offline: bool = False
    """Whether a file that is not on this computer yet must not be downloaded."""
    period: str | None = None
    """If `Study.fresh` asks for new items: the day or week to draw them for, such as 2027-W01."""

    def id(
        self,
        step: str,
        model: str | None = None,
        method: str | None = None,
        shard: str | None = None,
    ) -> StageId:
        """The id for a stage of this experiment."""
        stage = f"{self.study}.{step}"
        return StageId(stage=stage, experiment=self.name, model=model, method=method, shard=shard)

    def cells(self) -> Iterator[tuple[str, str]]:
        """Each model with each method."""
        return product(self.settings.models, self.settings.methods)

    def sources(self, *suffixes: str) -> list[SourceFile]:
        """The files that `source` names. In a folder, those with these suffixes count."""
        patterns, encoding = self.settings.source or [], self.settings.encoding
        return find_files(patterns, self.root, suffixes, encoding, offline=self.offline)

    def prompt(self, name: str, **parts: Prompt) -> Prompt:
        """The workspace's version of a prompt. Each of `parts` fills the variable of its name."""
        return Prompt(name, self.library.text(name), parts)

    def prompts(self, *names: str) -> dict[str, str]:
        return {name: self.library.text(name) for name in names}


@dataclass(frozen=True)
class Study(Generic[E]):
    """A kind of experiment: its config section, its stages and tables, and how they are shown.

    It registers under the entry point `proofmill.studies`. `Evaluation.study` makes most of them.
    """

    settings: type[E]
    """The config section, as a subclass of `Experiment`."""
    methods: Sequence[str]
    stages: Callable[[Blueprint[E]], Iterable[BaseStage]]
    """Declares an experiment's stages, each after its inputs. It must be quick and run nothing."""
    tables: Sequence[Table]
    prompts: Path | None = None
    """A folder of templates, which users can override."""
    marts: Path | None = None
    """A folder of SQL files and macros, written like those of a workspace."""
    headlines: Sequence[Headline] = ()
    """The tables that `run` and the report show."""
    measures: Sequence[Measure] = ()
    """The scores that trends show, and that `compare` and the gate test."""
    shared_stages: Callable[[Path], Iterable[BaseStage]] | None = None
    """Declares, given the warehouse's folder, stages that belong to no one experiment."""
    training_formats: Sequence[str] = ()
    training_set: Callable[[Blueprint[E], StageId, str], ComputeStage] | None = None
    """Declares, given its id and a format, a stage with no inputs that gives `TRAINING_OUTPUTS`."""
    report: Callable[[Snapshot], Iterable[Any]] | None = None
    """Gives the report a section for each experiment. The sections are internal, and may change.
    Left out: the headline tables.
    """
    starter: str = ""
    """The study's part of the config that `init` writes."""
    downloads: Mapping[str, Callable[[str | None], Release]] = field(default_factory=dict)
    """What `fetch` offers, by name. Each is given the year or date, if one was named."""
    checkup: Callable[[Sequence[SourceFile]], Iterable[Finding]] | None = None
    """How `doctor` checks the tools that an experiment's files need."""
    takes_added_methods: bool = False
    """Whether other packages may add methods, under the entry point `proofmill.methods.NAME`."""
    fault: str | None = None
    """Internal: set on the stand-in for a study that could not be loaded."""
    replies: str | None = None
    """A query from which `run` warns of cells whose replies mostly cannot be read. A row has the
    cell, a plural noun as `kind`, the `reply`, and a `status` that is `ok` if it was read."""
    modifiers: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """The modifiers that each method takes. A `[methods]` section can be like any of these."""
    queries: Mapping[str, str] = field(default_factory=dict)
    """Marts that are in no file, by name."""
    standard_tables: str | None = None
    """If it has an evaluation's standard tables, the start of their names."""
    fresh: Callable[[E], Refresh] | None = None
    """Says how often an experiment draws new items."""

    @property
    def mart_names(self) -> list[str]:
        paths = sorted(self.marts.glob("*.sql")) if self.marts else ()
        return [*(path.stem for path in paths), *self.queries]

    def method_faults(
        self, names: Iterable[str], custom: Mapping[str, CustomMethod]
    ) -> Iterator[str]:
        """Internal: what is wrong with an experiment's `methods`."""
        spellings: dict[tuple[str, frozenset[str]], str] = {}
        for name in () if self.fault else names:
            plain, *modifiers = [name] if name in self.methods else name.split("+")
            like = custom[plain].like if plain in custom else plain
            if plain in custom and plain in self.methods:
                yield f"this study has a method '{plain}' of its own; rename [methods.{plain}]."
            elif plain in custom and like not in self.modifiers:
                advice = suggest(like, self.modifiers)
                yield f"[methods.{plain}] is like '{like}', which it cannot be here. {advice}"
            elif like not in self.methods:
                choices = (each + name.removeprefix(plain) for each in (*self.methods, *custom))
                yield f"unknown method '{name}'. {suggest(name, choices)}"
            allowed = self.modifiers.get(like, ())
            for modifier in modifiers:
                if modifier not in allowed:
                    listed = ", ".join(f"+{each}" for each in allowed)
                    mend = f"its modifiers are {listed}" if allowed else f"write {plain} alone"
                    yield f"in '{name}', {plain} does not take '+{modifier}'; {mend}."
                if modifiers.count(modifier) > 1:
                    yield f"'{name}' has +{modifier} twice; keep one."
            if (first := spellings.setdefault((plain, frozenset(modifiers)), name)) != name:
                yield f"'{first}' and '{name}' are the same method; remove one."
