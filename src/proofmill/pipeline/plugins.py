"""The entry points through which other packages add studies and methods."""

from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import NoReturn

from proofmill.errors import UserError


def study_points() -> list[EntryPoint]:
    """Proofmill's own come first, since the first to claim a name keeps it."""
    points = entry_points(group="proofmill.studies")
    return sorted(points, key=lambda point: (not point.module.startswith("proofmill."), point.name))


@cache
def method_points(study: str) -> dict[str, EntryPoint]:
    return {point.name: point for point in entry_points(group=f"proofmill.methods.{study}")}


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
