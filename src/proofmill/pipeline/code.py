"""Finds and hashes the source files behind a function without importing them."""

import ast
import importlib.util
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from proofmill.files import digest

# Parsing only these statements takes a fortieth of the time of parsing whole files.
_IMPORT = re.compile(r"^[ \t]*((?:from[ \t]+[\w.]+[ \t]+)?import[ \t]+(?:\([^)]*\)|.*))", re.M)


class CodeIndex:
    """Follows imports, those inside functions too, within a module's package and Proofmill."""

    def __init__(self) -> None:
        self._scanned: dict[str, tuple[str, set[str]]] = {}

    def digests(self, module: str) -> dict[str, str]:
        """The digest of `module` and of everything that it imports, by module name."""
        found: dict[str, str] = {}
        pending = [module]
        while pending:
            if (name := pending.pop()) not in found:
                if name not in self._scanned:
                    self._scanned[name] = _scan(name)
                found[name], imported = self._scanned[name]
                pending.extend(imported)
        return found


def has_source(module: str) -> bool:
    return _locate(module) is not None


def _scan(module: str) -> tuple[str, set[str]]:
    path = _locate(module)
    if path is None:
        raise ModuleNotFoundError(f"no source file for the module {module}")
    source = importlib.util.decode_source(path.read_bytes())
    package = module if path.name == "__init__.py" else module.rpartition(".")[0]
    top = module.partition(".")[0]
    imported = set()
    for name, attribute in _imports(source, package):
        if name.partition(".")[0] in (top, "proofmill"):
            candidates = (f"{name}.{attribute}", name) if attribute else (name,)
            imported.add(next((each for each in candidates if _locate(each)), module))
    grammar = path.with_suffix(".lark")  # It is code too, though no import leads to it.
    return digest(source + (grammar.read_text("utf-8") if grammar.exists() else "")), imported


def _imports(source: str, package: str) -> Iterator[tuple[str, str | None]]:
    for statement in map(_parse, _IMPORT.findall(source)):
        if isinstance(statement, ast.Import):
            yield from ((alias.name, None) for alias in statement.names)
        elif isinstance(statement, ast.ImportFrom):
            relative = "." * statement.level + (statement.module or "")
            name = importlib.util.resolve_name(relative, package)
            yield from ((name, alias.name) for alias in statement.names)


@cache
def _parse(text: str) -> ast.stmt | None:
    """Most import lines stand in many files."""
    try:
        return ast.parse(text).body[0]
    except SyntaxError:
        return None  # A line of prose that begins with "import".


@cache
def _locate(module: str) -> Path | None:
    parent, _, name = module.rpartition(".")
    if parent:
        files = (f"{name}.py", f"{name}/__init__.py")
        paths = [folder / file for folder in _folders(parent) for file in files]
    else:
        spec = importlib.util.find_spec(name)
        paths = [Path(spec.origin)] if spec and spec.origin else []
    return next((path for path in paths if path.suffix == ".py" and path.is_file()), None)


@cache
def _folders(package: str) -> list[Path]:
    """Where the package's modules lie. A plain module has no such place."""
    parent, _, name = package.rpartition(".")
    if parent:
        return [folder / name for folder in _folders(parent) if (folder / name).is_dir()]
    spec = importlib.util.find_spec(name)
    return [Path(folder) for folder in (spec and spec.submodule_search_locations) or ()]
