"""Unicode normalisation in linear time."""

import re
import unicodedata
from itertools import pairwise
from typing import Literal

# Unicode's stream-safe format sets the same limit, which no real text reaches.
MAX_MARKS = 30
# `re` has no class for combining marks, so this one takes in symbols too. The half-width
# voicing marks count as letters until they are normalised.
_MARK = r"(?:[^\w\x00-\x7f]|[\uff9e\uff9f])"
_LONG_RUN = re.compile(rf"{_MARK}{{{MAX_MARKS}}}(?={_MARK})")


def normalize(form: Literal["NFC", "NFD", "NFKC", "NFKD"], text: str) -> str:
    """Like `unicodedata.normalize`, which takes quadratic time to sort a run of combining marks.

    A run of more than `MAX_MARKS` is normalised in pieces.
    """
    if text.isascii() or unicodedata.is_normalized(form, text):
        return text
    cuts = [0, *(run.end() for run in _LONG_RUN.finditer(text)), len(text)]
    return "".join(unicodedata.normalize(form, text[start:end]) for start, end in pairwise(cuts))
