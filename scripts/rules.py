"""Writes the reference pages on rules and limits, from the modules that apply them.

A section is a module's docstring, without its first line, and then each of its constants that has a
docstring and holds a number. So a rule stands beside its code, and a limit cannot go out of date.
"""

import ast
import inspect
import tomllib
from collections.abc import Iterator
from importlib import import_module
from itertools import pairwise
from pathlib import Path
from types import ModuleType

_CONTENTS = Path(__file__).with_name("rules")


def rule_pages() -> dict[str, Iterator[str]]:
    """Return the blocks of each page, by file name. `rules/NAME.toml` lists a page's modules."""
    return {f"{file.stem}.md": _page(file) for file in sorted(_CONTENTS.glob("*.toml"))}


def _page(file: Path) -> Iterator[str]:
    contents = tomllib.loads(file.read_text("utf-8"))
    yield f"# {contents['title']}"
    for heading, names in contents["sections"].items():
        modules = [import_module(f"proofmill.{name}") for name in names]
        yield f"## {heading}"
        for module in modules:
            yield from inspect.cleandoc(module.__doc__ or "").split("\n\n", 1)[1:]
        if limits := [line for module in modules for line in _limits(module)]:
            yield "\n".join(["| Limit | Value |", "|---|---|", *limits])


def _limits(module: ModuleType) -> Iterator[str]:
    for statement, following in pairwise(ast.parse(inspect.getsource(module)).body):
        match statement, following:
            case ast.Assign([ast.Name(name)]), ast.Expr(ast.Constant(str(meaning))):
                if isinstance(value := getattr(module, name), int | float):
                    yield f"| {' '.join(meaning.split()).removesuffix('.')} | {value:,} |"
