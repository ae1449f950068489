"""Fetches the public inputs that studies offer, one checked file at a time."""

from collections.abc import Callable
from pathlib import Path

import httpx2

from proofmill.errors import UserError, suggest
from proofmill.extend.downloads import Download, Release
from proofmill.extend.registry import installed_studies
from proofmill.files import replacing
from proofmill.llm.http.transport import is_loopback
from proofmill.reading.sources import SourceFile

SIZE_LIMIT = 20_000_000

_TIMEOUT = httpx2.Timeout(30, connect=10)
_HEADERS = {"user-agent": "proofmill", "accept-encoding": "identity"}


def find_dataset(name: str, year: str | None) -> tuple[str, Release]:
    """The name of the study that offers the dataset `name`, and the dataset's files."""
    studies = installed_studies()
    for study_name, study in studies.items():
        if name in study.downloads:
            return study_name, study.downloads[name](year)
    known = [each for study in studies.values() for each in study.downloads]
    raise UserError(f"'{name}' cannot be fetched. {suggest(name, known)}")


def fetch_file(
    download: Download, folder: Path, mirror: str | None, show: Callable[[int, int | None], None]
) -> bool:
    """Download and check a file, or only check it if it is there. Return whether it is new.

    `show` is called with the bytes received so far, and the total if the server has announced it.
    """
    target = folder / download.name
    if target.exists():
        try:
            download.check(SourceFile(target.absolute(), str(target)))
        except UserError as error:
            raise UserError(f"{error} It was left as it is; move it away to fetch anew.") from None
        return False
    url = f"{mirror.rstrip('/')}/{download.url.partition('://')[2]}" if mirror else download.url
    retry = f"Try again, or save it from a browser as {target}."
    refused = (
        "The server refuses this client. Open the address in a browser, "
        f"save the file as {target}, and run this command again to check it."
    )
    moved = download.found_on and (
        "It may have been moved, or replaced under a new address. "
        f"Find it on {download.found_on}, and save it as {target}."
    )
    with replacing(target) as temporary:
        try:
            status = _receive(url, temporary, show)
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            reason = str(error) or type(error).__name__
            raise UserError(f"{url}: cannot be fetched ({reason}). {retry}") from None
        if status != httpx2.codes.OK:
            advice = {403: refused, 404: moved, 410: moved}.get(status) or retry
            raise UserError(f"{url}: cannot be fetched (HTTP {status}). {advice}")
        try:
            download.check(SourceFile(temporary.absolute(), url))
        except UserError as error:
            advice = moved or "See what a browser gets there."
            raise UserError(f"{error} It was not kept. {advice}") from None
    return True


def _receive(url: str, path: Path, show: Callable[[int, int | None], None]) -> int:
    """Return the HTTP status. Only with 200 is the body saved."""
    with (
        httpx2.Client(timeout=_TIMEOUT, headers=_HEADERS, trust_env=not is_loopback(url)) as client,
        client.stream("GET", url, follow_redirects=True) as response,
        path.open("wb") as file,
    ):
        if response.status_code != httpx2.codes.OK:
            return response.status_code
        announced = int(response.headers.get("content-length", 0))
        for chunk in response.iter_bytes():
            file.write(chunk)
            if max(announced, file.tell()) > SIZE_LIMIT:
                raise UserError(f"{url}: is over the limit of {SIZE_LIMIT / 1e6:g} MB a file.")
            show(file.tell(), announced or None)
        return response.status_code
