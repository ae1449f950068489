"""Finds and hashes the source files behind a function without importing them."""

import importlib.util
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from proofmill.engine.fingerprints.syntax import SyntaxCache
from proofmill.files import digest
from proofmill.toolchain.home import home


class _Module(NamedTuple):
    digest: str
    imported: set[str]
    stamp: tuple[int, int] | None


class CodeIndex:
    """Follows imports, those inside functions too, within a module's package and Proofmill."""

    def __init__(self) -> None:
        self._scanned: dict[str, _Module] = {}
        self._syntax = SyntaxCache(home() / "syntax.json")

    def digests(self, module: str) -> dict[str, str]:
        """The digest of `module` and of everything that it imports, by module name."""
        found: dict[str, str] = {}
        pending = [module]
        while pending:
            if (name := pending.pop()) not in found:
                if name not in self._scanned:
                    self._scanned[name] = self._scan(name)
                found[name] = self._scanned[name].digest
                pending.extend(self._scanned[name].imported)
        self._syntax.save()
        return found

    def edited(self, modules: Iterable[str]) -> list[str]:
        """Those of the modules whose code differs from what `digests` saw."""
        return [
            name
            for name in modules
            if (stamp := _stamp(name)) != self._scanned[name].stamp
            and (stamp is None or self._scan(name).digest != self._scanned[name].digest)
        ]

    def _scan(self, module: str) -> _Module:
        path, stamp = _locate(module), _stamp(module)
        if path is None:
            raise ModuleNotFoundError(f"no source file for the module {module}")
        syntax = self._syntax.read(module, path.read_bytes())
        package = module if path.name == "__init__.py" else module.rpartition(".")[0]
        top = module.partition(".")[0]
        imported = set()
        for written, attribute in syntax.imports:
            name = importlib.util.resolve_name(written, package)
            if name.partition(".")[0] in (top, "proofmill"):
                candidates = (f"{name}.{attribute}", name) if attribute else (name,)
                imported.add(next((each for each in candidates if _locate(each)), module))
        grammar = path.with_suffix(".lark")  # It is code too, though no import leads to it.
        rules = grammar.read_text("utf-8") if grammar.exists() else ""
        return _Module(digest([syntax.digest, rules]), imported, stamp)


def has_source(module: str) -> bool:
    return _locate(module) is not None


def _stamp(module: str) -> tuple[int, int] | None:
    """The file's time and size, which tell cheaply that it is untouched."""
    with suppress(OSError):
        if path := _locate(module):
            facts = path.stat()
            return facts.st_mtime_ns, facts.st_size
    return None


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
