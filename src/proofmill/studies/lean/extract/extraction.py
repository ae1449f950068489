"""Has Lean check one file, and reads its declarations from what the extractor saw.

An error outside all theorems, such as one in a definition, gives a warning with Lean's message. A
file whose imports cannot be loaded is reported, and the other files go on. The same holds for a
file that runs out of time, crashes Lean or needs `lake build`, and the next run tries that file
again. Without a fitting toolchain, the experiment stops.
"""

import os
import tempfile
from collections.abc import Callable
from pathlib import Path

from proofmill.errors import BadFile, Problem
from proofmill.reading.sources import SourceFile
from proofmill.reading.text import read_source
from proofmill.studies.lean.extract.lake import Setup, project_of
from proofmill.studies.lean.extract.outline import Outline
from proofmill.studies.lean.extract.programs import UnfinishedError
from proofmill.studies.lean.extract.toolchain import toolchain_for, working_folder
from proofmill.studies.lean.extract.trace import read_trace
from proofmill.studies.lean.proofs import Theorem
from proofmill.studies.lean.settings import TIMEOUT
from proofmill.toolchain.processes import run


class ExtractionError(BadFile):
    """Lean gave nothing for this file. With `retry`, the cause may lie outside the file."""

    def __init__(self, file: str, message: str, retry: bool = False) -> None:
        super().__init__(file, "", message)
        self.retry = retry


def extract_file(
    file: SourceFile,
    timeout: float = TIMEOUT,
    report: Callable[[list[Problem]], object] = lambda _: None,
) -> list[Theorem]:
    """The theorems that `extract_with_outline` gives."""
    return extract_with_outline(file, timeout, report)[0]


def extract_with_outline(
    file: SourceFile,
    timeout: float = TIMEOUT,
    report: Callable[[list[Problem]], object] = lambda _: None,
) -> tuple[list[Theorem], Outline]:
    """Every theorem of the file, broken ones too, and the rest. Await `toolchain.prepare` first.

    `report` is given the problems that concern no one theorem.
    """
    source, warnings = read_source(file)
    report(warnings)
    if not source.strip():
        report([Problem(file.name, "", "is empty.", warning=True)])
        return [], Outline()
    try:
        trace = _run_extractor(file, source, timeout)
    except TimeoutError:
        reason = f"Lean did not finish within {timeout:g} s. Raise `timeout`, or split the file."
        raise ExtractionError(file.name, reason, retry=True) from None
    except UnfinishedError as error:
        raise ExtractionError(file.name, str(error), retry=True) from None
    theorems, outline, problems = read_trace(trace, file.name, source)
    report(problems)
    return theorems, outline


def _run_extractor(file: SourceFile, source: str, timeout: float) -> str:
    """The JSON that the extractor writes for the file."""
    path, toolchain = file.path, toolchain_for(file.path)
    if project := project_of(path):
        project.check_fetched()
        setup = project.setup(path, toolchain.program("lake"), toolchain.environment, timeout)
    else:
        setup = Setup(path.stem if path.stem.isascii() and path.stem.isidentifier() else "Main")

    with tempfile.TemporaryDirectory(prefix="proofmill-lean-") as scratch:
        # Lean reads plain UTF-8 only. Other files stay in place, for the sake of `include_str`.
        if path.read_bytes() != source.encode():
            path = Path(scratch, "Source.lean")
            path.write_bytes(source.encode())
        output = Path(scratch, "trace")
        options = [f"-D{name}={_option_value(value)}" for name, value in setup.options.items()]
        own = os.pathsep.join(map(str, setup.own_libraries))
        command = [*toolchain.extractor(), path, setup.module, own, output, *options]
        env = {**toolchain.environment, **setup.variables}
        result = run(command, env, working_folder(file.path), timeout)
        if result.status == 0 and output.exists():
            return output.read_text("utf-8")

    complaint = result.complaint.replace(str(path), file.name)
    if result.status == 1:
        mend = "" if project else " A file that imports more than Lean itself needs a Lake project."
        reason = f"Lean cannot load it.{mend} Lean says:\n{complaint}"
        raise ExtractionError(file.name, reason, retry=project is not None)
    raise UnfinishedError(
        f"Lean stopped early with status {result.status}, perhaps for lack of memory. "
        f"Check the file with `lean`. It says:\n{complaint}"
    )


def _option_value(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)
