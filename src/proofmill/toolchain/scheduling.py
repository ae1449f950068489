"""What a schedule needs beside Prefect: a time zone, a name, and to be the only one."""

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
