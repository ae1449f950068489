"""One line of `proofmill doctor`."""

from typing import Literal, NamedTuple


class Finding(NamedTuple):
    """A `problem` would stop a run or a part of it. Unless it is `ok`, the text gives the mend."""

    level: Literal["ok", "warning", "problem"]
    subject: str
    text: str
