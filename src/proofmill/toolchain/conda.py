"""Installs programs from conda-forge into the per-user folder."""

import asyncio
import shutil
from pathlib import Path

from proofmill.errors import UserError
from proofmill.files import write_atomically
from proofmill.progress import Reporter
from proofmill.toolchain.home import home
from proofmill.toolchain.locks import install_lock

CHANNEL = "conda-forge"

_MARKER = ".installed"


def installed(name: str) -> Path | None:
    """The prefix of a finished install, or None."""
    return _prefix(name) if _installed_spec(name) else None


async def install(name: str, spec: str, reporter: Reporter) -> Path:
    """Install the package that `spec` matches, unless it is there, and return its prefix."""
    prefix = _prefix(name)
    if _installed_spec(name) != spec:
        async with install_lock(prefix.with_name(f"{name}.lock"), f"install {name}"):
            if _installed_spec(name) != spec:  # Another run may have held the lock.
                await _install(name, spec, reporter)
    return prefix


def _prefix(name: str) -> Path:
    return home() / "tools" / name


def _installed_spec(name: str) -> str | None:
    marker = _prefix(name) / _MARKER
    return marker.read_text("utf-8") if marker.is_file() else None


async def _install(name: str, spec: str, reporter: Reporter) -> None:
    import rattler
    from rattler import exceptions

    prefix, cache = _prefix(name), home() / "packages"
    try:
        records = await rattler.solve(
            [CHANNEL],
            [spec],
            gateway=rattler.Gateway(cache_dir=cache / "index"),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        megabytes = sum(record.size or 0 for record in records) / 1e6
        reporter.note(f"Installing {name} from {CHANNEL} ({megabytes:,.0f} MB, once) in {prefix}")
        # The marker goes first and comes back last, so a killed install is never trusted.
        (prefix / _MARKER).unlink(missing_ok=True)
        if prefix.exists():
            await asyncio.to_thread(shutil.rmtree, prefix)
        await rattler.install(records, prefix, cache_dir=cache, show_progress=False)
    except exceptions.SolverError as error:
        raise UserError(f"{CHANNEL} has no '{spec}' for this machine: {error}") from error
    except (
        exceptions.GatewayError,
        exceptions.FetchRepoDataError,
        exceptions.InstallerError,
        exceptions.IoError,
    ) as error:
        raise UserError(
            f"Cannot install {name} from {CHANNEL}: {error}. "
            "Check the network and the free disk space, and run again."
        ) from error
    write_atomically(prefix / _MARKER, spec)
