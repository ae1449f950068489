"""Finds the built-in marts and the workspace's own marts and checks, and puts them in order.

A faulty file never raises: it stops only itself and what is built from it.
"""

import re
from collections.abc import Collection, Mapping
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Any, TypeVar

from proofmill.errors import UserError, suggest
from proofmill.extend.registry import installed_studies
from proofmill.extend.study import SQL, Study
from proofmill.extend.tables import CORE_TABLES
from proofmill.reading.text import read_text
from proofmill.warehouse.sql.analysis import tables_read
from proofmill.warehouse.sql.checks import Check
from proofmill.warehouse.sql.macros import Macros
from proofmill.warehouse.sql.marts import Mart
from proofmill.warehouse.sql.selects import Select
from proofmill.warehouse.views import RUN_TABLES

S = TypeVar("S", bound=Select)

_TABLE_NAME = re.compile(r"[a-z][a-z0-9_]{0,62}")
_MAX_FILE_BYTES = 1_000_000


class SqlFiles:
    def __init__(
        self, root: Path, studies: Mapping[str, Study[Any]], tables: Collection[str]
    ) -> None:
        """`tables` are those that stages fill."""
        self._macros = Macros(study.marts for study in studies.values() if study.marts)
        self.faults = dict(self._macros.faults)
        """A message for each faulty file."""
        marts: dict[str, Mart] = {}
        for path, study in _built_in(studies).items():
            mart = self._load(Mart, path, f"sql/{path.parent.name}", own=False)
            marts[path.stem] = replace(mart, study=study)
        for study, declared in studies.items():
            for name, sql in declared.queries.items():
                marts[name] = replace(self._parsed(Mart, name, name, sql, own=False), study=study)
        marts = {name: each.in_config_order() for name, each in marts.items()}
        for path in _files(root / "sql"):
            if fault := _name_fault(path.stem.lower(), marts):
                file = f"sql/{path.name}"
                self.faults[file] = f"{file}: {fault}. Rename the file."
            else:
                marts[path.stem.lower()] = self._load(Mart, path, "sql")
        checks = [self._load(Check, path, "sql/checks") for path in _files(root / "sql/checks")]
        known = [*tables, *marts]
        ordered = _in_order({name: _linked(mart, known) for name, mart in marts.items()})
        self.selects: list[Select] = [*ordered, *(_linked(check, known) for check in checks)]
        """Each after the marts that it reads."""
        self.faults |= {each.file: each.fault for each in self.selects if each.fault}

    def _load(self, kind: type[S], path: Path, folder: str, *, own: bool = True) -> S:
        name, file = path.stem.lower() if kind is Mart else path.stem, f"{folder}/{path.name}"
        try:
            return self._parsed(kind, name, file, read_text(path, file, _MAX_FILE_BYTES), own=own)
        except UserError as error:
            return kind(name, file, fault=str(error))

    def _parsed(self, kind: type[S], name: str, file: str, sql: str, *, own: bool) -> S:
        reads = tables_read(sql, file, self._macros.files)
        return kind(name, file, sql, tuple(sorted(reads)), self._macros.needed_by(sql), own)


def _name_fault(name: str, marts: Mapping[str, Mart]) -> str | None:
    if not _TABLE_NAME.fullmatch(name):
        return (
            "a table's name is a letter from a to z, then up to 62 such letters, digits or "
            "underscores"
        )
    if name in _built_in_names():
        return f"'{name}' is a built-in table"
    if name in marts:
        return f"{marts[name].file} gives the same table, since letter case does not count"
    try:
        tables_read(f"from {name}", name)
    except UserError:
        return f"'{name}' is a reserved word in SQL"
    return None


def _files(folder: Path) -> list[Path]:
    """Editors and archivers leave hidden files with the same ending."""
    found = folder.glob("*.[sS][qQ][lL]")
    return sorted(path for path in found if not path.name.startswith(".") and not path.is_dir())


def _built_in(studies: Mapping[str, Study[Any]]) -> dict[Path, str | None]:
    folders = [(None, SQL / "core"), *((name, study.marts) for name, study in studies.items())]
    return {path: name for name, folder in folders if folder for path in _files(folder)}


def _built_in_names() -> set[str]:
    """Those of every study, so that a new experiment cannot bring a clash."""
    studies = installed_studies()
    tables = [*CORE_TABLES, *(table for study in studies.values() for table in study.tables)]
    marts = [path.stem for path in _built_in(studies)]
    marts += (name for study in studies.values() for name in study.queries)
    return {*RUN_TABLES, *marts, *(table.name for table in tables)}


def _linked(select: S, known: Collection[str]) -> S:
    for name in select.reads:
        if name not in known:
            unused = name in _built_in_names()
            hint = "Its study has no experiment in the config." if unused else suggest(name, known)
            fault = f"{select.file}: there is no table '{name}'. {hint}"
            return replace(select, reads=(), fault=fault)
    return select


def _in_order(marts: dict[str, Mart]) -> list[Mart]:
    while True:
        try:
            order = TopologicalSorter({name: mart.reads for name, mart in marts.items()})
            return [marts[name] for name in order.static_order() if name in marts]
        except CycleError as error:
            circle = error.args[1][::-1]
            mart = marts[circle[0]]
            fault = (
                f"{mart.file}: it is built from itself ({' → '.join(circle)}). "
                "Remove one of these references."
            )
            marts[mart.name] = replace(mart, reads=(), fault=fault)
