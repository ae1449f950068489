"""Finds the commands, and imports only the one that is called.

A command is a function, or a `typer.Typer` of subcommands. Studies and other packages register
theirs under the entry point group `proofmill.commands`.
"""

import ast
from importlib.metadata import EntryPoint
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import typer
from typer.core import TyperCommand, TyperGroup
from typer.main import get_group

from proofmill.errors import UserError
from proofmill.plugins import loading, registered

_BUILT_IN = (
    *("init", "fetch", "doctor", "plan", "run", "schedule"),
    *("sql", "show", "report", "compare", "export", "bundle"),
    *("finetune", "prompts", "requests", "cache"),
)


class LazyGroup(TyperGroup):
    """The top-level command. Every command under it accepts `-C` as it does itself."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        [folder_option] = [each for each in self.params if "-C" in each.opts]
        built_in = {
            name: EntryPoint(name, f"proofmill.cli.commands.{name}:{name}", "")
            for name in _BUILT_IN
        }
        for name, point in (built_in | registered("commands")).items():
            self.add_command(LazyCommand(built_in.get(name, point), folder_option))


class LazyCommand(TyperCommand):
    """Stands in for a command until it is called."""

    def __init__(self, point: EntryPoint, folder_option: Any) -> None:
        super().__init__(point.name)
        self._point = point
        self._folder_option = folder_option

    def load(self) -> Any:
        """Import the command, and return it as Typer builds it."""
        name, holder = self._point.name, typer.Typer(rich_markup_mode=None)
        with loading(self._point):
            target = self._point.load()
            if isinstance(target, typer.Typer):
                holder.add_typer(target, name=name)
            else:
                holder.command(name)(target)
            command = get_group(holder).commands[name]
        _add_option(command, self._folder_option)
        return command

    def make_context(self, *arguments: Any, **settings: Any) -> Any:
        """Hand over to the real command. Typer runs whichever command the context holds."""
        return self.load().make_context(*arguments, **settings)

    def get_short_help_str(self, limit: int = 45) -> str:
        """Return the command's line in `proofmill --help`, without importing the command."""
        try:
            with loading(self._point):
                self.help = _docstring(self._point)
        except UserError:
            self.help = "Call it to see what it does, or why it cannot be loaded."
        return super().get_short_help_str(limit)


def _docstring(point: EntryPoint) -> str | None:
    """Read the function's docstring from its source. A `typer.Typer` has its module's."""
    spec = find_spec(point.module)
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError(point.module)
    module = ast.parse(Path(spec.origin).read_bytes())
    functions = {each.name: each for each in module.body if isinstance(each, ast.FunctionDef)}
    return ast.get_docstring(functions.get(point.attr) or module)


def _add_option(command: Any, option: Any) -> None:
    """Give the option to a command that lacks its flag, or to each subcommand of a group."""
    if isinstance(command, TyperGroup):
        for each in command.commands.values():
            _add_option(each, option)
    elif not any(each.opts == option.opts for each in command.params):
        command.params.append(option)
