"""Hands a message to Apprise.

All addresses are tried at once. One that fails or does not answer in time gets a warning, which
names it by its place in the config, and the run's exit status stays as it was.
"""

import json
import os
import subprocess
import sys

from proofmill.config.settings import Notify
from proofmill.notify.message import Message

WAIT_SECONDS = 20
"""How many seconds a run waits for its message to be delivered."""
# On a busy machine, loading Apprise must not use up that time.
_START_SECONDS = 100

_FAULTS = {
    "invalid": "is not a URL that Apprise reads. Compare it with Apprise's page for that service.",
    "failed": "did not take the message. Check the address, and that its server is up.",
    None: "gave no answer in time. Check the address, and that its server is up.",
}


def deliver(settings: Notify, message: Message) -> list[str]:
    """Send the message, and return a sentence for each address that may not have it."""
    return _call_apprise(settings, message._asdict())


def address_faults(settings: Notify) -> list[str]:
    """Return a sentence for each address that is unset or does not parse. Nothing is sent."""
    return _call_apprise(settings, None)


def addresses(settings: Notify) -> dict[str, str]:
    """Return each address, by words that name it without showing it."""
    written = {f"Address {number} of `urls`": url for number, url in enumerate(settings.urls, 1)}
    return written | {f"The address in {name}": os.getenv(name, "") for name in settings.urls_env}


def _call_apprise(settings: Notify, message: dict[str, object] | None) -> list[str]:
    """A process of its own can be ended if it hangs, and its libraries' logs reach no handler."""
    urls = {name: url.strip() for name, url in addresses(settings).items() if url.strip()}
    unset = [f"{name} is empty or not set." for name in addresses(settings) if name not in urls]
    if not urls:
        return unset
    try:
        output = subprocess.run(
            [sys.executable, "-P", "-m", "proofmill.notify.sender"],
            input=json.dumps({"urls": urls, "message": message, "wait": WAIT_SECONDS}).encode(),
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            timeout=_START_SECONDS + WAIT_SECONDS,
        ).stdout
    except subprocess.TimeoutExpired as late:
        output = late.stdout or b""
    outcomes = dict(map(json.loads, output.splitlines()))
    failed = (name for name in urls if outcomes.get(name) != "ok")
    return [*unset, *(f"{name} {_FAULTS[outcomes.get(name)]}" for name in failed)]
