"""A workspace in a temporary folder, driven through the real command line."""

import contextlib
import datetime
import io
import json
import os
import signal
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

from proofmill.cli.app import main

COMMAND = Path(sys.executable).with_name("proofmill")


@dataclass
class Finished:
    status: int
    out: str
    err: str


def proofmill(*arguments):
    """Run the command in this process, which spares each call the import of Prefect."""
    out, err = io.StringIO(), io.StringIO()
    before = signal.getsignal(signal.SIGTERM)
    with (
        contextlib.chdir(Path.cwd()),
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(err),
        mock.patch.object(sys, "argv", ["proofmill", *map(str, arguments)]),
    ):
        try:
            main()
        except SystemExit as ending:
            return Finished(ending.code, out.getvalue(), err.getvalue())
        finally:
            signal.signal(signal.SIGTERM, before)
    raise AssertionError("the command returned without a status")


def toml(value):
    if isinstance(value, dict):
        pairs = (f"{json.dumps(key)} = {toml(item)}" for key, item in value.items())
        return "{ " + ", ".join(pairs) + " }"
    if isinstance(value, list):
        return "[" + ", ".join(map(toml, value)) + "]"
    if isinstance(value, datetime.date):
        return value.isoformat()
    return json.dumps(str(value) if isinstance(value, Path) else value, ensure_ascii=False)


class Project:
    """`config` maps section names, such as "models.big", to their keys. Each command saves it."""

    def __init__(self, root, config=None):
        self.root = root
        self.config = config or {}
        root.mkdir(parents=True, exist_ok=True)

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def save(self):
        lines = []
        for section, keys in self.config.items():
            lines += [f"[{section}]", *(f"{key} = {toml(value)}" for key, value in keys.items())]
        self.write("proofmill.toml", "\n".join(lines) + "\n")

    def call(self, *arguments):
        self.save()
        return proofmill("-C", self.root, *arguments)

    def run(self, *arguments, status=0):
        finished = self.call("run", *arguments)
        assert finished.status == status, finished.err
        return finished

    def start(self, *arguments, env=None):
        """The command as a process of its own. A None in `env` unsets that variable."""
        self.save()
        variables = {**os.environ, **(env or {})}
        return subprocess.Popen(
            [COMMAND, "-C", self.root, *arguments],
            env={name: str(value) for name, value in variables.items() if value is not None},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def spawn(self, *arguments, env=None):
        with self.start(*arguments, env=env) as process:
            out, err = process.communicate(timeout=900)
        return Finished(process.returncode, out, err)

    def sql(self, query):
        finished = self.call("sql", query, "--format", "json")
        assert finished.status == 0, finished.err
        return json.loads(finished.out)

    def rows(self, query):
        return [tuple(row.values()) for row in self.sql(query)]

    def value(self, query):
        [(value,)] = self.rows(query)
        return value

    def ran(self):
        """The stages that the last run did not reuse, with their reasons."""
        return dict(
            self.rows("""
                select concat_ws(' ', stage, model, method, shard), reason from stage_runs
                where not reused and run_id = (select max(run_id) from runs)
            """)
        )


def endpoint(server, name="scripted", **keys):
    return {"base_url": server.url, "model": name, **keys}
