"""Finds the formulas in Markdown, before Markdown's own rules can take them apart."""

import re
from collections.abc import Callable
from typing import NamedTuple

_WITHIN = r"(?:\\.|[^\\]){1,4000}?"
# Code comes first, since it holds no formula. Two prices, as in "$5 or $6", make none either.
_SPAN = re.compile(
    r"(?P<code>(?<!`)(?P<ticks>`+)(?!`).{1,4000}?(?<!`)(?P=ticks)(?!`)|\\[\\$`])"
    rf"|\$\$(?P<display>{_WITHIN})\$\$"
    rf"|\\\[(?P<display_>{_WITHIN})\\\]"
    r"|(?P<display__>\\begin\{(?P<name>[a-zA-Z]+\*?)\}.{0,4000}?\\end\{(?P=name)\})"
    rf"|\\\((?P<inline>{_WITHIN})\\\)"
    r"|\$(?P<inline_>(?:\\.|[^\\$\n]|\n(?!\n)){1,1000})\$(?!\d)",
    re.DOTALL,
)


class Formula(NamedTuple):
    tex: str
    display: bool
    written: str
    """With its delimiters."""


def replace_formulas(text: str, replacement: Callable[[Formula], str]) -> str:
    def replace(span: re.Match[str]) -> str:
        group = span.lastgroup or "code"
        if group == "code":
            return span[0]
        return replacement(Formula(span[group].strip(), group.startswith("display"), span[0]))

    return _SPAN.sub(replace, text)
