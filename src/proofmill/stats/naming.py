"""Tells from names whether runs, models, methods or experiments are meant, and finds them."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Literal, NamedTuple

from proofmill.errors import UserError, plural, suggest
from proofmill.stats.differences import Contest
from proofmill.stats.history import History, Part
from proofmill.stats.scores import Measure, draw_of
from proofmill.warehouse.manifest import Manifest
from proofmill.warehouse.order import CellOrder
from proofmill.warehouse.store import Store

Kind = Part | Literal["run"]

_RUN_WORDS = ("latest", "previous")
_LIST_RUNS = '`proofmill sql "from runs"` lists the runs.'


class Comparison(NamedTuple):
    """What some names ask to have compared."""

    contests: list[Contest]
    run: Manifest
    """The run that describes the items."""
    ranked: bool = False
    """Whether a ranking is meant. Otherwise each contest has two sides."""


def comparison_named(
    store: Store,
    measures: Mapping[str, Sequence[Measure]],
    names: Sequence[str],
    only: Sequence[str],
) -> Comparison:
    """Find what the names stand for, or with none, the latest results and those before."""
    latest = store.newest_published()
    if latest is None:
        raise UserError("There are no results to compare yet. Start with `proofmill run`.")
    experiments = _experiments_named(History(store, measures), only) if only else None
    history = History(store, measures, experiments)
    if not names:
        return Comparison(history.with_baselines(latest), latest)

    sweeps = CellOrder(store, latest).sweeps
    if len(names) == 1 and names[0] not in sweeps:
        raise UserError(
            "Give two runs, or two or more models, methods or experiments, such as "
            "`compare naive cot`; or a swept model; or no name."
        )
    kind = _kind_of(history, latest, names, sweeps)
    if kind == "run":
        if len(names) > 2:
            raise UserError("Runs cannot be ranked. Give two of them.")
        a, b = (run_named(history, latest, name) for name in names)
        return Comparison(history.between_runs(a, b), b)
    stands_for = {name: sweeps.get(name, [name]) if kind == "model" else [name] for name in names}
    ranked = len(names) > 2 or any(each != [name] for name, each in stands_for.items())
    sides = list(dict.fromkeys(chain(*stands_for.values()))) if ranked else names
    contests = history.within_run(latest, kind, sides)
    _check_that_all_meet(kind, stands_for, contests)
    if kind == "experiment":
        _check_shared_ids(names, contests)
    return Comparison(contests, latest, ranked)


def _experiments_named(history: History, only: Sequence[str]) -> set[str]:
    """Return the experiments that `--only` names. Those of past runs count too."""
    stages = (each.id for run in history.runs() for each in history.cell_results(run))
    studies = {stage.experiment: stage.family for stage in stages if stage.experiment}
    names = [*studies, *studies.values()]
    for name in only:
        if name not in names:
            raise UserError(f"--only: no experiment or study is '{name}'. {suggest(name, names)}")
    return {
        name
        for name, study in studies.items()
        if name in only or (study in only and study not in studies)
    }


def _kind_of(
    history: History, latest: Manifest, names: Sequence[str], sweeps: Mapping[str, object]
) -> Kind:
    """Return the one kind that all the names are of."""
    stages = [each.id for each in history.cell_results(latest)]
    known: dict[Kind, set[str]] = {
        "model": {*sweeps, *(each.model for each in stages if each.model)},
        "method": {each.method for each in stages if each.method},
        "run": {*_RUN_WORDS, *(name for name in names if _runs_starting(history, name))},
        "experiment": {each.experiment for each in stages if each.experiment},
    }
    kinds_of = {name: [kind for kind in known if name in known[kind]] for name in names}
    for name, kinds in kinds_of.items():
        if not kinds:
            hint = suggest(name, (each for choices in known.values() for each in choices))
            raise UserError(
                f"'{name}' is no published run, and no model, method or experiment of the latest "
                f"one. {hint} {_LIST_RUNS}"
            )
    shared = [kind for kind in known if known[kind].issuperset(names)]
    if not shared:
        each_is = " and ".join(
            f"'{name}' is {'an' if kinds[0] == 'experiment' else 'a'} {kinds[0]}"
            for name, kinds in kinds_of.items()
        )
        raise UserError(f"{each_is}. Give names of one kind.")
    # Experiments are often named after their models, and are meant only if nothing else can be.
    if len(shared) > 1 and shared[1] != "experiment":
        raise UserError(
            f"{_quoted(names)} could be {shared[0]}s or {shared[1]}s. Rename one of the "
            "models in the config and run again, or give the runs' whole ids."
        )
    return shared[0]


def _check_that_all_meet(
    part: Part, stands_for: Mapping[str, Sequence[str]], contests: Sequence[Contest]
) -> None:
    """Refuse names of which one would be left out of the comparison."""
    met = {side.name for contest in contests for side in contest.sides}
    if alone := [name for name, sides in stands_for.items() if met.isdisjoint(sides)]:
        is_pair = len(stands_for) == 2
        which = f"both {_quoted(stands_for)}" if is_pair else f"'{alone[0]}' and another to compare"
        if part == "experiment":
            raise UserError(
                f"No model and method has scores in {which}. List the same ones in each, and run."
            )
        raise UserError(f"No experiment has {which}. List both in its {part}s, and run it.")


def _check_shared_ids(names: Sequence[str], contests: Sequence[Contest]) -> None:
    if not any(map(_shares_an_id, contests)):
        draws = {side.name: draw_of(side.scores) for each in contests for side in each.sides}
        if len(set(draws.values())) > 1:
            raise UserError(
                f"{_quoted(names)} do not have the same fresh items. Give them the same `seed` and "
                "`fresh`, and run them together."
            )
        examples = {side.name: min(side.scores) for each in contests for side in each.sides}
        ids = " and ".join(f"'{item_id}' in {name}" for name, item_id in examples.items())
        raise UserError(
            f"{_quoted(names)} share no item id: there is {ids}. Give an item the same id in "
            'each, as with columns = { id = "number" }.'
        )


def _shares_an_id(contest: Contest) -> bool:
    first, *others = contest.sides
    return bool(set(first.scores).intersection(*(each.scores for each in others)))


def _quoted(names: Iterable[str]) -> str:
    return " and ".join(f"'{name}'" for name in names)


def run_named(history: History, latest: Manifest, name: str) -> Manifest:
    """Return the run that `latest`, `previous` or the start of an id stands for."""
    if name == "latest":
        return latest
    if name == "previous":
        if previous := history.previous(latest):
            return previous
        raise UserError("There is no previous run: only one has been published.")
    found = _runs_starting(history, name)
    if not found:
        raise UserError(f"No published run has an id that starts with '{name}'. {_LIST_RUNS}")
    if len(found) > 1:
        raise UserError(
            f"'{name}' starts the ids of {plural(len(found), 'run')}, from {found[-1].run_id} to "
            f"{found[0].run_id}. Give more of the id."
        )
    return found[0]


def _runs_starting(history: History, prefix: str) -> list[Manifest]:
    return list(history.runs(starting=prefix)) if prefix else []
