"""What the command line and a study hand each other, since neither imports the other."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from proofmill.workspace import Workspace


class CommandHost(NamedTuple):
    """What a study's command may ask of the engine. It is the `obj` of Typer's context."""

    update_marts: Callable[["Workspace"], None]


class NamedExport(NamedTuple):
    """A query that `export` knows by name, from the entry point group `proofmill.exports`.

    That group also has the papers' tables, each a `proofmill.paper.tables.NamedTable`.
    """

    query: str
    noun: str
    """What one row is called."""
    needs: str
    """A table without which there is nothing to export."""
    advice: str
    """A sentence that says how to get that table."""
