"""Has Z3 decide an argument, under a resource limit that does not depend on the clock."""

from dataclasses import dataclass
from typing import Literal

import z3

from proofmill.studies.logic.fol.countermodel import World, describe, find_world
from proofmill.studies.logic.fol.jsonfol import Argument
from proofmill.studies.logic.fol.smtlib import Encoding, encode

RESOURCE_LIMIT = 1_000_000  # Z3's `rlimit`, for each check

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


class Prover:
    """Decides arguments in one Z3 context, which threads must not share.

    A result depends only on the arguments that it has been given so far.
    """

    def __init__(self, resource_limit: int = RESOURCE_LIMIT) -> None:
        self._resource_limit = resource_limit
        self._context: z3.Context | None = None
        self._solved: dict[tuple[str, str], tuple[Verdict, World | None]] = {}

    def decide(self, argument: Argument) -> Decision:
        encoding = encode(argument)
        text = (encoding.premises, encoding.conclusion)
        if text not in self._solved:
            self._solved[text] = self._solve(encoding)
        verdict, world = self._solved[text]
        return Decision(
            verdict,
            countermodel=describe(world, encoding) if verdict in _REFUTED else None,
            notes=encoding.notes + ((_INCONSISTENT,) if verdict == "inconsistent" else ()),
        )

    def _solve(self, encoding: Encoding) -> tuple[Verdict, World | None]:
        premises = f"(declare-sort U 0)\n{encoding.premises}"
        can_hold, _ = self._check(f"{premises}(assert {encoding.conclusion})")
        if can_hold == "unknown":
            return "unknown", None
        can_fail, _ = self._check(f"{premises}(assert (not {encoding.conclusion}))")
        verdict = _VERDICTS.get((can_hold, can_fail), "unknown")
        return verdict, find_world(encoding, self._check) if verdict in _REFUTED else None

    def _check(self, script: str, query: str = "") -> tuple[str, str]:
        """Whether the script is satisfiable, and if so the answer to the query."""
        self._context = self._context or self._new_context()
        outcome = _run(self._context, f"(push){script}", query)
        if outcome[0] != "unknown":
            _evaluate(self._context, "(pop)")
            return outcome
        # Without push, Z3 simplifies first and decides more. The spent context is dropped.
        self._context = None
        return _run(self._new_context(), script, query)

    def _new_context(self) -> z3.Context:
        context = z3.Context()
        # Unlike `:rlimit`, this spelling sets the limit for one context and not the process.
        _evaluate(context, f"(set-option :reproducible-resource-limit {self._resource_limit})")
        return context


def _run(context: z3.Context, script: str, query: str) -> tuple[str, str]:
    try:
        result = _evaluate(context, f"{script}(check-sat)")
        return result, _evaluate(context, query) if query and result == "sat" else ""
    except z3.Z3Exception as error:
        # Outside `check-sat`, running out of resources is reported as an error.
        if "resource limit" in str(error) or "canceled" in str(error):
            return "unknown", ""
        raise


def _evaluate(context: z3.Context, commands: str) -> str:
    return str(z3.Z3_eval_smtlib2_string(context.ref(), commands)).strip()
