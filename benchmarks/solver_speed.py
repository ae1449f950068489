"""The product's `Prover` against a fresh Z3 solver for each check."""

import json
from collections.abc import Callable, Iterator
from time import process_time

import z3

from benchmarks.arena import Arena
from benchmarks.measuring import InvalidRunError
from benchmarks.targets import Row
from benchmarks.workload import generated
from proofmill.studies.logic.fol.jsonfol import Argument, parse_argument
from proofmill.studies.logic.fol.smtlib import encode
from proofmill.studies.logic.fol.solver import Prover, forget

_MAX_ARGUMENTS = 1_420
_TARGET = 5
# By whether the premises can hold with the conclusion true, and with it false.
_VERDICTS = {
    ("sat", "unsat"): "entailed",
    ("unsat", "sat"): "contradicted",
    ("sat", "sat"): "undetermined",
    ("unsat", "unsat"): "inconsistent",
}


def solver(arena: Arena) -> Iterator[Row]:
    """Arguments decided in a second of CPU, where both sides must give the same verdicts.

    Both encode the argument and make two checks. The other side makes a new `z3.Solver` for each,
    in Z3's default context. Only Proofmill also finds countermodels. It remembers verdicts, so the
    first row takes only arguments whose encodings differ.
    """
    samples = generated(min(arena.size, _MAX_ARGUMENTS))
    arguments = [parse_argument(json.loads(sample.formulas)) for sample in samples]
    # The Prover remembers each encoding's verdict. Among these, that never helps it.
    distinct = list({_scripts(argument): argument for argument in arguments}.values())
    _verdict_of_fresh_solvers(arguments[0])  # Loads Z3.
    yield _race(f"Z3, on {len(distinct):,} arguments of which no two encode alike", distinct)
    yield _race(f"Z3, on all {len(arguments):,} arguments, where verdicts are reused", arguments)


def _race(measure: str, arguments: list[Argument]) -> Row:
    forget()
    prover = Prover()
    ours, our_verdicts = _rate(lambda argument: prover.decide(argument).verdict, arguments)
    theirs, their_verdicts = _rate(_verdict_of_fresh_solvers, arguments)
    if our_verdicts != their_verdicts:
        raise InvalidRunError("The Prover's verdicts differ from those of fresh solvers.")
    values = f"{ours:,.0f} a second against {theirs:,.0f}"
    return Row(measure, values, ours / theirs, "at least", _TARGET)


def _rate(decide: Callable[[Argument], str], arguments: list[Argument]) -> tuple[float, list[str]]:
    started = process_time()
    verdicts = [decide(argument) for argument in arguments]
    return len(arguments) / (process_time() - started), verdicts


def _scripts(argument: Argument) -> tuple[str, str]:
    encoding = encode(argument)
    premises, conclusion = f"(declare-sort U 0)\n{encoding.premises}", encoding.conclusion
    return f"{premises}(assert {conclusion})", f"{premises}(assert (not {conclusion}))"


def _verdict_of_fresh_solvers(argument: Argument) -> str:
    can_hold, can_fail = map(_check_afresh, _scripts(argument))
    return _VERDICTS.get((can_hold, can_fail), "unknown")


def _check_afresh(script: str) -> str:
    fresh = z3.Solver()
    fresh.from_string(script)
    return str(fresh.check())
