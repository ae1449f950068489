"""Makes a study's stages from its data set, methods, modifiers and scorer."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import partial
from typing import Any

from proofmill import plugins
from proofmill.errors import UserError, suggest
from proofmill.extend import released
from proofmill.extend.evaluation import standard
from proofmill.extend.evaluation.custom import customized, with_request_settings
from proofmill.extend.evaluation.dataset import Dataset, ingest
from proofmill.extend.evaluation.method import Method
from proofmill.extend.evaluation.modifiers import MODIFIERS, Modifier
from proofmill.extend.evaluation.scorer import Scorer, check
from proofmill.extend.evaluation.settings import EvaluationSettings
from proofmill.extend.evaluation.stages import (
    example_stages,
    files_of,
    generate_stage,
    replay_stage,
)
from proofmill.extend.stage import BaseStage, ComputeStage
from proofmill.extend.study import RECORD_SUFFIXES, Blueprint, Headline, Study
from proofmill.extend.tables import (
    INPUTS,
    ITEM_TABLES,
    REPLIES,
    SCORES,
    TARGETS,
)
from proofmill.llm.tables import LLM_CALLS
from proofmill.stats.scores import Measure
from proofmill.warehouse.manifest import StageId
from proofmill.warehouse.schema import Column, Table


@dataclass(frozen=True)
class Evaluation:
    """A study that asks items by methods, and scores the answers.

    Where the data set, a method or the scorer depends on the experiment, give a function that
    makes it from the `Blueprint`. A method's is given the cell's model as well.
    """

    name: str
    """Begins the names of the standard tables: NAME_items, NAME_answers and NAME_accuracy."""
    dataset: Dataset | Callable[[Blueprint[Any]], Dataset]
    methods: Mapping[str, Method | Callable[[Blueprint[Any], str], Method]]
    scorer: Scorer | Callable[[Blueprint[Any]], Scorer] = field(default_factory=Scorer)
    _: KW_ONLY
    modifiers: Mapping[str, Modifier] = field(default_factory=lambda: MODIFIERS)
    """They are applied in this order, in whatever order a config names them."""
    settings: type[EvaluationSettings] = EvaluationSettings
    """The config section. Subclass `EvaluationSettings` to add keys."""
    tables: Sequence[Table] = ()
    """The data set's own tables."""
    answer_columns: Sequence[Column] = ()
    """More columns for the standard table of answers, which `Score.columns` fills."""
    answers: Table | None = None
    """A table of answers of the study's own, in place of all the standard tables."""
    id_column: str = "item_id"
    """Its column for the item's id."""

    def study(self) -> Study[Any]:
        """Make the `Study` to register. Add a stage or a mart to it with `dataclasses.replace`."""
        study = Study(
            settings=self.settings,
            methods=tuple(self.methods),
            modifiers={name: self._modifiers_of(name) for name in self.methods},
            takes_added_methods=True,
            stages=self.stages,
            tables=[*self._item_tables, self._answers],
            replies=standard.replies_query(self._answers.name, self.id_column),
        )
        if self.answers:
            return study
        title = f"{self.name}_accuracy: overall accuracy with its 95% interval"
        scores = f"select *, correct as score from ({standard.judged_query(self.name)})"
        return replace(
            study,
            standard_tables=self.name,
            queries={f"{self.name}_accuracy": standard.accuracy_mart(self.name)},
            headlines=[Headline(title, standard.accuracy_query(self.name))],
            measures=[Measure("correct", scores)],
        )

    def stages(self, blueprint: Blueprint[Any]) -> Iterator[BaseStage]:
        """Yield `ingest`, and then the stages of each cell."""
        dataset = self.dataset(blueprint) if callable(self.dataset) else self.dataset
        items = self._ingest_stage(blueprint, dataset)
        yield items
        examples = dict(example_stages(blueprint, dataset, items))
        yield from examples.values()
        for model, name in blueprint.cells():
            method = self._method(blueprint, model, name)
            replies: BaseStage
            if blueprint.models[model].replies:
                replies = replay_stage(blueprint, items, model, name)
            else:
                solved = examples.get(name.partition("+")[0], items)
                replies = generate_stage(blueprint, items, solved, model, name, method)
            yield replies
            yield self._check_stage(blueprint.id("check", model, name), items, replies, method)

    def _ingest_stage(self, blueprint: Blueprint[Any], dataset: Dataset) -> ComputeStage:
        settings = blueprint.settings
        function = partial(
            ingest,
            load=dataset.load,
            limit=settings.limit,
            seed=settings.seed if settings.limit else 0,
            by=settings.by,
            items=None if self.answers else standard.items_table(self.name),
        )
        return ComputeStage(
            blueprint.id("ingest"),
            function,
            outputs=[*ITEM_TABLES, *self._item_tables],
            files=blueprint.sources(*RECORD_SUFFIXES) if dataset.files is None else dataset.files,
            tools=dataset.tools,
            memory=dataset.memory,
            remote=dataset.remote,
        )

    def _check_stage(
        self, stage_id: StageId, items: BaseStage, replies: BaseStage, method: Method
    ) -> ComputeStage:
        scorer = method.scorer
        assert callable(method.reader) and scorer, "`_method` has resolved both"
        function = partial(
            check,
            reader=method.reader,
            scorer=scorer,
            choosers=method.choosers,
            answers=self._answers,
            id_column=self.id_column,
        )
        return ComputeStage(
            stage_id,
            function,
            outputs=[self._answers, SCORES],
            inputs=[items[INPUTS], items[TARGETS], replies[REPLIES], replies[LLM_CALLS]],
            looks_up=[LLM_CALLS],
            files=files_of(method),
            tools=scorer.tools,
            memory=scorer.memory,
            remote=scorer.slow,
            piecewise=True,
        )

    def _method(self, blueprint: Blueprint[Any], model: str, name: str) -> Method:
        """What a name such as `cot+vote` stands for, with its reader and its scorer filled in."""
        plain, *modifiers = name.split("+")
        section = blueprint.custom_methods.get(plain)
        method, like = self._resolved(blueprint, model, section.like if section else plain)
        is_reworded = section and (section.prompt or section.system or section.answer_pattern)
        if is_reworded or blueprint.models[model].replies:
            method = replace(method, reader=method.foreign_reader or method.reader)
        if section:
            method = customized(method, section, blueprint)
        allowed = self._modifiers_of(like)
        if refused := [each for each in modifiers if each not in allowed]:
            raise UserError(f"in '{name}', {plain} does not take '+{refused[0]}'. Remove that.")
        for modifier in sorted(modifiers, key=allowed.index):
            method = self.modifiers[modifier].wrap(method, blueprint)
        # These come last, so that they hold for the modifiers' requests too.
        return with_request_settings(method, section) if section else method

    def _resolved(self, blueprint: Blueprint[Any], model: str, name: str) -> tuple[Method, str]:
        """A plain method, and the name of the study's method that it is read like."""
        method = self._plain_method(blueprint, model, name)
        if isinstance(method.reader, str):
            if method.reader not in self.methods:
                mend = suggest(method.reader, self.methods)
                raise UserError(
                    f"{name} has the reader '{method.reader}', which is no method. {mend}"
                )
            other, name = self._resolved(blueprint, model, method.reader)
            method = replace(
                method,
                reader=other.reader,
                foreign_reader=other.foreign_reader,
                scorer=method.scorer or other.scorer,
                files=[*method.files, *other.files],
                prompted=method.prompted or other.prompted,
                demonstrate=method.demonstrate or other.demonstrate,
            )
        scorer = self.scorer(blueprint) if callable(self.scorer) else self.scorer
        return replace(method, scorer=method.scorer or scorer), name

    def _plain_method(self, blueprint: Blueprint[Any], model: str, name: str) -> Method:
        if own := self.methods.get(name):
            return own(blueprint, model) if callable(own) else own
        point = plugins.registered(f"methods.{blueprint.study}")[name]
        with plugins.loading(point):
            added = point.load()
        if isinstance(added, Method):
            return added
        return released.adapted_method(name, added, [*self.methods]) or plugins.reject(
            point, "it is neither a proofmill.extend.Method nor `async def name(text, ask)`"
        )

    def _modifiers_of(self, method: str) -> list[str]:
        return [
            name
            for name, modifier in self.modifiers.items()
            if modifier.only_for is None or method in modifier.only_for
        ]

    @property
    def _answers(self) -> Table:
        return self.answers or standard.answers_table(self.name, self.answer_columns)

    @property
    def _item_tables(self) -> Sequence[Table]:
        return self.tables if self.answers else [standard.items_table(self.name), *self.tables]
