"""Commands of another package, found as an installed one's are: through a dist-info on the path."""

import re

import pytest

from tests.support.project import Project, proofmill

GREETINGS = '''
"""Count things."""

from pathlib import Path

import typer

Path(__file__).with_name("imported").touch()
count = typer.Typer(help=__doc__)


@count.command()
def files():
    print(len(list(Path().iterdir())))


def greet(name: str):
    """Say hello."""
    print(f"Hello {name}, from {Path.cwd().name}")
'''
SOUND = {"greet": "greetings:greet", "count": "greetings:count"}
BROKEN = {
    "unfinished": ("unfinished:command", "SyntaxError"),
    "absent": ("absent.commands:command", "No module named 'absent'"),
    "exits": ("exits.commands:command", "SystemExit"),
    "misnamed": ("greetings:great", "has no attribute 'great'"),
}


@pytest.fixture
def site(tmp_path, monkeypatch):
    site = Project(tmp_path / "site")
    points = SOUND | {name: value for name, (value, _) in BROKEN.items()}
    points |= {"sql": "greetings:greet", "prove": "greetings:greet"}
    lines = "".join(f"{name} = {value}\n" for name, value in points.items())
    site.write("extras-1.dist-info/entry_points.txt", f"[proofmill.commands]\n{lines}")
    site.write("extras-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: extras\nVersion: 1\n")
    site.write("greetings.py", GREETINGS)
    site.write("unfinished.py", "def (")
    site.write("exits/__init__.py", "raise SystemExit(3)")
    monkeypatch.setenv("PYTHONPATH", str(site.root), prepend=":")
    return site.root


@pytest.fixture
def workspace(site, tmp_path):
    return Project(tmp_path / "workspace")


def test_help_lists_added_commands_without_importing_them(site, workspace):
    finished = workspace.spawn("--help")
    listed = dict(re.findall(r"^  (\w+) +(.+)", finished.out.partition("Commands:")[2], re.M))
    assert (listed["greet"], listed["count"]) == ("Say hello.", "Count things.")
    assert {"run", "label", *BROKEN} <= listed.keys()
    assert not (site / "imported").exists()


def test_an_added_command_or_group_runs_and_takes_the_folder_option(workspace):
    workspace.write("inner/one.txt", "")
    assert workspace.spawn("greet", "you", "-C", "inner").out == "Hello you, from inner\n"
    assert workspace.spawn("count", "files", "-C", "inner").out == "1\n"


@pytest.mark.parametrize("name", BROKEN)
def test_a_broken_command_gets_one_message_that_names_its_package(workspace, name):
    finished = workspace.spawn(name)
    [message] = finished.err.splitlines()
    assert finished.status == 2
    assert BROKEN[name][1] in message
    assert message.endswith("Mend or reinstall the package extras.")


def test_no_package_breaks_or_replaces_a_command_of_proofmill(workspace):
    assert workspace.spawn("sql", "select 1 as a", "--format", "csv").out == "a\n1\n"
    assert '"premises"' in workspace.spawn("prove", "--json-schema").out


def test_a_misspelt_command_gets_a_suggestion():
    assert "Did you mean 'prove'" in proofmill("porve").err
