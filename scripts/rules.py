"""Writes the reference pages on rules and limits, from the modules that apply them.

A section is a module's docstring, without its first line, and then each of its constants that has a
docstring and holds a number. So a rule stands beside its code, and a limit cannot go out of date.
"""

import ast
import tomllib
from collections.abc import Iterator
from importlib import import_module
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path

_CONTENTS = Path(__file__).with_name("rules")


def rule_pages() -> dict[str, Iterator[str]]:
    """Return the blocks of each page, by file name. `rules/NAME.toml` lists a page's modules."""
    return {f"{file.stem}.md": _page(file) for file in sorted(_CONTENTS.glob("*.toml"))}


def _page(file: Path) -> Iterator[str]:
    contents = tomllib.loads(file.read_text("utf-8"))
    yield f"# {contents['title']}"
    for heading, names in contents["sections"].items():
        modules = {f"proofmill.{name}": _parsed(f"proofmill.{name}") for name in names}
        yield f"## {heading}"
        for tree in modules.values():
            yield from (ast.get_docstring(tree) or "").split("\n\n", 1)[1:]
        if limits := [line for name, tree in modules.items() for line in _limits(name, tree)]:
            yield "\n".join(["| Limit | Value |", "|---|---|", *limits])


def _parsed(module: str) -> ast.Module:
    """It is read and not imported, since the trainer's modules need the train extra."""
    return ast.parse(Path(find_spec(module).origin).read_text("utf-8"))


def _limits(module: str, tree: ast.Module) -> Iterator[str]:
    for statement, following in pairwise(tree.body):
        match statement, following:
            case ast.Assign([ast.Name(name)], assigned), ast.Expr(ast.Constant(str(meaning))):
                is_plain = isinstance(assigned, ast.Constant)
                value = assigned.value if is_plain else getattr(import_module(module), name)
                if isinstance(value, int | float):
                    yield f"| {' '.join(meaning.split()).removesuffix('.')} | {value:,} |"
