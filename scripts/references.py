"""Writes docs/reference/ from the code: `make docs`."""

import ast
import inspect
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, get_args

from pydantic import BaseModel
from pydantic.fields import FieldInfo
from typer.main import get_group

from proofmill.cli.app import app
from proofmill.config.display_names import DisplayNames
from proofmill.config.finetune import Finetune
from proofmill.config.methods import CustomMethod
from proofmill.config.settings import Experiment, Model, Nightly
from proofmill.engine.sql_files import SqlFiles
from proofmill.extend import EvaluationSettings
from proofmill.extend.registry import installed_studies
from proofmill.extend.tables import CORE_TABLES
from proofmill.extend.training_set import TRAINING_LOSS, TRAINING_OUTPUTS
from proofmill.plugins import is_built_in, registered
from proofmill.warehouse.schema import Table
from proofmill.warehouse.sql.marts import Mart
from proofmill.warehouse.store import Store
from proofmill.warehouse.views import RUN_TABLES
from scripts.extend_names import extend_names
from scripts.rules import rule_pages

FOLDER = Path(__file__).parents[1] / "docs" / "reference"
_NOTICE = "<!-- Written from the code by `make docs`. Do not edit. -->"
_TYPE_NAME = re.compile(r" <\w+>$")
_OWN = [name for name, point in registered("studies").items() if is_built_in(point)]
_STUDIES = {name: installed_studies()[name] for name in _OWN}


def pages() -> dict[str, str]:
    """Return the text of each reference page, by file name."""
    blocks = {"commands.md": commands(), "config.md": config(), "tables.md": tables()}
    blocks |= {"extend-names.md": extend_names(), **rule_pages()}
    return {name: "\n\n".join([_NOTICE, *each]) + "\n" for name, each in blocks.items()}


def commands() -> Iterator[str]:
    """Yield the blocks of the page on commands."""
    yield "# Commands"
    yield (
        "`-C DIR` acts as if started in that folder, and `--help` explains any command. The exit\n"
        "status is 0 when done, 1 after failed requests, a spent budget or a regression, and 2\n"
        "for bad usage, config or input."
    )
    for name, command in get_group(app).commands.items():
        yield from _command(f"proofmill {name}", command.load())


def _command(path: str, command: Any) -> Iterator[str]:
    if subcommands := getattr(command, "commands", None):
        for name, each in subcommands.items():
            if not each.hidden:
                yield from _command(f"{path} {name}", each)
        return
    context = command.context_class(command)
    yield f"## `{path}`"
    yield inspect.cleandoc(command.help)
    records = (each.get_help_record(context) for each in command.params if "-C" not in each.opts)
    if rows := [(f"`{_TYPE_NAME.sub('', name)}`", text) for name, text in filter(None, records)]:
        yield _markdown_table(["Argument or option", "Meaning"], rows)


def config() -> Iterator[str]:
    """Yield the blocks of the page on config keys."""
    yield "# Config keys"
    yield "The keys of `proofmill.toml`. [Configuration](../configuration.md) explains the file."
    sections: dict[str, type[BaseModel]] = {
        "Above the first section": Nightly,
        "`[models.NAME]`": Model,
        "`[methods.NAME]`": CustomMethod,
        "`[STUDY.NAME]`: every experiment": Experiment,
        "`[STUDY.NAME]`: every study but Lean": EvaluationSettings,
        **{f"`[{name}.NAME]`": study.settings for name, study in _STUDIES.items()},
        "`[finetune.NAME]`": Finetune,
    }
    for title, kind in sections.items():
        bases = (each for each in kind.__mro__[1:] if each in sections.values())
        inherited = {row for base in bases for row in _keys(base)}
        rows = [row for row in _keys(kind) if row not in inherited]
        yield f"## {title}"
        yield _markdown_table(["Key", "Default", "Meaning"], rows)
    yield "## `[display_names]`"
    yield inspect.cleandoc(DisplayNames.__doc__ or "")


