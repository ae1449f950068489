"""CPU time of locating faults in 1,420 answers, against Z3 checking the same answers.

Run it with `python -m benchmarks.fault_location`. It exits with 1 if the target is missed.
"""

import sys
from random import Random
from time import process_time

from proofmill.studies.logic.faults.locator import Locator
from proofmill.studies.logic.fol.jsonfol import Argument, parse_argument
from proofmill.studies.logic.fol.solver import Prover
from tests.support import planting

MAX_SECONDS = 20


def answers() -> list[tuple[Argument, Argument]]:
    """Each with its gold. Half have opaque names, half are reworded, and most have a fault."""
    rng, pairs = Random(0), []
    for gold in planting.golds(per_scheme=20):
        planted = planting.plant(gold, rng.choice(planting.KINDS), rng)
        sentences = planted[0] if planted else planting.sentences_of(gold)
        target = parse_argument(gold)
        if rng.random() < 0.5:
            sentences = [planting.rewritten(sentence, rng) for sentence in sentences]
        answer = planting.disguised(sentences, rng.choice(planting.STYLES), rng)
        pairs.append((parse_argument(answer), target))
    return pairs


def main() -> int:
    pairs, prover, locator = answers(), Prover(), Locator()
    started = process_time()
    for answer, _ in pairs:
        prover.decide(answer)
    checked = process_time()
    faulty = sum(bool(locator.faults(answer, gold)) for answer, gold in pairs)
    checking, locating = checked - started, process_time() - checked

    print(f"{len(pairs)} answers, {faulty} with faults")
    print(f"CPU time: locating {locating:.1f} s (target: under {MAX_SECONDS})")
    print(f"Ratio to checking, which took {checking:.1f} s: {locating / checking:.2f}")
    return int(locating >= MAX_SECONDS)


if __name__ == "__main__":
    sys.exit(main())
