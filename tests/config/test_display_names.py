import pytest

from proofmill.errors import UserError
from tests.config.test_loading import load
from tests.config.test_sweeps import SWEPT

CONFIG = SWEPT.replace('["naive"]', '["naive", "cot+repair+vote"]') + "[display_names]\n"


def test_combinations_and_modified_methods_are_named_after_their_parts(tmp_path):
    lines = 'big = "Big"\n"big@high@max_tokens=8" = "Terse"\ncot = "CoT"\n"+vote" = "SC"\naac = "A"'
    shown = load(tmp_path, CONFIG + lines).display_names
    assert shown("big@low@max_tokens=8") == "Big (low, max_tokens=8)"
    assert shown("big@high@max_tokens=8") == "Terse"
    assert shown("cot+repair+vote") == "CoT + repair + SC"
    assert [*map(shown, ("aac", "naive", "naive+repair"))] == ["A", "naive", "naive+repair"]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ('bigg = "Big"', "line 11: display_names.bigg: no model, .* Did you mean 'big'"),
        ("big = 4", "give the name to print"),
        ('big = " "', "give the name to print"),
        ('gpt-4.1 = "GPT"', "a name with a dot needs quotes"),
        ('"cot+repair+vote" = "naive"', "would both print as 'naive'"),
    ],
)
def test_a_bad_entry_gets_its_place_and_the_fix(tmp_path, lines, message):
    with pytest.raises(UserError, match=message):
        load(tmp_path, CONFIG + lines)
