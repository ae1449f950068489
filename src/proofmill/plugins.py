"""The entry points under which studies, methods and commands are registered."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import NoReturn

from proofmill.errors import UserError

# Reading every package's metadata is slow, so it is done once for all groups.
_every_point = cache(entry_points)


def registered(kind: str) -> dict[str, EntryPoint]:
    """The group `proofmill.KIND` by name. Proofmill's own come first, and keep their names."""
    group = _every_point().select(group=f"proofmill.{kind}")
    points: dict[str, EntryPoint] = {}
    for point in sorted(group, key=lambda point: (not is_built_in(point), point.name)):
        points.setdefault(point.name, point)
    return points


def is_built_in(point: EntryPoint) -> bool:
    return point.module.startswith("proofmill.")


@contextmanager
def loading(point: EntryPoint) -> Iterator[None]:
    """Turn any failure to load an entry point into one message that names its package."""
    try:
        yield
    except (Exception, SystemExit) as error:
        reject(point, f"{type(error).__name__}: {error}".rstrip("."))


def reject(point: EntryPoint, cause: str) -> NoReturn:
    package = point.dist.name if point.dist else "proofmill"
    mend = f"Mend or reinstall the package {package}."
    raise UserError(f"'{point.name}' ({point.value}) cannot be used: {cause}. {mend}") from None
