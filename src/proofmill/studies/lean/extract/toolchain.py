"""Chooses the Lean that checks a file, and compiles the extractor for it."""

import asyncio
import os
import re
import shutil
import tempfile
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from proofmill.errors import UserError
from proofmill.files import digest, file_digest, move_into_place, write_atomically
from proofmill.progress import Reporter
from proofmill.reading.sources import SourceFile
from proofmill.studies.lean.extract.lake import LakeProject, pinned, project_of
from proofmill.studies.lean.extract.programs import Ended, UnfinishedError, run
from proofmill.toolchain.home import home

VERSION = "4.33.0"
EXTRACTOR = Path(__file__).with_name("Extractor.lean")

_SETUP_SECONDS = 1800
_VERSION_IN_HEADER = re.compile(r'LEAN_VERSION_STRING "(.+)"')
_VERSION_IN_PIN = re.compile(r"(?:.*:)?v?(\d+\.\d+\.\d+(?:-rc\d+)?|nightly-[\d-]+)")


@dataclass(frozen=True)
class Toolchain:
    prefix: Path
    version: str

    def program(self, name: str) -> Path:
        return self.prefix / "bin" / name

    @property
    def variables(self) -> dict[str, str]:
        return {
            "PATH": f"{self.prefix / 'bin'}{os.pathsep}{os.environ.get('PATH', os.defpath)}",
            "LEAN_SYSROOT": str(self.prefix),
            "LEAN_PATH": str(self._library),
        }

    def extractor(self) -> list[str | Path]:
        """The command that starts the extractor, compiled if possible."""
        compiled = self._folder() / "extractor"
        return [compiled] if compiled.exists() else [self.program("lean"), "--run", EXTRACTOR]

    async def build_extractor(self, reporter: Reporter) -> None:
        from filelock import AsyncFileLock

        folder, stop = self._folder(), threading.Event()

        def is_built() -> bool:
            return (folder / "extractor").exists() or (folder / "interpreted").exists()

        if is_built():
            return
        try:
            folder.mkdir(parents=True, exist_ok=True)
            async with AsyncFileLock(folder / "lock"):
                if not is_built():
                    reporter.note(f"Compiling the extractor for Lean {self.version} (once)")
                    if warning := await asyncio.to_thread(self._compile, folder, stop):
                        reporter.warn(warning)
        except TimeoutError:
            raise UserError(f"Lean {self.version} took too long over the extractor.") from None
        except OSError as error:
            raise UserError(
                f"Cannot compile the extractor: {error}. Free some space, or set PROOFMILL_HOME "
                "to a folder that you can write to."
            ) from error
        finally:
            stop.set()

    @property
    def _library(self) -> Path:
        return self.prefix / "lib" / "lean"

    def _folder(self) -> Path:
        key = digest([_stamp(self.program("lean")), file_digest(EXTRACTOR)])
        return home() / "tools" / "lean-extractor" / f"{self.version}-{key[:16]}"

    def _compile(self, folder: Path, stop: threading.Event) -> str | None:
        with tempfile.TemporaryDirectory(dir=folder) as name:
            scratch = Path(name)

            def call(program: str, *arguments: str) -> Ended:
                command: list[str | Path] = [self.program(program), *arguments]
                return run(command, scratch, self.variables, _SETUP_SECONDS, stop)

            shutil.copyfile(EXTRACTOR, scratch / EXTRACTOR.name)
            if (ended := call("lean", "-c", "extractor.c", EXTRACTOR.name)).status != 0:
                raise UserError(
                    f"Lean {self.version} ({self.prefix}) cannot compile Proofmill's extractor. "
                    f"Use Lean {VERSION}, or give a LeanDojo trace as the source. Lean says:\n"
                    f"{ended.complaint}"
                )
            # Linked to Lean's shared library, imported tactics run as native code.
            # The first flag only leaves the static libraries out.
            shared = ("-leanshared", "-lleanshared")
            rpath = ("-Xlinker", "-rpath", "-Xlinker", str(self._library))
            ended = call("leanc", "-O1", "extractor.c", "-o", "extractor", *shared, *rpath)
            if ended.status == 0:
                move_into_place(scratch / "extractor", folder / "extractor")
                return None
        write_atomically(folder / "interpreted", ended.complaint)
        return (
            "No C compiler could build the extractor, so Lean will interpret it, which is slower. "
            f"To try again, install one and remove {folder}."
        )


