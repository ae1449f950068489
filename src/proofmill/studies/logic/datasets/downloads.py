"""The logic study's public inputs, each pinned to a commit and a checksum."""

from proofmill.errors import UserError
from proofmill.extend.downloads import Download, Release, has_sha256

_GITHUB = "https://raw.githubusercontent.com"
_AAC = f"{_GITHUB}/debatelab/aacorpus/5ef575930ef1cc5ae6086b0ce9c8535ef4ea09ab"
_FOLIO = f"{_GITHUB}/Yale-LILY/FOLIO/5d7bb84c7edab3fb358e057d2807f19cf5cf5e2d/data/v0.0"

_AAC_TEST = Download(
    f"{_AAC}/conf_syllogistic_corpus-02.json",
    "aac/conf_syllogistic_corpus-02.json",
    has_sha256("974961f0232b0cdbd7b7d1458837b0c885ec4d670bcb0023a6dd4e4a9f0e5407"),
)
_AAC_TRAINING = Download(
    f"{_AAC}/conf_syllogistic_corpus-01.json",
    "aac-training/conf_syllogistic_corpus-01.json",
    has_sha256("20ad04828e4b64e83fd90ab9631feeaf02020a9405e1b7f369c32d2472aa7e33"),
)
_FOLIO_VALIDATION = Download(
    f"{_FOLIO}/folio-validation.jsonl",
    "folio/folio-validation.jsonl",
    has_sha256("6922c988ef10987bd6545568ee8e63e897af80994591fa20539767da58f8e3d1"),
)


def aac(year: str | None) -> Release:
    _refuse_year("aac", year)
    return Release(
        [_AAC_TEST, _AAC_TRAINING],
        "AAC's generator configs, by Betz, Voigt and Richardson. Licence: Apache-2.0.",
        {"source": _AAC_TEST.name, "train_source": _AAC_TRAINING.name},
    )


def folio(year: str | None) -> Release:
    _refuse_year("folio", year)
    return Release(
        [_FOLIO_VALIDATION],
        "FOLIO's validation set, v0.0, by Han et al. Licence: CC BY-SA 4.0.",
        {"source": _FOLIO_VALIDATION.name},
    )


def _refuse_year(name: str, year: str | None) -> None:
    if year is not None:
        raise UserError(f"{name} has no years. Leave out '{year}'.")
