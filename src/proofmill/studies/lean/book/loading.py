"""Makes a `Book` from the published tables of one cell.

A chapter comes after the files that it uses. Within it, module docs, definitions and theorems keep
the file's order. The book's own words follow the experiment's `language`.

| A declaration that | Is shown |
|---|---|
| has a `sorry` or an error | with a mark, and in Lean only |
| rests on a `sorry`, or on an axiom of the project | with a mark |
| got no usable reply, or one that was cut off | with the reason |
| is a theorem that `limit` leaves out | not at all, though the opening counts these |

A LeanDojo trace gives only theorems, without links, and the book says that it is not known which of
them rest on a `sorry`. The same holds for the results of an earlier release, until the next run.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from operator import itemgetter
from typing import Literal, NamedTuple

from proofmill.files import digest
from proofmill.report.results import Row, grouped
from proofmill.studies.lean import tables
from proofmill.studies.lean.book.document import Book, Chapter, Entry, ProofPart
from proofmill.studies.lean.book.wording import WORDING, Wording
from proofmill.studies.lean.quoting import one_line
from proofmill.warehouse.notices import notices, stale_in
from proofmill.warehouse.query import Snapshot, query_results
from proofmill.warehouse.schema import Table

_Key = tuple[str, str]
"""A declaration's file and name."""

_READ = (
    *(tables.THEOREMS, tables.DEFINITIONS, tables.DEPENDENCIES, tables.MODULE_DOCS, tables.STEPS),
    *(tables.PROOFS, tables.INFORMAL_DEFINITIONS, tables.EXPLANATIONS),
)
_EXTRACTED_THEOREMS = "select distinct file, theorem from lean_extracted"
_MAX_SLUG = 60
_SORRY = re.compile(r"\bsorry\b")
_KEYWORD = re.compile(
    r"\b(?:theorem|lemma|def|abbrev|instance|structure|class|inductive|axiom|opaque)\s"
)


class Cell(NamedTuple):
    experiment: str
    model: str
    method: str


def load_book(snapshot: Snapshot, cell: Cell, language: Literal["en", "ja"] = "en") -> Book:
    """The book of the cell's first repeat. It warns of tables that are out of date."""
    stale = (each for each in stale_in(snapshot) if each.experiment in (None, "", cell.experiment))
    for notice in notices(stale, [table.name for table in _READ]):
        snapshot.store.reporter.warn(notice)

    rows = {table.name: _rows(snapshot, table, cell) for table in _READ}
    wording = WORDING[language]
    entries = _entries(rows, wording)
    placed: defaultdict[str, list[tuple[int, int, str, Entry | str]]] = defaultdict(list)
    for doc in rows[tables.MODULE_DOCS.name]:
        placed[doc["file"]].append((doc["line"], 0, "", doc["text"]))
    # Lean lets a declaration use only those above it, so the file's order is that of dependency.
    for (file, name), entry in entries.items():
        placed[file].append((entry.line or 0, 2 if entry.kind == "theorem" else 1, name, entry))

    files = _in_order_of_use(placed, rows[tables.DEPENDENCIES.name])
    anchors = _anchors({(file, ""): f"file {file.removesuffix('.lean')}" for file in files})
    chapters = (
        Chapter(anchors[file, ""], file, tuple(each[-1] for each in sorted(placed[file])))
        for file in files
    )
    notice = _notice(snapshot, cell, entries, wording)
    return Book(cell.experiment, notice, tuple(chapters), language)


def _rows(snapshot: Snapshot, table: Table, cell: Cell) -> list[Row]:
    """The cell's rows. What an earlier release did not publish is empty, or null."""
    if table.name not in snapshot.tables:
        return []
    blank = dict.fromkeys(column.name for column in table.columns)
    wanted = {key: value for key, value in (cell._asdict() | {"repeat": 1}).items() if key in blank}
    condition = " and ".join(f"{key} = ?" for key in wanted)
    answer = snapshot.query(f"from {table.name} where {condition}", list(wanted.values()))
    return [blank | row for row in answer.records()]


def _key(row: Row) -> _Key:
    return row["file"], row["theorem"] if "theorem" in row else row["name"]