def toolchain_for(path: Path) -> Toolchain:
    """The toolchain of a Lean file, which `prepare` has made ready."""
    folder = working_folder(path)
    if lean := _own_lean():
        prefix = lean.parent.parent if _version_at(lean.parent.parent) else _ask_prefix(folder)
    else:
        from proofmill.toolchain import conda

        _check_pin(path, VERSION)
        if (installed := conda.installed("lean")) is None:
            raise UnfinishedError("Lean is not installed yet. `proofmill run` installs it.")
        prefix = installed
    toolchain = Toolchain(prefix, _version_at(prefix) or "unknown")
    _check_pin(path, toolchain.version)
    return toolchain


def lean_version(path: Path) -> str:
    """Changes when the file's toolchain does. It runs nothing, since elan would download."""
    if (lean := _own_lean()) is None:
        return VERSION
    if version := _version_at(lean.parent.parent):
        return version
    choice = os.environ.get("ELAN_TOOLCHAIN") or pinned(working_folder(path))
    if choice and _VERSION_IN_PIN.fullmatch(choice):
        return choice
    elan = Path(os.environ.get("ELAN_HOME") or Path.home() / ".elan")
    return digest([choice, *map(_stamp, (lean, elan / "settings.toml", elan / "toolchains"))])


def tools_for(file: SourceFile, project: LakeProject | None) -> dict[str, str]:
    """All that decides a file's extraction, but for its text and Proofmill's Python code."""
    tools = {"lean": lean_version(file.path), "extractor": file_digest(EXTRACTOR)}
    return tools | project.state(file) if project else tools


def working_folder(path: Path) -> Path:
    project = project_of(path)
    return project.root if project else path.parent


async def prepare(files: Sequence[SourceFile], reporter: Reporter) -> dict[str, str]:
    """Install and compile what these Lean files need, and give the tools that are then at hand."""
    attempts = _attempts(asyncio.get_running_loop())
    tools: dict[str, str] = {}
    for file in files:
        project = project_of(file.path)
        key = (project, lean_version(file.path), _own_lean(), home())
        if key not in attempts:
            attempts[key] = asyncio.create_task(_prepare(file.path, reporter))
        await attempts[key]
        tools |= tools_for(file, project)
    return tools


@lru_cache(maxsize=1)
def _attempts(_: asyncio.AbstractEventLoop) -> dict[object, asyncio.Task[None]]:
    """The files of one run share an attempt, so that a failure is waited for only once."""
    return {}


async def _prepare(path: Path, reporter: Reporter) -> None:
    if _own_lean() is None:
        from proofmill.toolchain import conda

        _check_pin(path, VERSION)
        await conda.install("lean", f"lean4=={VERSION}", reporter)
    toolchain = await asyncio.to_thread(toolchain_for, path)
    await toolchain.build_extractor(reporter)


def _own_lean() -> Path | None:
    found = shutil.which("lean")
    return Path(found).resolve() if found else None


def _ask_prefix(folder: Path) -> Path:
    """For elan and other launchers, which choose a toolchain by the folder."""
    try:
        ended = run(["lean", "--print-prefix"], folder, {}, _SETUP_SECONDS)
    except TimeoutError:
        raise UnfinishedError(f"`lean --print-prefix` does not finish in {folder}.") from None
    prefix = Path(ended.out.strip())
    if ended.status != 0 or not os.path.isfile(prefix / "bin" / "lean"):  # noqa: PTH113 (never raises)
        raise UnfinishedError(
            f"{shutil.which('lean')} is not a working Lean 4 in {folder}. Mend it, or take it off "
            f"PATH to have Lean {VERSION} installed. It says:\n{ended.complaint}"
        )
    return prefix


def _version_at(prefix: Path) -> str | None:
    header = prefix / "include" / "lean" / "version.h"
    match = _VERSION_IN_HEADER.search(header.read_text("utf-8")) if header.is_file() else None
    return match[1] if match else None


def _check_pin(path: Path, available: str) -> None:
    project = project_of(path)
    match = _VERSION_IN_PIN.fullmatch(pinned(project.root) or "") if project else None
    if project and match and available != "unknown" and not available.endswith(match[1]):
        raise UnfinishedError(
            f"The Lake project {project.root} pins Lean {match[1]} in lean-toolchain, but the "
            f"Lean at hand is {available}. Put elan, or that version's `lean`, on PATH."
        )


def _stamp(path: Path) -> tuple[str, int] | None:
    return (str(path), path.stat().st_mtime_ns) if path.exists() else None
