import random
import re

from proofmill.reading.cues import CuedText, matches_at


def test_cues_are_found_wherever_a_caseless_pattern_would_match():
    chance, cues = random.Random(0), ["ski", "is", "答え"]
    for _ in range(500):
        text = "".join(chance.choices("skiSKIİıſ\N{KELVIN SIGN}ß答え\ud800 ", k=40))
        start, end = sorted(chance.choices(range(41), k=2))
        places = [found.start() for found in re.finditer(f"(?i)(?={'|'.join(cues)})", text)]
        assert CuedText(text).find(cues, start, end) == [at for at in places if start <= at < end]


def test_matches_at_given_places_do_not_overlap():
    matches = matches_at(re.compile("aa"), "aaa aa aa", [7, 1, 0, 0, 3])
    assert [match.start() for match in matches] == [0, 7]