def _entries(rows: Mapping[str, list[Row]], wording: Wording) -> dict[_Key, Entry]:
    declared = {_key(row): row for row in rows[tables.DEFINITIONS.name]}
    declared |= {_key(row): row | {"kind": "theorem"} for row in rows[tables.THEOREMS.name]}
    told = {
        _key(row): row | {"statement": row["description"]}
        for row in rows[tables.INFORMAL_DEFINITIONS.name]
    }
    told |= {_key(row): row for row in rows[tables.PROOFS.name]}
    steps = grouped(rows[tables.STEPS.name], _key)
    explanations = grouped(rows[tables.EXPLANATIONS.name], _key)
    dependencies = grouped(rows[tables.DEPENDENCIES.name], _key)
    anchors = _anchors({key: f"{row['kind']} {key[1]}" for key, row in declared.items()})

    def uses(key: _Key, *, in_statement: bool) -> tuple[str, ...]:
        own = (row for row in dependencies[key] if bool(row["in_statement"]) == in_statement)
        used = {(row["uses_file"], row["uses"]) for row in own} - {key}
        return tuple(anchors[each] for each in sorted(used) if each in anchors)

    def is_public(key: _Key, source: str) -> bool:
        """A proof inside a definition has no keyword, and is named after that definition."""
        keyword = _KEYWORD.search(source)
        if keyword is None:
            return (key[0], key[1].rpartition(".")[0]) not in declared
        return "private" not in source[: keyword.start()].split()

    def entry(key: _Key, row: Row) -> Entry:
        prose = told.get(key, {"status": "missing"})
        usable = prose["status"] in ("ok", "truncated")
        return Entry(
            anchor=anchors[key],
            name=key[1],
            kind=row["kind"],
            line=row["line"],
            source=_lean_text(row),
            doc=row["doc"],
            statement=prose.get("statement") if usable else None,
            proof=prose.get("proof") if usable else None,
            shortfall=wording.shortfalls.get(prose["status"]),
            parts=_parts(steps[key], explanations[key]),
            statement_uses=uses(key, in_statement=True),
            proof_uses=uses(key, in_statement=False),
            status=row["status"],
            rests_on_sorry=row["rests_on_sorry"],
            axioms=tuple(row["axioms"] or ()),
            has_sorry_in_statement=bool(_SORRY.search(row.get("formal_statement") or "")),
            is_public=is_public(key, row["source"] or ""),
        )

    return {key: entry(key, row) for key, row in declared.items()}


def _lean_text(row: Row) -> str:
    """The source, and the whole statement if section variables or a definition add to it."""
    source, statement = row["source"] or "", row.get("formal_statement") or ""
    if one_line(statement) in one_line(source):
        return source
    return f"{source}\n\n/- In full:\n{statement} -/" if source else statement


def _parts(steps: Sequence[Row], explanations: Sequence[Row]) -> tuple[ProofPart, ...]:
    told = {row["step"]: row for row in explanations}
    under: defaultdict[int | None, list[ProofPart]] = defaultdict(list)
    # Parents are numbered first, so from the end each step's parts are ready before it.
    for step in sorted(steps, key=itemgetter("step"), reverse=True):
        prose = told.get(step["step"], {})
        part = ProofPart(
            explanation=prose["explanation"]
            if prose.get("status") in ("ok", "truncated")
            else None,
            summary=prose.get("summary"),
            tactic=step["tactic"],
            goals_before=step["goals_before"],
            goals_after=step["goals_after"],
            line=step["line"],
            step=step["step"],
            parts=tuple(reversed(under[step["step"]])),
        )
        under[step["parent_step"]].append(part)
    return tuple(reversed(under[None]))


def _anchors(titles: Mapping[_Key, str]) -> dict[_Key, str]:
    """Readable anchors. Those that would be equal get a digest, which no other entry changes."""
    slugs = {
        key: "-".join(re.findall("[A-Za-z0-9]+", title[:_MAX_SLUG]))
        for key, title in titles.items()
    }
    counts = Counter(slug.lower() for slug in slugs.values())
    return {
        key: slug if counts[slug.lower()] == 1 else f"{slug}-{digest(key)[:8]}"
        for key, slug in slugs.items()
    }


def _in_order_of_use(files: Iterable[str], dependencies: Iterable[Row]) -> list[str]:
    """Each file after those that it uses, and otherwise by name."""
    needs: dict[str, set[str]] = {file: set() for file in sorted(files)}
    for row in dependencies:
        if row["file"] in needs and row["uses_file"] != row["file"]:
            needs[row["file"]].add(row["uses_file"])
    ordered = []
    while needs:
        ready = (file for file, used in needs.items() if needs.keys().isdisjoint(used))
        ordered.append(next(ready, next(iter(needs))))
        del needs[ordered[-1]]
    return ordered


def _notice(snapshot: Snapshot, cell: Cell, entries: Mapping[_Key, Entry], wording: Wording) -> str:
    sentences = [wording.notice.format(model=cell.model, method=cell.method)]
    results = snapshot.manifest.results if snapshot.manifest else []
    own = [each for each in results if each.id.experiment == cell.experiment]
    extracted = query_results(snapshot.store, tables.EXTRACTED, own, _EXTRACTED_THEOREMS)
    if left_out := sum(key not in entries for key in extracted):
        sentences.append(wording.limited.format(left_out=left_out, total=len(extracted)))
    if any(each.status == "ok" and each.rests_on_sorry is None for each in entries.values()):
        sentences.append(wording.unknown_foundations)
    return " ".join(sentences)
