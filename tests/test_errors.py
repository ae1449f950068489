import pytest

from proofmill.errors import suggest

NAMES = ["votes", "repairs", "big", "api_key_env", "concurrency"]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("vote", "votes"), ("BGI", "big"), ("api_key", "api_key_env"), ("concurancy", "concurrency")],
)
def test_a_slip_gets_the_name_that_was_meant(typed, meant):
    assert suggest(typed, NAMES) == f"Did you mean '{meant}'?"


@pytest.mark.parametrize("typed", ["shots", "repeats", "bot", "currently", ""])
def test_another_word_gets_the_list(typed):
    assert suggest(typed, NAMES) == "Choose from api_key_env, big, concurrency, repairs, votes."
