"""Follows a page of the manual as its reader would, block by block."""

import contextlib
import os
import re
import shlex
import subprocess
import tomllib
from pathlib import Path

from markdown_it import MarkdownIt

from tests.support.project import COMMAND, proofmill, toml

_SAMPLES = {"text", "json", "jsonl", "csv", "lean"}
_CONFIG = "proofmill.toml"


class Walkthrough:
    """One reading of a page, in the current folder. The page's set-up is given this object.

    - `server.script` answers for every `base_url`, and each `api_key_env` is set.
    - `replacements` maps a text in the page's blocks, such as an address, to the one to use.
    - `programs` maps a program's name to a stand-in, which is called with the arguments.
    - `before` maps a part of a command to a function that is called just before it, once.
    - `stack` closes what the set-up opens, and `fixture(name)` gives any pytest fixture.
    - `printed` maps each command and query to its standard output, and `said` to its standard
      error. `names` has what the Python blocks defined.
    """

    def __init__(self, server, monkeypatch, stack, fixture):
        self.server, self.monkeypatch, self.stack = server, monkeypatch, stack
        self.fixture = fixture
        self.replacements, self.programs, self.before = {}, {}, {}
        self.printed, self.said, self.names = {}, {}, {}
        self.left = set()

    def leave_to(self, test):
        """Skip the commands that this test runs, as declared by `slow_commands.runs`."""
        self.left |= test.commands()

    def follow(self, page):
        runners = {"toml": self.configure, "sh": self.shell, "sql": self.sql, "python": self.python}
        for block in MarkdownIt().parse(page.read_text("utf-8")):
            if block.type != "fence":
                continue
            language, _, rest = block.info.partition(" ")
            if (text := block.content) in self.left:
                continue
            text = "".join(each for each in text.splitlines(True) if each.strip() not in self.left)
            for old, new in self.replacements.items():
                text = text.replace(old, str(new))
            if title := re.search(r'title="(.+?)"', rest):
                self.write(title[1], text)
            elif language not in _SAMPLES:
                assert language in runners, f"line {block.map[0] + 1}: this block cannot be run"
                runners[language](text)
        assert not self.before, "the set-up waits for a command that the page lacks"

    def write(self, name, text):
        path = Path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.name == _CONFIG:
            text = self._on_scripted_server(tomllib.loads(text))
        path.write_text(text, "utf-8")

    def configure(self, text):
        """Merge TOML text into the config."""
        config = tomllib.loads(Path(_CONFIG).read_text("utf-8")) if Path(_CONFIG).exists() else {}
        merged = _merged(config, tomllib.loads(text))
        Path(_CONFIG).write_text(self._on_scripted_server(merged), "utf-8")

    def add_models(self, *names):
        for name in names:
            self.configure(f'[models.{name}]\nbase_url = "{self.server.url}"\nmodel = "{name}"')

    def _on_scripted_server(self, config):
        for model in config.get("models", {}).values():
            if "base_url" in model:
                model["base_url"] = self.server.url
            if "api_key_env" in model:
                self.monkeypatch.setenv(model["api_key_env"], "scripted-key")
        return "".join(f"{key} = {toml(value)}\n" for key, value in config.items())

    def shell(self, text):
        for line in text.replace("\\\n", " ").splitlines():
            for command in re.sub(r"(^|\s)#\s.*", "", line).split(" && "):
                if command := command.strip():
                    for part in [part for part in self.before if part in command]:
                        self.before.pop(part)()
                    self._command(command)

    def _command(self, command):
        match shlex.split(command):
            case [program, *arguments] if program in self.programs:
                self.programs[program](*arguments)
            case ["cd", folder]:
                os.chdir(folder)
            case ["export", assignment]:
                self.monkeypatch.setenv(*assignment.split("=", 1))
            case ["proofmill", *arguments, ">", file]:
                Path(file).write_text(self._proofmill(command, arguments), "utf-8")
            case ["proofmill", *arguments] if not {"|", "<", "&"}.intersection(arguments):
                self._proofmill(command, arguments)
            case _:
                self._process(command)

    def _proofmill(self, command, arguments):
        finished = proofmill(*arguments)
        return self._record(command, finished.status, finished.out, finished.err)

    def _process(self, command):
        env = os.environ | {"PATH": f"{COMMAND.parent}{os.pathsep}{os.environ['PATH']}"}
        finished = subprocess.run(
            ["sh", "-c", command], env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True
        )
        self._record(command, finished.returncode, finished.stdout, finished.stderr)

    def _record(self, command, status, out, err):
        assert status == 0, f"`{command}` exited with {status}:\n{out}{err}"
        self.printed[command], self.said[command] = out, err
        return out

    def sql(self, query):
        """Run a query, and give its rows as JSON text."""
        return self._proofmill(query, ["sql", "--format", "json", "--", query])

    def python(self, code):
        with contextlib.chdir(Path.cwd()):
            exec(code, self.names)


def _merged(old, new):
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return new
    return old | {key: _merged(old.get(key), value) for key, value in new.items()}
