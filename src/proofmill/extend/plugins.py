"""The entry points through which other packages add studies and methods."""

from collections.abc import Callable
from functools import cache
from importlib.metadata import EntryPoint, EntryPoints, entry_points
from typing import NoReturn

from proofmill.errors import UserError


def study_points() -> list[EntryPoint]:
    """Proofmill's own come first, since the first to claim a name keeps it."""
    points = _selector()(group="proofmill.studies")
    return sorted(points, key=lambda point: (not is_built_in(point), point.name))


def is_built_in(point: EntryPoint) -> bool:
    return point.module.startswith("proofmill.")


def method_points(study: str) -> dict[str, EntryPoint]:
    return {point.name: point for point in _selector()(group=f"proofmill.methods.{study}")}


@cache
def _selector() -> Callable[..., EntryPoints]:
    """Reading every package's metadata is slow, so it is done once for all groups."""
    return entry_points().select


def load(point: EntryPoint) -> object:
    try:
        return point.load()
    except (Exception, SystemExit) as error:
        reject(point, f"{type(error).__name__}: {error}".rstrip("."))


def reject(point: EntryPoint, cause: str) -> NoReturn:
    package = f"the package {point.dist.name}" if point.dist else "its package"
    raise UserError(
        f"'{point.name}' ({point.value}) cannot be used: {cause}. Mend or reinstall {package}."
    ) from None
