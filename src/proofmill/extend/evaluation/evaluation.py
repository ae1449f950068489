"""Makes a study's stages from its data set, methods, modifiers and scorer."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import partial
from typing import Any

from proofmill import plugins
from proofmill.errors import UserError, suggest
from proofmill.extend import released
from proofmill.extend.evaluation import standard
from proofmill.extend.evaluation.dataset import Dataset, ingest
from proofmill.extend.evaluation.method import Method, generate
from proofmill.extend.evaluation.modifiers import MODIFIERS, Modifier
from proofmill.extend.evaluation.scorer import Scorer, check
from proofmill.extend.evaluation.settings import EvaluationSettings
from proofmill.extend.stage import AskStage, BaseStage, ComputeStage
from proofmill.extend.study import RECORD_SUFFIXES, Blueprint, Headline, Study
from proofmill.extend.tables import EXAMPLES, INPUTS, REPLIES, TARGETS
from proofmill.reading.sources import SourceFile
from proofmill.stats.scores import Measure
from proofmill.warehouse.schema import Table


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
    tables: Sequence[Table] = ()
    """The data set's own tables."""
    answers: Table | None = None
    """A table of answers of the study's own, in place of all the standard tables."""
    id_column: str = "item_id"
    """Its column for the item's id."""

    def study(self) -> Study[Any]:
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
        items = self.ingest_stage(blueprint)
        yield items
        for model, method in blueprint.cells():
            yield from self.cell_stages(blueprint, items, model, method)

    def ingest_stage(self, blueprint: Blueprint[Any]) -> ComputeStage:
        dataset = self.dataset(blueprint) if callable(self.dataset) else self.dataset
        limit, seed = blueprint.settings.limit, blueprint.settings.seed
        items = None if self.answers else standard.items_table(self.name)
        return ComputeStage(
            blueprint.id("ingest"),
            partial(ingest, load=dataset.load, limit=limit, seed=seed if limit else 0, items=items),
            outputs=[INPUTS, TARGETS, EXAMPLES, *self._item_tables],
            files=blueprint.sources(*RECORD_SUFFIXES) if dataset.files is None else dataset.files,
            tools=dataset.tools,
            memory=dataset.memory,
            remote=dataset.remote,
        )

    def cell_stages(
        self, blueprint: Blueprint[Any], items: ComputeStage, model: str, name: str
    ) -> tuple[AskStage, ComputeStage]:
        """They are two, so that a change to the reader or the scorer asks nothing again."""
        method = self.method(blueprint, model, name)
        assert callable(method.reader) and method.scorer, "`method` has resolved both"
        files = [SourceFile(path, f"{path.parent.name}/{path.name}") for path in method.files]
        repeats, scorer = blueprint.settings.repeats, method.scorer
        replies = AskStage(
            blueprint.id("generate", model, name),
            partial(generate, answer=method.answer, examples=method.examples, repeats=repeats),
            outputs=[REPLIES],
            inputs=[items[INPUTS], items[EXAMPLES]] if method.examples else [items[INPUTS]],
            files=files,
            models=list(dict.fromkeys([model, *method.models])),
        )
        answers = ComputeStage(
            blueprint.id("check", model, name),
            partial(
                check,
                reader=method.reader,
                scorer=scorer,
                choosers=method.choosers,
                id_column=self.id_column,
            ),
            outputs=[self._answers],
            inputs=[items[INPUTS], items[TARGETS], replies[REPLIES]],
            files=files,
            tools=scorer.tools,
            memory=scorer.memory,
            remote=scorer.slow,
            split_by="item_id" if scorer.slow else None,
        )
        return replies, answers

    def method(self, blueprint: Blueprint[Any], model: str, name: str) -> Method:
        """What a name such as `cot+vote` stands for, with its reader and its scorer filled in."""
        plain, *modifiers = name.split("+")
        method, like = self._plain_method(blueprint, model, plain), plain
        if isinstance(method.reader, str):
            if (like := method.reader) not in self.methods:
                mend = suggest(like, self.methods)
                raise UserError(f"{plain} is to be read like '{like}', which is no method. {mend}")
            other = self.method(blueprint, model, like)
            method = replace(method, reader=other.reader, scorer=method.scorer or other.scorer)
        scorer = self.scorer(blueprint) if callable(self.scorer) else self.scorer
        method = replace(method, scorer=method.scorer or scorer)
        allowed = self._modifiers_of(like)
        if refused := [each for each in modifiers if each not in allowed]:
            raise UserError(f"in '{name}', {plain} does not take '+{refused[0]}'. Remove that.")
        for modifier in sorted(modifiers, key=allowed.index):
            method = self.modifiers[modifier].wrap(method, blueprint)
        return method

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
        return self.answers or standard.answers_table(self.name)

    @property
    def _item_tables(self) -> Sequence[Table]:
        return self.tables if self.answers else [standard.items_table(self.name), *self.tables]
