"""Tells from two names whether runs, models or methods are meant, and compares those."""

from collections.abc import Mapping, Sequence

from proofmill.errors import UserError, plural, suggest
from proofmill.stats.differences import Difference
from proofmill.stats.history import History, Part
from proofmill.stats.scores import Measure
from proofmill.warehouse.manifest import Manifest
from proofmill.warehouse.store import Store

_RUN_WORDS = ("latest", "previous")
_PARTS: tuple[Part, ...] = ("model", "method")
_LIST_RUNS = '`proofmill sql "from runs"` lists the runs.'


def compare_named(
    store: Store,
    measures: Mapping[str, Sequence[Measure]],
    names: tuple[str, str] | None,
    only: Sequence[str],
) -> list[Difference]:
    """Compare what the two names stand for, or with none, the latest results and those before."""
    latest = store.newest_published()
    if latest is None:
        raise UserError("There are no results to compare yet. Start with `proofmill run`.")
    experiments = _experiments_named(History(store, measures), only) if only else None
    history = History(store, measures, experiments)
    return _compare_pair(history, latest, *names) if names else history.changes(latest)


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


def _compare_pair(history: History, latest: Manifest, a: str, b: str) -> list[Difference]:
    stages = [each.id for each in history.cell_results(latest)]
    known = {part: {getattr(stage, part) for stage in stages} - {None} for part in _PARTS}

    def kinds_of(name: str) -> list[str]:
        kinds: list[str] = [part for part in _PARTS if name in known[part]]
        if name in _RUN_WORDS or _runs_starting(history, name):
            kinds.append("run")
        if not kinds:
            hint = suggest(name, [*known["model"], *known["method"], *_RUN_WORDS])
            raise UserError(
                f"'{name}' is no published run, and no model or method of the latest one. "
                f"{hint} {_LIST_RUNS}"
            )
        return kinds

    of_a, of_b = kinds_of(a), kinds_of(b)
    kinds = [kind for kind in of_a if kind in of_b]
    if not kinds:
        raise UserError(
            f"'{a}' is a {of_a[0]} and '{b}' is a {of_b[0]}. "
            "Give two runs, two models or two methods."
        )
    if len(kinds) > 1:
        raise UserError(
            f"'{a}' and '{b}' could be two {kinds[0]}s or two {kinds[1]}s. Rename one of the "
            "models in the config and run again, or give the runs' whole ids."
        )
    if kinds == ["run"]:
        return history.between_runs(_run(history, latest, a), _run(history, latest, b))
    part: Part = "model" if kinds == ["model"] else "method"
    if differences := history.within_run(latest, part, a, b):
        return differences
    raise UserError(
        f"No experiment has both '{a}' and '{b}'. List both in its {part}s, and run it."
    )


def _run(history: History, latest: Manifest, name: str) -> Manifest:
    if name == "latest":
        return latest
    if name == "previous":
        if previous := history.previous(latest):
            return previous
        raise UserError("There is no previous run: only one has been published.")
    found = _runs_starting(history, name)
    if len(found) > 1:
        raise UserError(
            f"'{name}' starts the ids of {plural(len(found), 'run')}, from {found[-1].run_id} to "
            f"{found[0].run_id}. Give more of the id."
        )
    return found[0]


def _runs_starting(history: History, prefix: str) -> list[Manifest]:
    return list(history.runs(starting=prefix)) if prefix else []
