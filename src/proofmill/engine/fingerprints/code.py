"""Finds and hashes the source files behind a function without importing them.

A stage runs again when a value that its function is bound to changes. It also runs again when the
code changes in that function's module, or in a module that it imports. Only changed requests are
sent.

- Imports are followed within your package, and into any code outside `site-packages`.
- A module that calls `importlib.import_module` depends on its whole package, but on nothing outside
  it.
- Comments do not count. Docstrings count only if their own module reads them.
- Installed libraries, and files that you do not declare, are not watched. Use `run --force` after
  changing them.
- A stage fails if its code is edited after it was loaded. Run again in a new process.
"""

import importlib.util
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from proofmill.engine.fingerprints.syntax import Syntax, SyntaxCache
from proofmill.files import digest
from proofmill.toolchain.home import home

# These store, schedule and show results, but decide none, so an import of them is not followed.
_PLUMBING = {
    f"proofmill.{name}"
    for name in ("api", "config", "engine", "llm", "report", "stats", "toolchain", "warehouse")
}
_INSTALLED = {"site-packages", "dist-packages"}

_FIRST_SEEN: dict[str, str] = {}
"""By module: its digest when this process, which imports it only once, first looked."""


class _Module(NamedTuple):
    digest: str
    imported: set[str]
    stamp: tuple[int, int] | None


class CodeIndex:
    """Follows imports within a module's package, Proofmill, and code that is not installed."""

    def __init__(self) -> None:
        self._scanned: dict[str, _Module] = {}
        self._syntax = SyntaxCache(home() / "syntax.json")

    def digests(self, *modules: str) -> dict[str, str]:
        """The digests of `modules` and of what they import, by module name."""
        skipped = _PLUMBING - {_part_of(module) for module in modules}
        found: dict[str, str] = {}
        pending = list(modules)
        while pending:
            if (name := pending.pop()) not in found and _part_of(name) not in skipped:
                found[name] = self.digest(name)
                pending.extend(self._scanned[name].imported)
        return found

    def save(self) -> None:
        """Keep what was parsed for the next process."""
        self._syntax.save()

    def digest(self, module: str) -> str:
        """Of the module's own file."""
        if module not in self._scanned:
            self._scanned[module] = self._scan(module)
            _FIRST_SEEN.setdefault(module, self._scanned[module].digest)
        return self._scanned[module].digest

    def edited(self, modules: Iterable[str]) -> list[str]:
        """Those of the modules whose code has changed since this process may have imported it."""
        return [name for name in modules if self._digest_now(name) != _FIRST_SEEN[name]]

    def _digest_now(self, module: str) -> str | None:
        if (stamp := _stamp(module)) == self._scanned[module].stamp:
            return self._scanned[module].digest
        return self._scan(module).digest if stamp else None

    def _scan(self, module: str) -> _Module:
        path, stamp = _locate(module), _stamp(module)
        if path is None:
            raise ModuleNotFoundError(f"no source file for the module {module}")
        syntax = self._syntax.read(module, path.read_bytes())
        imported = set(filter(_locate, _imported_by(module, path, syntax)))
        grammar = path.with_suffix(".lark")  # It is code too, though no import leads to it.
        rules = grammar.read_text("utf-8") if grammar.exists() else ""
        return _Module(digest([syntax.digest, rules]), imported, stamp)


def _imported_by(module: str, path: Path, syntax: Syntax) -> Iterator[str]:
    top, parent = module.partition(".")[0], module.rpartition(".")[0]
    for written, attribute in syntax.imports:
        with suppress(ImportError):  # A relative import that leads nowhere will report itself.
            name = importlib.util.resolve_name(
                written, module if path.stem == "__init__" else parent
            )
            if (other := name.partition(".")[0]) in (top, "proofmill") or (
                top != "proofmill" and _is_editable(other)
            ):
                yield f"{name}.{attribute}" if _locate(f"{name}.{attribute}") else name
    if top != "proofmill":  # Its own packages run nothing on import, and hide no import.
        yield parent or module
        if syntax.imports_by_name:
            yield from _modules_in(top)


def _part_of(module: str) -> str:
    return ".".join(module.split(".")[:2])


@cache
def _is_editable(package: str) -> bool:
    if package in sys.stdlib_module_names:
        return False
    places = [*filter(None, [_locate(package)]), *_folders(package)]
    return any(_INSTALLED.isdisjoint(place.parts) for place in places)


def _modules_in(package: str) -> Iterator[str]:
    for folder in _folders(package):
        for path in folder.rglob("*.py"):
            parts = path.relative_to(folder).with_suffix("").parts
            yield ".".join((package, *parts)).removesuffix(".__init__")


def has_source(module: str) -> bool:
    return _locate(module) is not None


def _stamp(module: str) -> tuple[int, int] | None:
    """The file's time and size, which tell cheaply that it is untouched."""
    try:
        facts = os.stat(_locate(module) or "")  # noqa: PTH116  # It is called for every piece.
    except OSError:
        return None
    return facts.st_mtime_ns, facts.st_size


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
