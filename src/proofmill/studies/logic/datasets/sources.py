"""Turns an experiment's source files, or none, into its samples.

Each file's kind is recognised by its content: AAC's JSONL records, the config of AAC's generator
(as plain JSON), FOLIO, or your own table. An argument that appears twice is kept once, with a
warning.

Related arguments form a *cluster*, for intervals and tests. Twins are one cluster, and so are
records with the same `premises`. To state your own clusters, add a column `cluster`. Rows with
equal values are one cluster, across all of an experiment's files.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import lru_cache, partial
from operator import attrgetter

from proofmill.errors import Problem, UserError
from proofmill.extend.evaluation.dataset import Contents, Item, distinct
from proofmill.extend.evaluation.item_tables import LazyTables, frame_of
from proofmill.extend.job import Job, Tables
from proofmill.reading.mapping import ColumnMap, as_id
from proofmill.reading.records import Record, loosely
from proofmill.reading.sources import SourceFile
from proofmill.reading.text import read_source
from proofmill.studies.logic.datasets.aac.config import looks_like_config, read_config
from proofmill.studies.logic.datasets.aac.generator import config_makers
from proofmill.studies.logic.datasets.built_in.generator import Maker, built_in_makers, draw_twins
from proofmill.studies.logic.datasets.chains import generator
from proofmill.studies.logic.datasets.folio import looks_like_folio, read_folio
from proofmill.studies.logic.datasets.rows import read_rows
from proofmill.studies.logic.datasets.samples import LABELS, VALID, Sample
from proofmill.studies.logic.datasets.selection import balanced
from proofmill.studies.logic.fol.jsonfol import Argument
from proofmill.studies.logic.fol.notation.formulas import show
from proofmill.studies.logic.fol.notation.listing import write_listing
from proofmill.studies.logic.settings import Generate
from proofmill.studies.logic.tables import GOLD_FORMULAS, SAMPLES

GENERATED_PER_SCHEME = 20
_NO_SCHEMES = (
    "per_scheme keeps all records with three labels, such as FOLIO's. Use limit for fewer."
)
_UNMAPPED = ColumnMap()
_TARGETS = ("label", "premises-FOL", "conclusion-FOL")
# Columns that give the answer away even where they are not the ones that are scored.
_TELLING = {loosely(name) for name in (*_TARGETS, "split_extended", "split_inversed")}
_DESCRIBED = ("scheme_id", "schema", "variant", "domain", "label")
_DESCRIBED_CHAINS = ("depth", "language", "edit_kind", "edit_distance", "belief", "label")
_FIELDS = {count: {"label_count": count} for count in (2, 3)}


@dataclass(frozen=True, slots=True, kw_only=True)
class SampleItem(Item):
    sample: Sample
    turn: int = 0
    """When a generator made its pair."""


def load(
    job: Job, *, mapping: ColumnMap, per_scheme: int | None, seed: int
) -> Contents[SampleItem]:
    items, problems = read_samples(job.files, mapping, per_scheme=per_scheme, seed=seed)
    job.report(problems)
    return Contents(items, rows=_rows)


def load_generated(job: Job, *, generate: Generate, seed: int, period: str) -> Contents[SampleItem]:
    """`plan` names the parameter that changed, so each is called as the user knows it."""
    draw = str(seed) if period == "never" else f"{seed}/{period}"
    items = [
        _item(sample, "generate", _as_record(sample, sample.sample_id, _DESCRIBED_CHAINS))
        for sample in generator.generate(generate, draw)
    ]
    return Contents(items, rows=_rows)


def load_examples(job: Job, *, mapping: ColumnMap, seed: int) -> Iterator[Item]:
    """An example also has its gold formulas in both notations, where they are known."""
    for item in load(job, mapping=mapping, per_scheme=None, seed=seed).items:
        gold = {}
        if formulas := item.sample.formulas:
            argument = Argument.model_validate_json(formulas)
            listing = write_listing(map(show, argument.premises), show(argument.conclusion))
            gold = {"jsonfol": formulas, "fol": listing}
        yield replace(item, fields={**item.fields, **gold})


def read_samples(
    files: Sequence[SourceFile],
    mapping: ColumnMap = _UNMAPPED,
    *,
    per_scheme: int | None,
    seed: int,
) -> tuple[list[SampleItem], list[Problem]]:
    """The samples, and what was wrong with the files. No files: the built-in ones."""
    pairs = (per_scheme or GENERATED_PER_SCHEME) // 2
    found = [] if files else _generated(built_in_makers(), "built-in samples", pairs, seed)
    problems: list[Problem] = []
    for file in files:
        try:
            more, faults = _read(file, mapping, pairs, seed)
        except UserError as error:
            more, faults = [], [Problem.of_file(file.name, error)]
        found += more
        problems += faults

    found, repeats = distinct(found, merit=_detail)
    problems += repeats
    if not found:
        raise UserError(str(min(problems, key=lambda problem: problem.warning)))
    if per_scheme is not None:
        turns = {each.sample.pair_id: each.turn for each in found}
        whole = [each for each in found if each.sample.label_count == len(LABELS)]
        drawn = {each.id: each for each in found if each.sample.label_count < len(LABELS)}
        chosen, shortfall = balanced(
            (each.sample for each in drawn.values()), per_scheme, seed, turns
        )
        found = [*(drawn[sample.sample_id] for sample in chosen), *whole]
        problems += shortfall
        if whole:
            problems.append(Problem("", "", _NO_SCHEMES, warning=True))
    # Where a limit parts a pair of twins, the valid one stays.
    return sorted(found, key=lambda each: each.target != VALID), problems


def _read(
    file: SourceFile, mapping: ColumnMap, pairs: int, seed: int
) -> tuple[list[SampleItem], list[Problem]]:
    text, warnings = _text_of(file)
    if text is not None and looks_like_config(text):
        makers, problems = config_makers(read_config(text, file.name), file.name)
        return _generated(makers, file.name, pairs, seed), [*warnings, *problems]
    has_formulas = mapping.columns.keys() & {"premises_fol", "conclusion_fol"}
    is_folio = has_formulas or (
        "text" not in mapping.columns and looks_like_folio(file, text, mapping)
    )
    read = read_folio if is_folio else read_rows
    del text  # It may be hundreds of megabytes, and is read again.
    items, problems, without_id = [], [], []
    for record, sample in read(file, mapping, problems):
        if "id" in mapping.columns:
            if not (own := as_id(record.fields["id"])):
                without_id.append(Problem(file.name, record.place, "the id is empty. Fill it in."))
                continue
            sample = _with_id(sample, own)
        items.append(_item(sample, file.name, record))
    return items, problems + without_id


def _with_id(sample: Sample, own: str) -> Sample:
    """Equal texts keep their cluster. The invalid twin of an AAC record gets a suffix."""
    is_twin = sample.sample_id != sample.pair_id
    return replace(sample, sample_id=f"{own}/twin" if is_twin else own, pair_id=own)


def _text_of(file: SourceFile) -> tuple[str | None, list[Problem]]:
    try:
        return read_source(file)
    except UserError:  # It may be Parquet; if not, the table reader names the fault.
        return None, []


def _generated(makers: Mapping[str, Maker], name: str, pairs: int, seed: int) -> list[SampleItem]:
    return [
        _item(sample, name, _as_record(sample, f"scheme {scheme_id}", _DESCRIBED), turn)
        for scheme_id, make in makers.items()
        for turn, twins in enumerate(draw_twins(make, scheme_id, pairs, seed))
        for sample in twins
    ]


def _as_record(sample: Sample, place: str, columns: Sequence[str]) -> Record:
    """A generated sample has the columns that describe it."""
    return Record(
        place, {}, {name: getattr(sample, name) for name in columns}, {"label": ["label"]}
    )


def _item(sample: Sample, file: str, record: Record, turn: int = 0) -> SampleItem:
    return SampleItem(
        sample.sample_id,
        sample.text,
        sample.label,
        fields=_FIELDS[sample.label_count],
        pair=sample.pair_id,
        file=file,
        place=record.place,
        cluster=sample.cluster_id,
        columns=record.source,
        target_columns=_telling(tuple(record.source), *record.written(*_TARGETS)),
        sample=sample,
        turn=turn,
    )


@lru_cache
def _telling(header: tuple[str, ...], *targets: str) -> tuple[str, ...]:
    return *targets, *(name for name in header if loosely(name) in _TELLING)


def _detail(item: SampleItem) -> int:
    """Of two copies of one text, the better described is kept."""
    return sum(getattr(item.sample, each.name) is not None for each in fields(Sample))


def _rows(items: Sequence[SampleItem]) -> Tables:
    columns = {each.name: attrgetter(f"sample.{each.name}") for each in fields(Sample)}
    columns["gold"] = columns["formulas"]
    return LazyTables(
        {each: partial(frame_of, each, items, columns) for each in (SAMPLES, GOLD_FORMULAS)}
    )
