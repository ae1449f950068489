"""The SQL macros in `sql/macros/`, which marts, checks and queries may call."""

import re
from collections.abc import Iterable
from functools import cache
from importlib.resources import files

_DEFINED = re.compile(r"^create macro (\w+)", re.MULTILINE)
_CALLED = re.compile(r"(\w+)\(")


def definitions(calls: Iterable[str]) -> tuple[str, ...]:
    """The text of each file that these calls need, after that of the files which it needs."""
    by_name, found = _files_by_macro(), list[str]()
    for text in (by_name[name] for name in sorted(by_name.keys() & calls)):
        others = set(_CALLED.findall(text)) - set(_DEFINED.findall(text))
        found += [*definitions(others), text]
    return tuple(dict.fromkeys(found))


def macro_names() -> set[str]:
    return set(_files_by_macro())


@cache
def _files_by_macro() -> dict[str, str]:
    paths = (files("proofmill.sql") / "macros").iterdir()
    texts = (path.read_text(encoding="utf-8") for path in paths if path.name.endswith(".sql"))
    return {name: text for text in texts for name in _DEFINED.findall(text)}
