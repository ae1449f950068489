"""Stable subsets of samples: chosen by hash, never by position, and only growing.

`per_scheme` draws from all the files together, and keeps twins together. The same files and `seed`
give the same sample, and raising the number only adds to it. Records with three labels are all
kept, so use `limit` to take fewer of those.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import zip_longest

from proofmill.errors import Problem, plural
from proofmill.files import digest
from proofmill.studies.logic.datasets.samples import INVALID, VALID, Sample


def balanced(
    samples: Iterable[Sample], per_scheme: int, seed: int, turns: Mapping[str, int]
) -> tuple[list[Sample], list[Problem]]:
    """Up to `per_scheme` samples of each scheme, half of them valid, twins together.

    `turns` says when a generator made each pair. Earlier pairs go first, so that those made
    for a larger `per_scheme` displace none.
    """
    groups: dict[str | None, list[Sample]] = defaultdict(list)
    for sample in sorted(samples, key=lambda s: (turns.get(s.pair_id, 0), _rank(s, seed))):
        groups[sample.scheme_id].append(sample)
    chosen: list[Sample] = []
    short: dict[str, int] = {}
    for scheme_id, group in groups.items():
        taken = [sample for couple in _couples(group)[: per_scheme // 2] for sample in couple]
        chosen += taken
        if len(taken) < per_scheme:
            short[f"'{scheme_id}'" if scheme_id else "the group without a scheme"] = len(taken)
    if not short:
        return chosen, []
    fewest = min(sorted(short), key=short.__getitem__)
    message = (
        f"per_scheme asks for {per_scheme // 2} valid and {per_scheme // 2} invalid samples, which "
        f"{plural(len(short), 'scheme')} cannot supply ({fewest} gives {short[fewest]} in all). "
        "Lower per_scheme or add arguments."
    )
    return chosen, [Problem("", "", message, warning=True)]


def _rank(sample: Sample, seed: int) -> str:
    return digest([seed, sample.pair_id])


def _couples(ranked: list[Sample]) -> list[list[Sample]]:
    """Twins, and lone samples matched valid to invalid, in rank order; then those left over."""
    pairs: dict[str, list[Sample]] = defaultdict(list)
    for sample in ranked:
        pairs[sample.pair_id].append(sample)
    lone = [pair[0] for pair in pairs.values() if len(pair) == 1]
    matched = zip_longest(*([s for s in lone if s.label == label] for label in (VALID, INVALID)))
    couples = [pair for pair in pairs.values() if len(pair) > 1]
    couples += [[sample for sample in couple if sample] for couple in matched]
    position = {pair_id: number for number, pair_id in enumerate(pairs)}
    return sorted(couples, key=lambda couple: (len(couple) == 1, position[couple[0].pair_id]))
