"""Has Z3 confirm the label of a generated problem."""

from collections.abc import Sequence

from proofmill.studies.logic.datasets.samples import INVALID, VALID
from proofmill.studies.logic.fol.contexts import DEEP, Context
from proofmill.studies.logic.fol.jsonfol import Argument
from proofmill.studies.logic.fol.smtlib import ANY_WORLD, SMALL_WORLD, encode

RESOURCE_LIMIT = 100_000_000


def is_certain(argument: Argument, label: str, chain: Sequence[int], context: Context) -> bool:
    """What the label rules out, the chain alone must refute. The rest must have a finite model.

    Both searches are far shorter than an open one over all the premises, which Z3 may give up.
    """
    needed = tuple(argument.premises[position] for position in chain)
    whole, proof = encode(argument), encode(argument.model_copy(update={"premises": needed}))
    for case, ruled_out_by in (("{}", INVALID), ("(not {})", VALID)):
        if label == ruled_out_by:
            script = f"{ANY_WORLD}{proof.premises}(assert {case.format(proof.conclusion)})"
            holds = context.check(script, search=DEEP)[0] == "unsat"
        else:
            script = f"{SMALL_WORLD}{whole.premises}(assert {case.format(whole.conclusion)})"
            holds = context.check(script)[0] == "sat"
        if not holds:
            return False
    return True
