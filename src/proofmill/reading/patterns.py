"""Regular expressions that are compiled on first use, so that a reader is cheap to import."""

import re
from typing import cast


class _LazyPattern:
    """Stands in for a compiled pattern, and keeps each of its methods once it has been used."""

    def __init__(self, pattern: str, flags: int) -> None:
        self._source = pattern, flags

    def __getattr__(self, name: str) -> object:
        value = getattr(re.compile(*self._source), name)
        setattr(self, name, value)
        return value


def regex(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """Like `re.compile`. Call the result's methods: the functions of `re` do not accept it."""
    return cast("re.Pattern[str]", _LazyPattern(pattern, flags))
