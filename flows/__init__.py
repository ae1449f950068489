"""Prefect flows and tasks. Prefect reads its settings on import, so they are set here first."""

import os

from proofmill.toolchain.home import home
from proofmill.toolchain.prefect_server import NO_TELEMETRY

os.environ.update(NO_TELEMETRY)
# Logs still reach the server; the terminal belongs to the run's own progress.
os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")
if not os.environ.get("PREFECT_API_URL"):
    home().mkdir(parents=True, exist_ok=True)  # Prefect makes its own folder, but no parents.
    os.environ.setdefault("PREFECT_HOME", str(home() / "prefect"))
    _bypassed = os.environ.get("no_proxy") or os.environ.get("NO_PROXY")
    os.environ["no_proxy"] = ",".join(filter(None, (_bypassed, "127.0.0.1")))
