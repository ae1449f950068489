"""The Prefect server that a run reports to: the user's own, or a private one on loopback.

Prefect's own temporary server is not used, because it outlives a killed run and loses the history
of tasks at exit. The private server keeps its database in the per-user folder, and works there so
that it imports nothing from a workspace.
"""

import os
import socket
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from dataclasses import dataclass

from filelock import FileLock

from proofmill.errors import UserError
from proofmill.progress import Reporter
from proofmill.toolchain.home import home
from proofmill.toolchain.prefect_database import PrefectDatabase
from proofmill.toolchain.processes import Service, ServiceStopped, free_port

NO_TELEMETRY = {
    "DO_NOT_TRACK": "1",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    "PREFECT_TELEMETRY_ENABLE_RESOURCE_METRICS": "false",
}

_FOR_ONE_RUN = {
    "PREFECT_SERVER_SERVICES_TRIGGERS_ENABLED": "false",
    "PREFECT_SERVER_SERVICES_EVENT_PERSISTER_ENABLED": "false",
}
_ALWAYS = {
    "PREFECT_SERVER_REGISTER_BLOCKS_ON_START": "false",
    # Otherwise every installed integration is imported, only to see that nothing has changed.
    "PREFECT_SERVER_MEMOIZE_BLOCK_AUTO_REGISTRATION": "false",
    "PY_KEY_VALUE_DISABLE_BEARTYPE": "true",  # Type checks that a library compiles on import.
    # By default each change of a task's state is a transaction, which takes five times the CPU.
    "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_BATCH_SIZE": "100",
    # Whole seconds only: Prefect rounds a fraction down to 0, and then spins.
    "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_FLUSH_INTERVAL": "1",
}
_INHERITED = ("PATH", "HOME", "LANG", "TMPDIR", "TEMP", "SYSTEMROOT", "USERPROFILE", "PYTHONPATH")
# `prefect server start` takes a second more of CPU on every run, and starts services that one run
# does not need. Start-up makes a million lasting objects, so garbage collection waits for it.
_SERVER_SCRIPT = """
import gc
gc.disable()
import uvicorn
from prefect.server.api.server import create_app
gc.freeze()
gc.set_threshold(100_000)
gc.enable()
app = create_app(ephemeral={for_one_run})
uvicorn.run(app, host="127.0.0.1", port={port}, log_level="warning")
"""
_START_SECONDS = 300
_USUAL_PORT = 4200


@dataclass(frozen=True)
class PrefectServer:
    """A running Prefect server. It is private if Proofmill started it, and will stop it."""

    api_url: str
    private: bool


def configure_prefect() -> None:
    """Set up Prefect for a process that is Proofmill's own. Call it before importing Prefect."""
    os.environ.update(NO_TELEMETRY)
    # Logs still reach the server; the terminal belongs to the run's own progress.
    os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")
    if not os.environ.get("PREFECT_API_URL"):
        home().mkdir(parents=True, exist_ok=True)  # Prefect makes its own folder, but no parents.
        os.environ.setdefault("PREFECT_HOME", str(home() / "prefect"))
        # A private server is the same installation, and would build more routes only to say so.
        os.environ.setdefault("PREFECT_CLIENT_SERVER_VERSION_CHECK_ENABLED", "false")
        bypassed = os.environ.get("no_proxy") or os.environ.get("NO_PROXY")
        os.environ["no_proxy"] = ",".join(filter(None, (bypassed, "127.0.0.1")))


def prefect_server(
    reporter: Reporter, meanwhile: Callable[[], object] | None = None
) -> AbstractContextManager[PrefectServer]:
    """Give the user's server, or else start a private one that only records runs.

    That takes seconds, during which `meanwhile` is called.
    """
    if url := os.environ.get("PREFECT_API_URL"):
        return nullcontext(PrefectServer(url, private=False))
    return _private_server(free_port(), reporter, for_one_run=True, meanwhile=meanwhile)


def scheduling_server(
    port: int | None, reporter: Reporter
) -> AbstractContextManager[PrefectServer]:
    """Give the user's server, or else start a private one with a scheduler and the UI."""
    if url := os.environ.get("PREFECT_API_URL"):
        if port:
            raise UserError("--port: PREFECT_API_URL already names a server. Use one of the two.")
        return nullcontext(PrefectServer(url, private=False))
    if port and not _is_free(port):
        raise UserError(f"--port: {port} is in use or not allowed. Choose another.")
    port = port or (_USUAL_PORT if _is_free(_USUAL_PORT) else free_port())
    return _private_server(port, reporter, for_one_run=False)


def _ui_settings(port: int) -> dict[str, str]:
    return {
        "PREFECT_SERVER_UI_API_URL": "/api",
        # By default the UI is unpacked among the installed packages, which may be read-only.
        "PREFECT_SERVER_UI_STATIC_DIRECTORY": str(home() / "prefect" / "ui"),
        "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
        # By default any page open in the user's browser may call the API.
        "PREFECT_SERVER_CORS_ALLOWED_ORIGINS": f"http://127.0.0.1:{port}",
    }


def _is_free(port: int) -> bool:
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OSError:
        return False
    return True


@contextmanager
def _private_server(
    port: int,
    reporter: Reporter,
    *,
    for_one_run: bool,
    meanwhile: Callable[[], object] | None = None,
) -> Iterator[PrefectServer]:
    """Prefect's own temporary server is not used: it outlives a killed run, and ends noisily."""
    reporter.note("Starting a private Prefect server (set PREFECT_API_URL to use your own).")
    folder = home() / "prefect"
    folder.mkdir(parents=True, exist_ok=True)
    api_url = f"http://127.0.0.1:{port}/api"
    script = _SERVER_SCRIPT.format(for_one_run=for_one_run, port=port)
    command = [sys.executable, "-P", "-c", script]
    log = folder / "logs" / f"server-{port}.log"
    env = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    env |= NO_TELEMETRY | _ALWAYS | {"PREFECT_HOME": str(folder)}
    env |= _FOR_ONE_RUN if for_one_run else _ui_settings(port)

    def start(database: PrefectDatabase) -> None:
        chosen = {
            "PREFECT_SERVER_DATABASE_CONNECTION_URL": f"sqlite+aiosqlite:///{database.path.name}",
            "PREFECT_SERVER_DATABASE_MIGRATE_ON_START": str(database.migrated_to is None),
        }
        # It works in its own folder, since Prefect reads settings from the working folder.
        service = stack.enter_context(Service(command, env | chosen, log, folder))
        if meanwhile:
            meanwhile()
        service.wait_until_ready(f"{api_url}/health", _START_SECONDS)
        database.record_as_migrated()

    with ExitStack() as stack:
        # Workspaces share the database, and two servers must not migrate it at once.
        with FileLock(folder / "start.lock"):
            _start_on_a_usable_database(start, PrefectDatabase.last_used(folder), reporter)
        yield PrefectServer(api_url, private=True)
    log.unlink(missing_ok=True)


def _start_on_a_usable_database(
    start: Callable[[PrefectDatabase], None], database: PrefectDatabase, reporter: Reporter
) -> None:
    is_new, fault = not database.path.exists(), database.fault()
    if fault is None:
        try:
            start(database)
            return
        except ServiceStopped:
            if is_new:
                raise
            fault = "cannot be used by this version of Prefect"
    start(database.successor())
    # Said only now, since a server that fails on a new database too has another fault.
    reporter.note(f"{database.path} {fault}. Going on with a new one; no result is lost.")
