"""Checks that there is a Lean for each file. No program is run, since elan would download."""

import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from proofmill.extend.finding import Finding
from proofmill.reading.sources import SourceFile
from proofmill.studies.lean.extract.programs import UnfinishedError
from proofmill.studies.lean.extract.toolchain import toolchain_for, version_at
from proofmill.toolchain import conda


def check_lean(files: Sequence[SourceFile]) -> Iterator[Finding]:
    """What `doctor` says about the Lean that these files need, with each finding given once."""
    paths = (file.path for file in files if file.path.suffix.lower() == ".lean")
    yield from dict.fromkeys(map(_check, paths))


def _check(path: Path) -> Finding:
    own = shutil.which("lean")
    if own and not version_at(Path(own).resolve().parent.parent):
        text = f"{own} is a launcher, such as elan's, and was not tried. Try `lean --version`."
        return Finding("warning", "Lean", text)
    try:
        toolchain = toolchain_for(path)
    except UnfinishedError as error:
        return Finding(
            "problem" if own or conda.installed("lean") else "warning", "Lean", str(error)
        )
    return Finding("ok", "Lean", f"Lean {toolchain.version} is in {toolchain.prefix}.")
