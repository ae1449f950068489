"""CPU time of locating faults in AAC, and time and accuracy in generated problems of any depth.

Run it with `python -m benchmarks.fault_location`. It exits with 1 if a target is missed.
"""

import sys
from collections import Counter
from random import Random
from time import process_time

from proofmill.studies.logic.faults.locator import Locator
from proofmill.studies.logic.fol.jsonfol import Argument, parse_argument
from proofmill.studies.logic.fol.solver import Prover
from tests.support import long_translations, planting

MAX_SECONDS = 20
DEPTHS = (range(1, 6), range(6, 11), range(11, 16), range(16, 21), range(30, 31))
PER_DEPTH = 6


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


def aac() -> bool:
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
    return locating < MAX_SECONDS


def measured(golds: list[dict[str, object]], spelling: str) -> tuple[Counter[str], float]:
    """Each problem is translated faithfully, and with one to three faults."""
    rng, counts, seconds = Random(0), Counter[str](), 0.0
    for number, gold in enumerate(golds):
        for faults in (0, 1 + number % 3):
            answer, planted = long_translations.translation(gold, spelling, rng, faults)
            pair = parse_argument(answer), parse_argument(gold)
            started = process_time()
            found = Locator().faults(*pair)
            seconds += process_time() - started
            counts["wrongly faithful" if faults else "faithful"] += found == []
            counts["not judged"] += found is None
            counts["planted"] += faults
            counts["answers with more than planted"] += len(found or ()) > faults
            for each in planted:
                counts["at premise"] += long_translations.is_at_premise(each, found or [])
                counts["at term"] += long_translations.is_at_term(each, found or [])
    return counts, seconds / (2 * len(golds))


def generated() -> bool:
    """Both languages have the same gold formulas, so they differ in an answer's names alone."""
    is_met = True
    for depths in DEPTHS:
        golds = long_translations.golds([*depths], PER_DEPTH)
        for spelling in long_translations.SPELLINGS:
            counts, seconds = measured(golds, spelling)
            figures = ", ".join(f"{count} {name}" for name, count in counts.items())
            place = f"Depths {depths[0]} to {depths[-1]}, {len(golds)} problems, {spelling}"
            print(f"{place}: {figures}; {1000 * seconds:.0f} ms of CPU time an answer")
            is_met &= counts["faithful"] == len(golds) and not counts["wrongly faithful"]
    return is_met


def main() -> int:
    return int(not all([aac(), generated()]))


if __name__ == "__main__":
    sys.exit(main())
