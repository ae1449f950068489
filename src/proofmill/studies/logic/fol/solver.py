"""Has Z3 decide an argument, so that neither the clock nor earlier arguments change the result.

A verdict and its countermodel depend on the argument alone. Z3's work is limited in its own
resource units, so the machine's speed does not matter either. Premises that only an infinite world
satisfies usually give `unknown`.
"""

# A new context costs more than most arguments do, so each thread keeps one. It gives verdicts only,
# only on flat arguments, for which Z3's search always ends, and only within a small part of the
# limit. All else comes from contexts that have seen no other argument.

import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from typing import Literal

from proofmill.studies.logic.fol.contexts import DEEP, Context, Outcome
from proofmill.studies.logic.fol.countermodel import World, describe, find_world
from proofmill.studies.logic.fol.jsonfol import Argument
from proofmill.studies.logic.fol.smtlib import ANY_WORLD, SMALL_WORLD, Problem, encode

RESOURCE_LIMIT = 1_000_000
"""Z3's resource units (`rlimit`) for one check."""
_SHARED_LIMIT_DIVISOR = 20  # A context's past changes the cost of a check by far less than this.
_REMEMBERED_PROBLEMS = 4_096

Verdict = Literal["entailed", "contradicted", "undetermined", "inconsistent", "unknown"]

# A key says whether the premises can hold with the conclusion true, and with it false.
_VERDICTS: dict[tuple[str, str], Verdict] = {
    ("sat", "unsat"): "entailed",
    ("unsat", "sat"): "contradicted",
    ("sat", "sat"): "undetermined",
    ("unsat", "unsat"): "inconsistent",
}
_REFUTED = ("contradicted", "undetermined")
_INCONSISTENT = "The premises contradict each other, so they support no conclusion."


@dataclass(frozen=True)
class Decision:
    """Z3's verdict, with a countermodel where the conclusion does not follow."""

    verdict: Verdict
    countermodel: str | None
    notes: tuple[str, ...]


@dataclass(frozen=True)
class Prover:
    """Decides arguments. It holds no state, so it may be copied, and shared between threads."""

    resource_limit: int = RESOURCE_LIMIT

    def decide(self, argument: Argument) -> Decision:
        encoding = encode(argument)
        verdict, world = _solve(encoding.problem, self.resource_limit)
        return Decision(
            verdict,
            countermodel=describe(world, encoding) if verdict in _REFUTED else None,
            notes=encoding.notes + ((_INCONSISTENT,) if verdict == "inconsistent" else ()),
        )


class _PerThread(threading.local):
    def __init__(self) -> None:
        self.context = cache(Context)  # one for each limit


_shared = _PerThread()


def forget() -> None:
    """Drops the remembered results and this thread's contexts, as if the process were new."""
    _solve.cache_clear()
    _shared.context.cache_clear()


@lru_cache(_REMEMBERED_PROBLEMS)
def _solve(problem: Problem, limit: int) -> tuple[Verdict, World | None]:
    own = Context(limit)
    verdict: Verdict = "unknown"
    if problem.is_flat and (shared_limit := limit // _SHARED_LIMIT_DIVISOR):  # 0 is no limit.
        verdict = _verdict(problem, partial(_in_any_world, _shared.context(shared_limit).check))
    if verdict == "unknown":
        # Whether a flat argument gets here depends on the past, so that must leave no trace in
        # the context that finds its countermodel.
        context = Context(limit) if problem.is_flat else own
        verdict = _verdict(problem, partial(_by_all_means, context))
    return verdict, find_world(problem, own.check_twice) if verdict in _REFUTED else None


def _verdict(problem: Problem, check: Callable[[str], str]) -> Verdict:
    can_hold = check(f"{problem.premises}(assert {problem.conclusion})")
    if can_hold == "unknown":
        return "unknown"
    can_fail = check(f"{problem.premises}(assert (not {problem.conclusion}))")
    return _VERDICTS.get((can_hold, can_fail), "unknown")


def _in_any_world(check: Callable[[str], Outcome], script: str) -> str:
    return check(ANY_WORLD + script)[0]


def _by_all_means(context: Context, script: str) -> str:
    """Among dozens of premises Z3 can lose its way, and miss a small model or a long proof."""
    result = _in_any_world(context.check_twice, script)
    if result != "unknown":
        return result
    if context.check(SMALL_WORLD + script)[0] == "sat":
        return "sat"
    return context.check(ANY_WORLD + script, search=DEEP)[0]
