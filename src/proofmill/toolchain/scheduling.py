"""What a schedule needs beside Prefect: a time zone, a name, and to be the only one.

A workspace has one schedule at a time. With `PREFECT_API_URL` set, `schedule` puts its deployment
on that server. Otherwise it starts a private server on 127.0.0.1, which sends no telemetry. Its
port is `--port`, or else 4200, or else any free one.

- Each firing reads the config again. If the config is broken, that run fails and the schedule goes
  on.
- A flow run is Completed when `proofmill run` would exit with 0, and Failed otherwise.
- Runs never overlap. A firing during a scheduled run is Cancelled, not queued. A firing during a
  run that was started by hand is Failed, and names that run.
- Ctrl-C or SIGTERM stops the run in progress, pauses the schedule and stops the private server.
  Firings that are missed after that are not made up. After a crash or a reboot, one run makes up
  for all that were missed.
- The deployment has no parameters. A server can therefore decide when a run starts, but not what it
  runs or may spend.
"""

import hashlib
import os
import re
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from zoneinfo import available_timezones

from filelock import FileLock, Timeout
from tzlocal import get_localzone_name

from proofmill.errors import UserError, suggest
from proofmill.toolchain.home import home


def time_zone(given: str | None) -> str:
    """Return the given time zone if it exists, or by default this machine's."""
    known = available_timezones()
    if given is None:
        with suppress(LookupError, ValueError):
            if (local := get_localzone_name()) in known:
                return local
        raise UserError("This machine's time zone has no name. Give one: --timezone Asia/Tokyo.")
    if given not in known:
        raise UserError(f"--timezone: there is no time zone '{given}'. {suggest(given, known)}")
    return given


def deployment_name(root: Path) -> str:
    """Name a deployment after its folder, with a hash that tells folders of one name apart."""
    place = hashlib.sha256(os.fsencode(f"{socket.gethostname()}:{root}")).hexdigest()
    return "-".join([*re.findall(r"\w+", root.name[:40]), place[:8]])


@contextmanager
def sole_schedule(name: str) -> Iterator[None]:
    """Refuse a second schedule of a workspace, which would replace the first one's deployment."""
    try:
        held = FileLock(home() / "prefect" / "schedules" / f"{name}.lock").acquire(timeout=0)
    except Timeout:
        raise UserError("This workspace already has a schedule running. Stop it first.") from None
    with held:
        yield
