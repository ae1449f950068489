import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from proofmill.reading.bad_records import BadRecord
from proofmill.reading.lists import texts_in

texts = st.text("a ,'\"\\[]\n∀😀").map(str.strip).filter(bool)


@given(st.lists(texts, max_size=5), st.sampled_from([json.dumps, str, lambda x: str(np.array(x))]))
def test_a_printed_list_comes_back(items, printed):
    assert texts_in({"a": printed(items)}, "a") == items


@pytest.mark.parametrize(
    "cell",
    ["[0, 1] is closed", '["Emma"] is a list.', "[A] so [B]", '["Go," he said] So he went [1]'],
)
def test_a_text_in_brackets_stays_as_it_is(cell):
    assert texts_in({"a": cell}, "a") == [cell]


@pytest.mark.parametrize(
    "cell", ["['a', 'b", "['a' ... 'z']", "['it's']", r"['\N']", '["\\ud83d"]']
)
def test_a_broken_list_is_never_taken_for_text(cell):
    with pytest.raises(BadRecord, match=r"'a' (is a broken list|holds half)"):
        texts_in({"a": cell}, "a")
