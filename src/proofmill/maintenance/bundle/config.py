"""Writes the config of a bundle.

It has no comments, no `[notify]` and no `[cluster]`. Models lose `headers` and `query`, and every
`same_as` that no bundled reply needs. They also lose `refresh`, so that the replies of the last run
hold on any later day. With `fresh`, an offline run draws the items of the last run.
"""

from collections.abc import Collection
from typing import Any

import tomlkit

from proofmill.config.document import ConfigDocument
from proofmill.config.loading import Config
from proofmill.config.sweeps import section_of
from proofmill.maintenance.bundle.contents import Contents
from proofmill.workspace import Workspace

_PRIVATE_SECTIONS = ("notify", "cluster")
_DROPPED_FROM_MODELS = ("headers", "query", "refresh")
_PATH_KEYS = (
    *("source", "train_source", "examples", "statutes", "references", "key_points"),
    *("replies", "prompt"),
)


def bundled_config(
    workspace: Workspace, config: Config, contents: Contents, addresses: Collection[object]
) -> str:
    """`addresses` are those that the bundled replies came from."""
    data = ConfigDocument(workspace.config_file).data
    for name in _PRIVATE_SECTIONS:
        data.pop(name, None)
    for section in ("models", "methods", *set(config.study_of.values())):
        for table in data.get(section, {}).values():
            for key in table.keys() & _PATH_KEYS:
                table[key] = _moved(table[key], contents)
    models = {section_of(name, model): model for name, model in config.models.items()}
    for name, table in data.get("models", {}).items():
        for key in (*_DROPPED_FROM_MODELS, "same_as"):
            table.pop(key, None)
        if same_as := [each for each in models[name].same_as if each in addresses]:
            table["same_as"] = same_as
        if "local" in table:
            table["local"] = _moved(table["local"], contents)
    return tomlkit.dumps(data)


def _moved(value: Any, contents: Contents) -> Any:
    if isinstance(value, list):
        return [_moved(each, contents) for each in value]
    if not isinstance(value, str):
        return value  # A plugin may mean something else by the key.
    place = contents.place_of(value)
    return place if place and place != value.removeprefix("./") else value
