import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from proofmill.studies.logic.fol.extraction import find_argument
from proofmill.studies.logic.fol.jsonfol import Malformed

GOOD = '{"premises":[{"predicate":"P}{\\"","args":[]}],"conclusion":{"predicate":"Q","args":[]}}'
DRAFT = GOOD.replace("Q", "Draft")


@pytest.mark.parametrize(
    "reply",
    [
        GOOD,
        f"```json\n{json.dumps(json.loads(GOOD), indent=200)}\n```",
        f'Take {{x}}, a 5" nail and {{"oops [JSONFOL] {GOOD} Done}}"',
        f'{{"result": [{{"jsonfol": {GOOD}}}], "n": {"9" * 5_000}}}',
        f'{{"result": {GOOD}, oops',
        f"First {DRAFT}, or rather {GOOD}",
        f'{GOOD} in the form {{"premises": [...]}}',
        '{"' * 30_000 + GOOD,
    ],
    ids=range(8),
)
def test_the_last_whole_argument_is_found(reply):
    assert find_argument(reply).to_json() == GOOD


prose = st.lists(st.sampled_from([*'{}[]":,\\ \nx', '{"a":', '{"'])).map("".join)


@given(prose, prose)
def test_no_punctuation_around_it_hides_it(before, after):
    assert find_argument(before + GOOD + after).to_json() == GOOD


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ("", "no argument found"),
        ('{"answer": true}', "no argument found"),
        ('Here:\n{"premises": [] "conclusion": {"not": 1}}', "line 2, column 17: .*expecting ','"),
        ("{'premises': []}", "line 1, column 2: .*double quotes"),
        (GOOD[:-1], "ends before it is closed"),
        (GOOD + '{"premises": []}', "conclusion: this key is missing"),
        (GOOD.replace('"Q"', '"Q","predicate":"R"'), r"conclusion\.predicate: .* twice"),
        ('{"premises":[],' + GOOD[1:], "premises: .* twice"),
        (GOOD.replace("Q", "\\ud800"), "Unicode"),
        ('{"premises":' + "[" * 200_000, "nested"),
        (" " * 1_000_001, "shorten"),
    ],
    ids=range(11),
)
def test_a_fault_is_named_and_never_repaired(reply, message):
    with pytest.raises(Malformed, match=message):
        find_argument(reply)
