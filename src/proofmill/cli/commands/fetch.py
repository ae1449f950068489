"""`proofmill fetch`: public inputs from their publishers."""

import json
import re
import sys
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from rich.progress import BarColumn, DownloadColumn, Progress

from proofmill.errors import UserError
from proofmill.extend.downloads import Download
from proofmill.maintenance.downloads import fetch_file, find_dataset
from proofmill.terminal.options import printable, say


def fetch(
    name: Annotated[str, typer.Argument(help="The dataset, such as aac, exam or statutes.")],
    year: Annotated[
        str | None,
        typer.Argument(help="The exam's year, such as 2024, or the statutes' date, as 2024-01-01."),
    ] = None,
    output: Annotated[
        Path, typer.Option(metavar="DIR", help="The dataset gets a folder in this one.")
    ] = Path("data"),
    mirror: Annotated[
        str | None, typer.Option(metavar="URL", help="Get https://HOST/PATH from URL/HOST/PATH.")
    ] = None,
) -> None:
    """Download a public dataset from its publisher.

    `aac` and `folio` come from github.com/debatelab/aacorpus and github.com/Yale-LILY/FOLIO at
    fixed commits, and are checked by SHA-256. The checksums were taken from copies of the files at
    those commits. `exam` gets three booklets and three answer keys from www.moj.go.jp, at addresses
    that third parties report. `statutes` gets three laws from version 2 of the API at
    laws.e-gov.go.jp, as in force on a day from 2017-04-01 on (left out: today). These are checked
    by reading each as the paper or the law that was meant.

    A download is kept only if it passes its check and is at most 20 MB. A file that is already
    there is checked, and never overwritten. If a file fails, the others are still fetched, and the
    exit status is 1. A mirror has the layout that `wget -x` saves.
    """
    if mirror is not None and not re.fullmatch(
        r"https?://([\w.-]+|\[[\w:]+\])(:\d+)?(/\S*)?", mirror
    ):
        raise UserError("--mirror: write a whole address, such as http://127.0.0.1:8000.")

    study, dataset = find_dataset(name, year)
    arrived = [_fetch(download, output, mirror) for download in dataset.files]
    if not all(arrived):
        raise typer.Exit(1)
    print(f"{dataset.credit}\nTo use it, put this in a [{study}.NAME] section of the config:\n")
    for key, path in dataset.keys.items():
        print(printable(f"{key} = {json.dumps((output / path).as_posix(), ensure_ascii=False)}"))


def _fetch(download: Download, output: Path, mirror: str | None) -> bool:
    """Fetch one file under a progress bar, and return whether it is now there."""
    target = output / download.name
    columns = (target.name, BarColumn(), DownloadColumn())
    quiet = not sys.stderr.isatty()
    try:
        with Progress(*columns, console=Console(stderr=True, quiet=quiet), transient=True) as bar:
            task = bar.add_task(target.name, total=None)
            is_new = fetch_file(
                download,
                output,
                mirror,
                lambda done, of: bar.update(task, completed=done, total=of),
            )
    except UserError as error:
        say(f"error: {error}")
        return False
    how = f"fetched ({target.stat().st_size / 1e3:,.0f} kB)" if is_new else "already there"
    say(f"{target}: {how}, and checked.")
    return True