def _keys(kind: type[BaseModel], prefix: str = "") -> Iterator[tuple[str, str, str]]:
    for name, field in kind.model_fields.items():
        options = (field.annotation, *get_args(field.annotation))
        yield f"`{prefix}{name}`", _default(field), _docstring(kind, name) + _choices(field)
        for nested in options:
            if hasattr(nested, "model_fields"):
                yield from _keys(nested, f"{prefix}{name}.")


def _docstring(kind: type[BaseModel], name: str) -> str:
    """The text under a field. Pydantic can collect these, but would slow every run to do so."""
    owner = next(each for each in kind.__mro__ if name in inspect.get_annotations(each))
    [definition] = ast.parse(inspect.getsource(owner)).body
    for statement, following in pairwise(ast.iter_child_nodes(definition)):
        if isinstance(statement, ast.AnnAssign) and ast.unparse(statement.target) == name:
            assert isinstance(following, ast.Expr), f"{owner.__name__}.{name} has no docstring"
            return inspect.cleandoc(ast.literal_eval(following.value))
    raise LookupError(name)


def _default(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    value = field.get_default(call_default_factory=True)
    empty = value in (None, [], {}) or isinstance(value, BaseModel)
    return "" if empty else f"`{json.dumps(value)}`"


def _choices(field: FieldInfo) -> str:
    kinds = (field.annotation, *get_args(field.annotation))
    words = [f"`{each}`" for kind in kinds for each in get_args(kind) if isinstance(each, str)]
    return f" One of {', '.join(words)}." if words else ""


def tables() -> Iterator[str]:
    """Yield the blocks of the page on tables."""
    yield "# Tables"
    yield (
        "A study's tables exist once the config has an experiment of it. `history.NAME` adds a\n"
        "`run_id`. [Querying](../how-to/query.md) explains how to read them."
    )
    groups = {
        "Every workspace": [*RUN_TABLES.values(), *CORE_TABLES],
        **{f"The {name} study": list(study.tables) for name, study in _STUDIES.items()},
        "Fine-tuning": [*TRAINING_OUTPUTS, TRAINING_LOSS],
    }
    for folder, table in _marts(table for group in groups.values() for table in group):
        groups.get(f"The {folder} study", groups["Every workspace"]).append(table)
    for title, group in groups.items():
        public = sorted((each for each in group if not each.internal), key=lambda each: each.name)
        yield f"## {title}"
        yield ", ".join(f"[{table.name}](#{table.name})" for table in public)
        for table in public:
            yield f"### {table.name}"
            yield table.comment
            rows = [(f"`{each.name}`", each.type.lower(), each.comment) for each in table.columns]
            yield _markdown_table(["Column", "Type", "Meaning"], rows)


def _marts(declared: Iterable[Table]) -> list[tuple[str, Table]]:
    """Return each mart with its folder's name. Building it from empty tables gives its columns."""
    known, found = {table.name: table for table in declared}, []
    with TemporaryDirectory() as folder:
        store = Store(Path(folder))
        for mart in SqlFiles(Path(folder), _STUDIES, list(known)).selects:
            assert isinstance(mart, Mart) and not mart.fault, mart.fault
            inputs = [known[name] for name in mart.reads]
            content = mart.build(store, {table: [] for table in inputs})[mart.name]
            known[mart.name] = mart.describe(store, content, inputs)
            found.append((Path(mart.file).parent.name, known[mart.name]))
    return found


def _markdown_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    def line(cells: Sequence[str]) -> str:
        return "| " + " | ".join(" ".join(c.split()).replace("|", "\\|") for c in cells) + " |"

    return "\n".join([line(header), "|---" * len(header) + "|", *map(line, rows)])


if __name__ == "__main__":
    for name, text in pages().items():
        (FOLDER / name).write_text(text, encoding="utf-8")
