"""SQL macros: the shared ones in `sql/macros/`, and those in `macros/` beside a study's marts.

`clustered_mean(scores)` takes the name of a `with` query that has `item_id`, `cluster` (null for an
item that stands alone) and a `score` from 0 to 1. Any other columns make the groups. Each group
gets `n`, `unscored` (null scores), `clusters`, `mean`, `ci_low` and `ci_high`, so do not give a
grouping column one of those names.

A study can bring [macros](https://duckdb.org/docs/stable/sql/statements/create_macro) of its own,
as `.sql` files in a folder `macros/` beside its marts. Any mart or check may call them while the
study has an experiment in the config, and is built again when they change. A macro must depend only
on its arguments, and have a name that no other file uses. Other queries, such as those of
`proofmill sql`, know only the macros that come with Proofmill.
"""

import re
from collections.abc import Iterable
from importlib.resources import files
from pathlib import Path

_BUILT_IN = Path(str(files("proofmill.sql")))
_DEFINED = re.compile(r"^\s*create\s+(?:or\s+replace\s+)?(?:macro|function)\s+(\w+)", re.MULTILINE)
_CALLED = re.compile(r"(\w+)\s*\(")


class Macros:
    """The macros that come with Proofmill, and those of the given folders of marts.

    The built-in studies' macros are found by their place, so a query need not load any study.
    """

    def __init__(self, mart_folders: Iterable[Path] = ()) -> None:
        self.files: dict[str, str] = {}
        """The text of the file that defines each macro."""
        self.faults: dict[str, str] = {}
        """A message for each file that was left out."""
        built_in = sorted(folder.parent for folder in _BUILT_IN.glob("*/macros"))
        for folder in dict.fromkeys([_BUILT_IN, *built_in, *mart_folders]):
            for path in sorted(folder.glob("macros/[!.]*.sql")):
                text = path.read_text("utf-8-sig", errors="replace")
                names = _DEFINED.findall(text.lower())
                if taken := self.files.keys() & names:
                    fault = f"{path}: another file defines the macro '{min(taken)}'. Rename it."
                    self.faults[str(path)] = fault
                else:
                    self.files |= dict.fromkeys(names, text)

    def needed_by(self, sql: str) -> tuple[str, ...]:
        """Return the text of each file whose macros `sql` calls, after the files that it needs."""
        seen, ordered = set[str](), list[str]()

        def visit(caller: str) -> None:
            for name in sorted(self.files.keys() & _CALLED.findall(caller.lower())):
                if (text := self.files[name]) not in seen:
                    seen.add(text)
                    visit(text)
                    ordered.append(text)

        visit(sql)
        return tuple(ordered)
