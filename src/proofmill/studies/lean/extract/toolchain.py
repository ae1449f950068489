"""Chooses the Lean that checks a file, and compiles the extractor for it.

If the `lean` on `PATH` is elan's, `lean-toolchain` chooses the version. With no `lean`, Proofmill
installs one from conda-forge into the per-user folder. Lean ends with the run, even if the run is
killed.

Lean 4.33.0 has been run directly, and through elan 1.4.2 with a linked toolchain. The extractor
uses syntax that Lean's release notes date to 4.15.0, but no older version than 4.33.0 has been
tried. A version that cannot compile the extractor is named in a message.

The extractor is compiled once for each toolchain. Without a C compiler Lean interprets it, which
takes more memory and several times as long.
"""

import asyncio
import os
import re
import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from proofmill.errors import UserError
from proofmill.files import digest, file_digest, move_into_place, write_atomically
from proofmill.progress import Reporter
from proofmill.reading.sources import SourceFile
from proofmill.studies.lean.extract.lake import LakeProject, pinned, project_of
from proofmill.studies.lean.extract.programs import UnfinishedError, safe_environment
from proofmill.toolchain import conda
from proofmill.toolchain.home import home
from proofmill.toolchain.locks import install_lock
from proofmill.toolchain.processes import ProgramResult, run, run_async

VERSION = "4.33.0"
EXTRACTOR = Path(__file__).with_name("Extractor.lean")

_SETUP_SECONDS = 1800
_VERSION_IN_HEADER = re.compile(r'LEAN_VERSION_STRING "(.+)"')
_VERSION_IN_PIN = re.compile(r"(?:.*:)?v?(\d+\.\d+\.\d+(?:-rc\d+)?|nightly-[\d-]+)")


@dataclass(frozen=True)
class Toolchain:
    """One installed Lean, with the extractor that is compiled for it."""

    prefix: Path
    version: str

    def program(self, name: str) -> Path:
        return self.prefix / "bin" / name

    @property
    def environment(self) -> dict[str, str]:
        """All the variables that its programs run with."""
        return safe_environment() | {
            "PATH": f"{self.prefix / 'bin'}{os.pathsep}{os.environ.get('PATH', os.defpath)}",
            "LEAN_SYSROOT": str(self.prefix),
            "LEAN_PATH": str(self._library),
        }

    def extractor(self) -> list[str | Path]:
        """The command that starts the extractor, compiled if possible."""
        compiled = self._folder() / "extractor"
        return [compiled] if compiled.exists() else [self.program("lean"), "--run", EXTRACTOR]

    async def build_extractor(self, reporter: Reporter) -> None:
        """Compile the extractor, unless that has been done or found impossible."""
        if not self._is_built():
            async with install_lock(self._folder() / "lock", "compile the extractor"):
                if not self._is_built():  # Another run may have held the lock.
                    await self._compile(reporter)

    @property
    def _library(self) -> Path:
        return self.prefix / "lib" / "lean"

    def _folder(self) -> Path:
        key = digest([_stamp(self.program("lean")), file_digest(EXTRACTOR)])
        return home() / "tools" / "lean-extractor" / f"{self.version}-{key[:16]}"

    def _is_built(self) -> bool:
        folder = self._folder()
        return (folder / "extractor").exists() or (folder / "interpreted").exists()

    async def _compile(self, reporter: Reporter) -> None:
        reporter.note(f"Compiling the extractor for Lean {self.version} (once)")
        folder = self._folder()
        with tempfile.TemporaryDirectory(dir=folder) as name:
            scratch = Path(name)
            shutil.copyfile(EXTRACTOR, scratch / EXTRACTOR.name)
            result = await self._call(scratch, "lean", "-c", "extractor.c", EXTRACTOR.name)
            if result.status != 0:
                raise UserError(
                    f"Lean {self.version} ({self.prefix}) cannot compile Proofmill's extractor. "
                    f"Use Lean {VERSION}, or give a LeanDojo trace as the source. Lean says:\n"
                    f"{result.complaint}"
                )
            # Linked to Lean's shared library, imported tactics run as native code.
            # The first flag only leaves the static libraries out.
            shared = ("-leanshared", "-lleanshared")
            rpath = ("-Xlinker", "-rpath", "-Xlinker", str(self._library))
            arguments = ("-O1", "extractor.c", "-o", "extractor", *shared, *rpath)
            result = await self._call(scratch, "leanc", *arguments)
            if result.status == 0:
                move_into_place(scratch / "extractor", folder / "extractor")
                return
        write_atomically(folder / "interpreted", result.complaint)
        reporter.warn(
            "No C compiler could build the extractor, so Lean will interpret it, which is slower. "
            f"To try again, install one and remove {folder}."
        )

    async def _call(self, folder: Path, program: str, *arguments: str) -> ProgramResult:
        try:
            return await run_async(
                [self.program(program), *arguments], self.environment, folder, _SETUP_SECONDS
            )
        except TimeoutError:
            raise UserError(f"Lean {self.version} timed out compiling the extractor.") from None


