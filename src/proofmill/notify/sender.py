"""The process that calls Apprise. It reads its order as JSON, and prints each address's outcome."""

import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from typing import Any

from apprise import Apprise, AppriseAsset, NotifyFormat, NotifyType


def _parse(url: str) -> tuple[Apprise, bool]:
    """Return the services that `url` names, and whether all of it could be read."""
    services = Apprise(asset=AppriseAsset(app_id="Proofmill", app_desc="Proofmill"))
    try:
        return services, services.add(url)
    except Exception:  # Each service has a parser of its own.
        return services, False


def _send(services: Apprise, is_valid: bool, message: dict[str, Any] | None) -> str:
    taken = not message or services.notify(
        message["body"],
        message["title"],
        NotifyType.FAILURE if message["is_trouble"] else NotifyType.SUCCESS,
        # Apprise then escapes the text for services that read HTML or Markdown.
        body_format=NotifyFormat.TEXT,
    )
    return "invalid" if not is_valid else "ok" if taken else "failed"


def _main() -> None:
    order = json.load(sys.stdin)
    parsed = {name: _parse(url) for name, url in order["urls"].items()}
    threads = ThreadPoolExecutor(len(parsed))
    names = {threads.submit(_send, *each, order["message"]): name for name, each in parsed.items()}
    with suppress(TimeoutError):
        for done in as_completed(names, order["wait"]):
            outcome = "failed" if done.exception() else done.result()
            print(json.dumps([names[done], outcome]), flush=True)
    os._exit(0)  # An ordinary exit would wait for a thread that hangs.


if __name__ == "__main__":
    _main()
