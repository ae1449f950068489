"""Writes the reference page on `proofmill.extend`, from the docstrings of its names.

A class's member is listed if it has a docstring that does not begin with "Internal".
"""

import ast
import dataclasses
import inspect
from collections.abc import Iterator
from importlib import import_module
from itertools import pairwise
from typing import Any

from proofmill import extend


def extend_names() -> Iterator[str]:
    """Yield the blocks of the page."""
    yield "# The names of `proofmill.extend`"
    yield "[The guide](../how-to/extend.md) uses them, and [the rules](extend.md) have more detail."
    for name in sorted(extend.__all__, key=str.lower):
        yield f"## `{name}`"
        yield from _described(name, getattr(extend, name))


def _described(name: str, value: Any) -> Iterator[str]:
    if not (inspect.isclass(value) or inspect.isfunction(value)):
        yield _docstrings(import_module(_module_of(name)))[name]
        return
    members = _members(value) if inspect.isclass(value) else {}
    internal = {each for each, text in members.items() if text.startswith("Internal")}
    if inspect.isfunction(value) or dataclasses.is_dataclass(value) or issubclass(value, tuple):
        yield f"`{_signature(name, value, internal)}`"
    # Python makes up a docstring for a dataclass that has none, so the source is read.
    [definition] = ast.parse(inspect.getsource(value)).body
    assert isinstance(definition, ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef)
    text = ast.get_docstring(definition)
    assert text, f"{name} has no docstring"
    yield text
    if listed := [_member(value, each, members[each]) for each in members if each not in internal]:
        yield "\n".join(listed)


def _module_of(name: str) -> str:
    for node in ast.walk(ast.parse(inspect.getsource(extend))):
        if isinstance(node, ast.ImportFrom) and any(each.name == name for each in node.names):
            return str(node.module)
    raise LookupError(name)


def _members(kind: type) -> dict[str, str]:
    """The docstrings of a class's members, with those from bases that have no entry on the page."""
    owners = (
        each
        for each in reversed(kind.__mro__)
        if each.__module__.startswith("proofmill.")
        and (each is kind or each.__name__ not in extend.__all__)
    )
    found = {name: text for owner in owners for name, text in _docstrings(owner).items()}
    return {name: text for name, text in found.items() if name == "__call__" or name[0] != "_"}


def _docstrings(owner: Any) -> dict[str, str]:
    """The docstring of each function and variable that a module or a class defines."""
    tree = ast.parse(inspect.getsource(owner))
    body = ast.iter_child_nodes(tree.body[0] if inspect.isclass(owner) else tree)
    found = {}
    for statement, following in pairwise([*body, None]):
        match statement, following:
            case (ast.FunctionDef() | ast.AsyncFunctionDef()) as function, _:
                found[function.name] = ast.get_docstring(function) or ""
            case (
                ast.Assign([ast.Name(name)]) | ast.AnnAssign(ast.Name(name)),
                ast.Expr(ast.Constant(str(text))),
            ):
                found[name] = text
    return {name: text for name, text in found.items() if text}


def _member(kind: type, name: str, text: str) -> str:
    method = getattr(kind, name, None)
    if inspect.isfunction(method) and method.__name__ == name:
        name = _signature(kind.__name__.lower() if name == "__call__" else name, method, {"self"})
    return f"- `{name}`: {' '.join(text.split())}"


def _signature(name: str, function: Any, hidden: set[str]) -> str:
    """The parameters' names, without their types. An optional one ends in `=…`."""
    parameters = [
        each.replace(annotation=each.empty, default=each.empty if each.default is each.empty else 0)
        for each in inspect.signature(function).parameters.values()
        if each.name not in hidden
    ]
    call = name + str(inspect.Signature(parameters)).replace("=0", "=…")
    return f"await {call}" if inspect.iscoroutinefunction(function) else call
