"""One labelled argument: a row of `logic_samples`."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from proofmill.files import digest
from proofmill.studies.logic.datasets.aac.schemes import SCHEMES

VALID = "True"
INVALID = "False"
UNCERTAIN = "Uncertain"
LABELS = (VALID, INVALID, UNCERTAIN)


@dataclass(frozen=True, slots=True, kw_only=True)
class Sample:
    sample_id: str
    pair_id: str
    cluster_id: str
    scheme_id: str | None = None
    schema: str | None = None
    variant: str | None = None
    domain: str | None = None
    opening: str | None = None
    term_group: str | None = None
    text: str
    label: str
    formulas: str | None
    label_count: int = 2
    """It has one of the first so many `LABELS`. With three, False means that it is contradicted."""
    gold_text: str | None = None
    origin: str | None = None
    depth: int | None = None
    language: str | None = None
    chain: list[int] | None = None
    edit_kind: str | None = None
    edit_distance: int | None = None
    edit: str | None = None
    belief: str | None = None
    seed: str | None = None
    distractors: int | None = None


Twins = tuple[Sample, Sample]


def new_sample(
    text: str,
    label: str,
    *,
    cluster_id: str | None = None,
    scheme_id: str | None = None,
    schema: str | None = None,
    variant: str | None = None,
    domain: str | None = None,
    opening: str | None = None,
    formulas: str | None = None,
) -> Sample:
    """A sample that stands alone. A known scheme fills in what was not given."""
    known, sample_id = SCHEMES.get(scheme_id or ""), _id_of(text)
    return Sample(
        sample_id=sample_id,
        pair_id=sample_id,
        cluster_id=cluster_id or sample_id,
        scheme_id=scheme_id,
        schema=schema or (known.schema if known else None),
        variant=variant or (known.variant if known else None),
        domain=domain,
        opening=opening,
        term_group=known.term_group if known else None,
        text=text,
        label=label,
        formulas=formulas,
    )


def with_twin(valid: Sample, text: str, formulas: str | None = None) -> Twins:
    """A valid sample, and the invalid one that differs from it in the conclusion alone."""
    return valid, replace(
        valid, sample_id=_id_of(text), text=text, label=INVALID, formulas=formulas
    )


def cluster_of_premises(premises: Iterable[str]) -> str:
    """Arguments from the same premises stand or fall together, in whatever order they are given."""
    return _id_of("\n".join(sorted(premises)))


def _id_of(text: str) -> str:
    return digest(text)[:16]
