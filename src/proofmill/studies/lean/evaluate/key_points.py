"""Reads key points and reference proofs from the user's files.

In a file of key points, `theorem` is the full name. `file` is needed only if two files share that
name. A sheet may give one `point` a row, in place of a list of `points`.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from proofmill.errors import Problem, suggest
from proofmill.extend.job import Job, Tables
from proofmill.reading.bad_records import BadRecord, skip_if_bad
from proofmill.reading.lists import is_list, lines_in, texts_in
from proofmill.reading.records import read_records
from proofmill.reading.sources import SourceFile
from proofmill.studies.lean.evaluate.tables import KEY_POINTS, REFERENCES
from proofmill.studies.lean.tables import EXTRACTED, THEOREMS, TO_TRANSLATE

Key = tuple[str, str]
"""A file, and a theorem's name in it."""

_COLUMNS: dict[str, Sequence[str]] = {
    "theorem": ("full_name",),
    "file": ("file_path",),
    "points": ("key_points",),
    "point": ("key_point",),
    "reference": ("reference_proof",),
    "written_by": (),
}
_REQUIRED = [("theorem", "points"), ("theorem", "point"), ("theorem", "reference")]
_MAX_SUGGESTIONS = 20  # Each one compares a name with all the theorems.


@dataclass
class GivenPoints:
    """The key points and the reference proof that the user's files give for one theorem."""

    points: dict[str, str | None] = field(default_factory=dict)
    """Each point, and who wrote it."""
    reference: str = ""


def read_given(job: Job, *, has_judge: bool) -> Tables:
    known = [job.read(table) for table in (THEOREMS, EXTRACTED) if table in job.inputs]
    theorems = {row for frame in known for row in frame.select("file", "theorem").iter_rows()}
    given, problems = read_key_points(job.files, theorems)
    job.report(problems)
    points, references = [], []
    for file, theorem in job.read(TO_TRANSLATE).select("file", "theorem").iter_rows():
        each, key = given.get((file, theorem), GivenPoints()), {"file": file, "theorem": theorem}
        points += [
            {**key, "position": position, "point": point, "written_by": writer}
            for position, (point, writer) in enumerate(each.points.items(), 1)
        ]
        if each.reference and not each.points:
            references.append({**key, "reference": each.reference})
            if not has_judge:
                message = "has a reference proof but no key points. Give some, or set `judge`."
                job.report([Problem(file, theorem, message, warning=True)])
    return {KEY_POINTS: points, REFERENCES: references}


def read_key_points(
    files: Iterable[SourceFile], theorems: Iterable[Key]
) -> tuple[dict[Key, GivenPoints], list[Problem]]:
    index = _TheoremIndex(theorems)
    given: dict[Key, GivenPoints] = defaultdict(GivenPoints)
    problems = []
    for file in files:
        records, unread = read_records(file, _COLUMNS, _REQUIRED)
        problems += unread
        for record in records:
            with skip_if_bad(file, record, problems):
                key = index.find(_text(record.fields, "theorem"), _text(record.fields, "file"))
                repeated = _add(given[key], record.fields)
                if repeated:
                    message = f"repeats a key point of '{key[1]}', which counts once."
                    problems.append(Problem(file.name, record.place, message, warning=True))
    return dict(given), problems


def _add(given: GivenPoints, fields: Mapping[str, object]) -> bool:
    """Add a record to what its theorem has, and say whether it repeated a point."""
    points = [*_points(fields), *filter(None, [_text(fields, "point")])]
    reference, writer = _text(fields, "reference"), _text(fields, "written_by")
    if not points and not reference:
        raise BadRecord("has neither a key point nor a reference proof. Give one.")
    if reference and given.reference not in ("", reference):
        raise BadRecord("gives its theorem a second reference proof. Keep one.")
    given.reference = reference or given.reference
    expected = len(given.points) + len(points)
    for point in points:
        given.points.setdefault(point, writer or None)
    return len(given.points) < expected


def _text(fields: Mapping[str, object], column: str) -> str:
    value = fields.get(column)
    if value is not None and not isinstance(value, str):
        raise BadRecord(f"its {column} is not text. Put it in quotes.")
    return (value or "").strip()


def _points(fields: Mapping[str, object]) -> list[str]:
    """The items of a list, or else the lines of a plain cell."""
    value = fields.get("points")
    is_plain = isinstance(value, str) and not is_list(value)
    return lines_in(fields, "points") if is_plain else texts_in(fields, "points")


class _TheoremIndex:
    """Finds the theorem that a record names, or says what is wrong with the name."""

    def __init__(self, theorems: Iterable[Key]) -> None:
        self._files: dict[str, list[str]] = {}
        for file, name in sorted(theorems):
            self._files.setdefault(name, []).append(file)
        self._unknown = 0

    def find(self, name: str, file: str) -> Key:
        """`file` may be empty, or the last parts of a path."""
        if not name:
            raise BadRecord("names no theorem. Give its full name in every row.")
        if name not in self._files:
            raise BadRecord(f"there is no theorem '{name[:200]}'. {self._hint(name[:200])}")
        files = self._files[name]
        path = file.replace("\\", "/").removeprefix("./")
        ending = [each for each in files if not path or each.endswith(f"/{path}")]
        matching = [path] if path in files else ending
        if not matching:
            raise BadRecord(f"'{name}' is not in '{file[:200]}'. {suggest(path[:200], files)}")
        if len(matching) > 1:
            raise BadRecord(
                f"'{name}' is in both {matching[0]} and {matching[1]}. Say which under `file`."
            )
        return matching[0], name

    def _hint(self, name: str) -> str:
        self._unknown += 1
        if self._unknown > _MAX_SUGGESTIONS:
            return "The table lean_theorems has the full names."
        in_a_namespace = [each for each in self._files if each.endswith(f".{name}")]
        return suggest(name, in_a_namespace or self._files)
