"""Turns an experiment's source files, or none, into its samples."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from proofmill.errors import Problem, UserError, plural
from proofmill.reading.sources import SourceFile
from proofmill.reading.text import read_source
from proofmill.studies.logic.datasets.aac.config import looks_like_config, read_config
from proofmill.studies.logic.datasets.aac.generator import config_makers
from proofmill.studies.logic.datasets.built_in.generator import Maker, built_in_makers, draw_twins
from proofmill.studies.logic.datasets.folio import looks_like_folio, read_folio
from proofmill.studies.logic.datasets.rows import read_rows
from proofmill.studies.logic.datasets.samples import LABELS, Sample
from proofmill.studies.logic.datasets.selection import balanced, limited

GENERATED_PER_SCHEME = 20
_NO_SCHEMES = (
    "per_scheme keeps all records with three labels, such as FOLIO's. Use limit for fewer."
)


@dataclass(frozen=True, slots=True)
class _Found:
    sample: Sample
    file: str
    place: str
    turn: int = 0

    @property
    def where(self) -> str:
        return f"{self.file}, {self.place}"


def load_samples(
    files: Sequence[SourceFile], *, per_scheme: int | None, limit: int | None, seed: int
) -> tuple[list[Sample], list[Problem]]:
    """The samples, sorted by id, and what was wrong with the files. No files: the built-in ones."""
    pairs = (per_scheme or GENERATED_PER_SCHEME) // 2
    found = [] if files else _generated(built_in_makers(), "built-in samples", pairs, seed)
    problems: list[Problem] = []
    for file in files:
        try:
            more, faults = _read(file, pairs, seed)
        except UserError as error:
            more, faults = [], [Problem.of_file(file.name, error)]
        found += more
        problems += faults

    found, repeats = _distinct(found)
    problems += repeats
    samples = [each.sample for each in found]
    if not samples:
        raise UserError(str(min(problems, key=lambda problem: problem.warning)))
    if per_scheme is not None:
        turns = {each.sample.pair_id: each.turn for each in found}
        whole = [sample for sample in samples if sample.label_count == len(LABELS)]
        drawn = (sample for sample in samples if sample.label_count < len(LABELS))
        samples, shortfall = balanced(drawn, per_scheme, seed, turns)
        samples += whole
        problems += shortfall
        if whole:
            problems.append(Problem("", "", _NO_SCHEMES, warning=True))
    if limit is not None:
        samples = limited(samples, limit, seed)
    return sorted(samples, key=lambda sample: sample.sample_id), problems


def _read(file: SourceFile, pairs: int, seed: int) -> tuple[list[_Found], list[Problem]]:
    text, warnings = _text_of(file)
    if text is not None and looks_like_config(text):
        makers, problems = config_makers(read_config(text, file.name), file.name)
        return _generated(makers, file.name, pairs, seed), [*warnings, *problems]
    read = read_folio if looks_like_folio(file, text) else read_rows
    del text  # It may be hundreds of megabytes, and is read again.
    placed, problems = read(file)
    return [_Found(sample, file.name, place) for place, sample in placed], problems


def _text_of(file: SourceFile) -> tuple[str | None, list[Problem]]:
    try:
        return read_source(file)
    except UserError:  # It may be Parquet; if not, the table reader names the fault.
        return None, []


def _generated(makers: Mapping[str, Maker], name: str, pairs: int, seed: int) -> list[_Found]:
    return [
        _Found(sample, name, f"scheme {scheme_id}", turn)
        for scheme_id, make in makers.items()
        for turn, twins in enumerate(draw_twins(make, scheme_id, pairs, seed))
        for sample in twins
    ]


def _distinct(found: list[_Found]) -> tuple[list[_Found], list[Problem]]:
    """Each text once, in its best-described copy; none whose labels conflict."""
    by_text: dict[str, list[_Found]] = defaultdict(list)
    for each in found:
        by_text[each.sample.sample_id].append(each)
    kept, problems = [], []
    repeats: dict[str, list[tuple[_Found, _Found]]] = defaultdict(list)
    for first, *others in by_text.values():
        if rival := next((o for o in others if o.sample.label != first.sample.label), None):
            message = (
                f"this text is labelled {rival.sample.label} here and {first.sample.label} at "
                f"{first.where}, so it is left out. Correct one label."
            )
            problems.append(Problem(rival.file, rival.place, message))
            continue
        kept.append(max(first, *others, key=_detail) if others else first)
        for other in others:
            repeats[other.file].append((other, first))
    for (repeat, first), *rest in repeats.values():
        more = f", as with {plural(len(rest), 'more repeat')} in this file" if rest else ""
        message = f"repeats the text at {first.where}. It is kept once{more}."
        problems.append(Problem(repeat.file, repeat.place, message, warning=True))
    return kept, problems


def _detail(found: _Found) -> int:
    return sum(value is not None for value in vars(found.sample).values())