def toolchain_for(path: Path) -> Toolchain:
    """The toolchain of a Lean file, which `prepare` has made ready."""
    folder = working_folder(path)
    if lean := _lean_on_path():
        prefix = lean.parent.parent if version_at(lean.parent.parent) else _ask_prefix(folder)
    else:
        _check_pin(path, VERSION)
        if (installed := conda.installed("lean")) is None:
            raise UnfinishedError("Lean is not installed yet. `proofmill run` installs it.")
        prefix = installed
    toolchain = Toolchain(prefix, version_at(prefix) or "unknown")
    _check_pin(path, toolchain.version)
    return toolchain


def lean_version(path: Path) -> str:
    """A text that changes with the file's toolchain. Nothing is run, since elan would download."""
    if (lean := _lean_on_path()) is None:
        return VERSION
    if version := version_at(lean.parent.parent):
        return version
    choice = os.environ.get("ELAN_TOOLCHAIN") or pinned(working_folder(path))
    if choice and _VERSION_IN_PIN.fullmatch(choice):
        return choice
    elan = Path(os.environ.get("ELAN_HOME") or Path.home() / ".elan")
    return digest([choice, *map(_stamp, (lean, elan / "settings.toml", elan / "toolchains"))])


def tools_for(file: SourceFile, project: LakeProject | None) -> dict[str, str]:
    """Everything that decides a file's extraction, apart from its text and our Python code."""
    tools = {"lean": lean_version(file.path), "extractor": file_digest(EXTRACTOR)}
    return tools | project.state(file) if project else tools


def working_folder(path: Path) -> Path:
    """The folder that Lean runs in to check a file."""
    project = project_of(path)
    return project.root if project else path.parent


async def prepare(files: Sequence[SourceFile], reporter: Reporter) -> dict[str, str]:
    """Install and compile what these Lean files need, and give the tools that are then at hand."""
    attempts = _attempts(asyncio.get_running_loop())
    tools: dict[str, str] = {}
    for file in files:
        project = project_of(file.path)
        key = (project, lean_version(file.path), _lean_on_path(), home())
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
    if _lean_on_path() is None:
        _check_pin(path, VERSION)
        await conda.install("lean", f"lean4=={VERSION}", reporter)
    toolchain = await asyncio.to_thread(toolchain_for, path)
    await toolchain.build_extractor(reporter)


def _lean_on_path() -> Path | None:
    found = shutil.which("lean")
    return Path(found).resolve() if found else None


def _ask_prefix(folder: Path) -> Path:
    """Ask a launcher, such as elan, which toolchain it chooses in `folder`."""
    try:
        result = run(["lean", "--print-prefix"], safe_environment(), folder, _SETUP_SECONDS)
    except TimeoutError:
        raise UnfinishedError(f"`lean --print-prefix` does not finish in {folder}.") from None
    prefix = Path(result.out.strip())
    if result.status != 0 or not os.path.isfile(prefix / "bin" / "lean"):  # noqa: PTH113 (never raises)
        raise UnfinishedError(
            f"{shutil.which('lean')} is not a working Lean 4 in {folder}. Mend it, or take it off "
            f"PATH to have Lean {VERSION} installed. It says:\n{result.complaint}"
        )
    return prefix


def version_at(prefix: Path) -> str | None:
    """The version of the Lean in `prefix`, or None if no toolchain is there."""
    header = prefix / "include" / "lean" / "version.h"
    match = _VERSION_IN_HEADER.search(header.read_text("utf-8")) if header.is_file() else None
    return match[1] if match else None


def _check_pin(path: Path, available: str) -> None:
    """Refuse a file whose Lake project pins another version than the `available` one."""
    project = project_of(path)
    match = _VERSION_IN_PIN.fullmatch(pinned(project.root) or "") if project else None
    if project and match and available != "unknown" and not available.endswith(match[1]):
        raise UnfinishedError(
            f"The Lake project {project.root} pins Lean {match[1]} in lean-toolchain, but the "
            f"Lean in use is {available}. Put elan, or that version's `lean`, on PATH."
        )


def _stamp(path: Path) -> tuple[str, int] | None:
    return (str(path), path.stat().st_mtime_ns) if path.exists() else None
