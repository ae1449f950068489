import re
import subprocess
import sys

import pytest

from proofmill.reading.patterns import regex

READERS = (
    "proofmill.studies.logic.labels.reader",
    "proofmill.studies.logic.fol.notation.listing",
    "proofmill.studies.exam.answers.reader",
)


def test_a_lazy_pattern_behaves_as_a_compiled_one():
    word = regex("[a-z]+", re.IGNORECASE)

    assert word.findall("One, two") == ["One", "two"]
    assert word.match("1 Two", 2)[0] == "Two"
    assert word.match("1 Two") is None


def test_a_pattern_is_not_compiled_until_it_is_used():
    broken = regex("(")

    with pytest.raises(re.error):
        broken.search("")


def test_importing_the_readers_loads_no_parser():
    code = f"import sys, {', '.join(READERS)}; assert 'lark' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)
