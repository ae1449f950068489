"""Declares the generate stage of a method that another package adds to a study."""

import inspect
from typing import Any

from proofmill.engine.fingerprints.code import CodeIndex, has_source
from proofmill.extend import plugins
from proofmill.extend.stage import Output, Stage
from proofmill.extend.study import Blueprint
from proofmill.warehouse.schema import Table


def added_method_stage(
    blueprint: Blueprint[Any], model: str, method: str, items: Output, replies: Table
) -> Stage:
    """`items` has a `text`, and its key ends in the item's id. `replies` has that id too."""
    point = plugins.method_points(blueprint.study)[method]
    if not _is_a_method(plugins.load(point)):
        plugins.reject(point, "a method is written `async def name(text, ask)`")
    if not has_source(point.module):
        plugins.reject(point, "its module has no source file, so a change could not be noticed")
    code = CodeIndex().digests(point.module)
    return Stage(
        blueprint.id("generate", model, method),
        "proofmill.extend.added_replies:generate",
        outputs=[replies],
        inputs=[items],
        settings={
            "function": f"{point.module}:{point.attr}",
            "repeats": blueprint.settings.repeats,
        },
        models=[model],
        tools={name: code[name] for name in code if not name.startswith("proofmill.")},
    )


def _is_a_method(function: object) -> bool:
    if not inspect.iscoroutinefunction(function):
        return False
    try:
        inspect.signature(function).bind("text", "ask")
    except TypeError:
        return False
    return True
