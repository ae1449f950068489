"""The installed studies. Each is imported only when it is first needed.

A study, method or command that cannot be loaded fails only what uses it, with one message and exit
status 2. Its experiments keep their last tables, and a broken study's marts are empty until it is
fixed.

A study is refused if the name of one of its tables or prompts is taken. A study, method or command
is ignored if it has the name of a built-in one, and so is a method with `+` in its name.
"""

from collections import UserDict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import takewhile
from pathlib import Path
from typing import Any, NoReturn

from pydantic import ConfigDict, Field

from proofmill import plugins
from proofmill.config.display_names import SECTION, DisplayNames
from proofmill.config.document import ConfigDocument
from proofmill.config.loading import OWN_SECTIONS, load_config
from proofmill.config.settings import Experiment, OneOrMore
from proofmill.errors import UserError
from proofmill.extend import released
from proofmill.extend.study import SQL, Blueprint, Study
from proofmill.extend.tables import CORE_TABLES
from proofmill.llm.prompts import PromptLibrary
from proofmill.stats.scores import Measure
from proofmill.warehouse.manifest import RUNS, STAGE_RUNS
from proofmill.warehouse.query import Snapshot
from proofmill.workspace import CONFIG_NAME

_CORE_PROMPTS = Path(__file__).with_name("prompts")


class Studies(UserDict[str, Study[Any]]):
    """By name. A study that cannot be loaded fails only the experiments that use it."""

    def __init__(self) -> None:
        super().__init__()
        points = plugins.registered("studies").items()
        self._points = {name: each for name, each in points if name not in OWN_SECTIONS}

    def __iter__(self) -> Iterator[str]:
        return iter(sorted(self._points))

    def __len__(self) -> int:
        return len(self._points)

    def __contains__(self, name: object) -> bool:
        return name in self._points

    def __missing__(self, name: str) -> Study[Any]:
        try:
            self.data[name] = self._load(name)
        except UserError as error:
            self.data[name] = _stand_in(str(error))
        return self.data[name]

    def _load(self, name: str) -> Study[Any]:
        point = self._points[name]
        with plugins.loading(point):
            study = point.load()
        if not isinstance(study, Study):
            plugins.reject(point, "it is not a proofmill.extend.Study")
        if not plugins.is_built_in(point):
            study = released.adapted(study)
            if clashes := _names(study) & self._names_before(name):
                plugins.reject(point, f"the name of its {min(clashes)} is taken")
        offered = plugins.registered(f"methods.{name}") if study.takes_added_methods else {}
        added = [each for each in offered if "+" not in each and each not in study.methods]
        # Whether an added method can take a modifier is known only once it is loaded.
        every = list(dict.fromkeys(each for some in study.modifiers.values() for each in some))
        modifiers = {**study.modifiers, **dict.fromkeys(added, every)}
        return replace(study, methods=(*study.methods, *added), modifiers=modifiers)

    def _names_before(self, name: str) -> set[str]:
        taken = {f"table '{table.name}'" for table in (*CORE_TABLES, RUNS, STAGE_RUNS)}
        taken |= {f"table '{path.stem}'" for path in (SQL / "core").glob("*.sql")}
        return taken.union(*(_names(self[each]) for each in takewhile(name.__ne__, self._points)))


@cache
def installed_studies() -> Studies:
    return Studies()


def installed_measures() -> dict[str, Sequence[Measure]]:
    return {name: study.measures for name, study in installed_studies().items()}


def display_names(snapshot: Snapshot) -> DisplayNames:
    """Return the function that gives each name as it is printed, by today's config."""
    path = snapshot.store.folder.parent / CONFIG_NAME
    if not path.is_file() or SECTION not in ConfigDocument(path).data:
        return DisplayNames()
    return load_config(path, installed_studies()).display_names


def prompt_library(root: Path, studies: Iterable[Study[Any]] | None = None) -> PromptLibrary:
    """The prompts of these studies, or else of all, with the workspace's overrides."""
    studies = installed_studies().values() if studies is None else studies
    folders = [_CORE_PROMPTS, *(study.prompts for study in studies if study.prompts)]
    built_in = {path.stem: path for folder in folders for path in sorted(folder.glob("*.txt"))}
    return PromptLibrary(built_in, root / "prompts")


def _names(study: Study[Any]) -> set[str]:
    prompts = study.prompts.glob("*.txt") if study.prompts else ()
    tables = [*(table.name for table in study.tables), *study.mart_names]
    return {*(f"table '{name}'" for name in tables), *(f"prompt '{p.stem}'" for p in prompts)}


class _AnyExperiment(Experiment):
    model_config = ConfigDict(extra="ignore")
    models: OneOrMore[str] = Field(default_factory=list)
    methods: OneOrMore[str] = Field(default_factory=list)


def _stand_in(fault: str) -> Study[Any]:
    def stages(_: Blueprint[Any]) -> NoReturn:
        raise UserError(fault)

    return Study(_AnyExperiment, methods=(), stages=stages, tables=(), fault=fault)
