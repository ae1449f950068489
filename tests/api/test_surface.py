"""What was released stays. Add a line to `released.txt` at a release, and never remove one."""

import dataclasses
import inspect
import re
from itertools import permutations
from pathlib import Path

import typer.main

import proofmill
from proofmill import extend
from proofmill.api.results import Plan, Run
from proofmill.api.workspace import Workspace
from proofmill.cli.app import app
from proofmill.cli.loader import LazyCommand
from proofmill.config.finetune import Finetune
from proofmill.config.settings import Model, Nightly
from proofmill.extend.registry import installed_studies
from proofmill.extend.tables import CORE_TABLES
from proofmill.warehouse.views import RUN_TABLES

DOCS = Path(__file__).parents[2] / "docs"


def fields_of(kind):
    if dataclasses.is_dataclass(kind):
        return [each.name for each in dataclasses.fields(kind)]
    return list(getattr(kind, "model_fields", ()))


def members_of(kind):
    own = [name for name in vars(kind) if not name.startswith(("_", "model_"))]
    return [*dict.fromkeys(fields_of(kind) + own)]


def python_surface():
    named = {name: getattr(extend, name) for name in extend.__all__}
    yield "open", inspect.signature(proofmill.open).parameters
    yield "Ask.__call__", inspect.signature(extend.Ask.__call__).parameters
    yield "extend", named
    for kind in (Workspace, Plan, Run, *filter(inspect.isclass, named.values())):
        yield kind.__name__, members_of(kind)
        for name in members_of(kind):
            if inspect.isfunction(method := getattr(kind, name, None)):
                yield f"{kind.__name__}.{name}", inspect.signature(method).parameters


def command_surface(command, name):
    command = command.load() if isinstance(command, LazyCommand) else command
    yield name, [flag for each in command.params for flag in (*each.opts, *each.secondary_opts)]
    for word, subcommand in getattr(command, "commands", {}).items():
        yield from command_surface(subcommand, f"{name} {word}")


def spellings(study):
    """Every name of a method with modifiers that the config accepts."""
    for method in study.methods:
        modifiers = study.modifiers.get(method, ())
        for count in range(len(modifiers) + 1):
            names = ("+".join((method, *order)) for order in permutations(modifiers, count))
            yield from (name for name in names if not any(study.method_faults([name], {})))


def data_surface():
    tables = [*CORE_TABLES, *RUN_TABLES.values()]
    sections = {"top": Nightly, "models": Model, "finetune": Finetune}
    for name, study in installed_studies().items():
        sections[name] = study.settings
        tables += (table for table in study.tables if not table.internal)
        yield f"methods of {name}", spellings(study)
        yield f"marts of {name}", sorted(path.stem for path in study.marts.glob("*.sql"))
    yield from ((f"[{name}]", fields_of(kind)) for name, kind in sections.items())
    yield from ((table.name, [each.name for each in table.columns]) for table in tables)


def surface():
    commands = command_surface(typer.main.get_command(app), "proofmill")
    parts = [*python_surface(), *commands, *data_surface()]
    return {owner: [name for name in names if name != "self"] for owner, names in parts}


def test_nothing_that_was_released_is_gone():
    today = surface()
    lines = Path(__file__).with_name("released.txt").read_text().splitlines()
    released = (line.partition(":") for line in lines)
    gone = [
        (owner, name)
        for owner, _, names in released
        for name in names.split()
        if name not in today.get(owner, ())
    ]
    assert gone == []


def test_every_public_name_is_in_the_manual():
    def words(page):
        return set(re.findall(r"\w+", " ".join(re.findall(r"`(.+?)`", (DOCS / page).read_text()))))

    members = [name for kind in (Workspace, Plan, Run) for name in members_of(kind)]
    assert {*proofmill.__all__, *members} - words("how-to/python.md") == set()
    assert set(extend.__all__) - words("reference/extend-names.md") == set()
