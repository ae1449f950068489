"""What a Python file does and imports, by its syntax tree, so that comments change nothing.

The results are cached in the per-user folder.
"""

import ast
import hashlib
import json
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from proofmill.files import digest, file_digest, write_atomically

# A file that may read docstrings, or put them in a schema, could send them to a model.
_READS_DOCSTRINGS = re.compile(rb"__doc__|getdoc|json_schema\(")
_IMPORTS_BY_NAME = re.compile(r"\b(import_module|__import__|resolve_name)\(")


class Syntax(NamedTuple):
    """What a fingerprint needs of one file."""

    digest: str
    imports: list[list[str]]
    """Each module as it is written, with the name that is taken from it, or else ""."""
    imports_by_name: bool = False
    """Whether it may import modules that `imports` cannot show."""


def read_syntax(source: bytes) -> Syntax:
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError):  # Importing it will report the fault.
        return Syntax(hashlib.sha256(source).hexdigest(), [])
    if not _READS_DOCSTRINGS.search(source):
        tree = _WithoutDocstrings().visit(tree)
    code = ast.unparse(tree)
    return Syntax(digest(code), list(_imports(tree)), bool(_IMPORTS_BY_NAME.search(code)))


class SyntaxCache:
    """Parsing all of a stage's modules would take longer than a whole unchanged run."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._reader = f"{sys.version} {file_digest(Path(__file__))}".encode()
        self._changed = False
        try:
            stored = json.loads(path.read_bytes())
            self._entries = {name: (key, Syntax(*each)) for name, (key, each) in stored.items()}
        except (OSError, ValueError, TypeError, AttributeError):
            self._entries = {}

    def read(self, module: str, source: bytes) -> Syntax:
        key = hashlib.sha256(self._reader + source).hexdigest()
        if module not in self._entries or self._entries[module][0] != key:
            self._entries[module] = key, read_syntax(source)
            self._changed = True
        return self._entries[module][1]

    def save(self) -> None:
        if self._changed:
            self._changed = False
            with suppress(OSError):  # It only saves time.
                write_atomically(self._path, json.dumps(self._entries))


class _WithoutDocstrings(ast.NodeTransformer):
    def visit_Expr(self, node: ast.Expr) -> ast.Expr | None:
        is_text = isinstance(node.value, ast.Constant) and isinstance(node.value.value, str)
        return None if is_text else node


def _imports(node: ast.AST) -> Iterator[list[str]]:
    """Imports inside functions count, but not those that only a type checker follows."""
    if isinstance(node, ast.Import):
        yield from ([alias.name, ""] for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        module = "." * node.level + (node.module or "")
        yield from ([module, alias.name] for alias in node.names)
    elif isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING":
        yield from (each for child in node.orelse for each in _imports(child))
    else:
        yield from (each for child in ast.iter_child_nodes(node) for each in _imports(child))
