from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from proofmill.errors import UserError
from proofmill.reading.sources import SourceFile
from proofmill.studies.exam.years import year_in, year_of

SPELLINGS = {
    2024: "2024 ２０２４年度 exam2024 R6 r06 Ｒ６ R6_kenpo.pdf r6kenpo reiwa-6 令和6年 令和６年 "
    "令和六年 ㋿6年 令和6年(2024) 2024R6 2024_001421187.pdf R6_2026-01-05",
    2019: "令和元年 R1 R元 H31 平成三十一年",
    2018: "H30 平30 平成30年 平成三十年 heisei30",
    2028: "令和十年 R10 令10 二〇二八年",
    None: "001421187.pdf 001202400 20240714 2026-01-05 2026-1-5 a2024f9 9c2024e1b7 x7R6k2 "
    "3fa85f64-2024-4562-b3fc-2c963f66afa6 R0 H45 法令6 令和十十年 2019-2023 R5_2024 "
    "paper6 march30",
}


@pytest.mark.parametrize(
    ("text", "year"), [(text, year) for year, texts in SPELLINGS.items() for text in texts.split()]
)
def test_spellings(text, year):
    assert year_in(text) == year


@given(st.text("0123456789abcdef", min_size=7))
def test_an_id_or_a_hash_is_never_a_year(name):
    assert year_in(f"{name}.pdf") is None


@given(st.text("令和平成元十〇六rh206 -_年"))
def test_any_text_gives_a_plausible_year_or_none(text):
    assert year_in(text) in {None, *range(1989, 3018)}


@pytest.mark.parametrize(
    ("path", "name", "year"),
    [
        ("/w/2023/R6.pdf", "2023/R6.pdf", 2024),
        ("/w/2019-2024/R5/a/b/c/1.pdf", "2019-2024/R5/a/b/c/1.pdf", 2023),
        ("/H30/exams/1.pdf", "exams/1.pdf", 2018),
        ("/data/2024/keys/1.pdf", "/data/2024/keys/1.pdf", 2024),
    ],
)
def test_the_nearest_name_with_a_year_decides(path, name, year):
    assert year_of(SourceFile(Path(path), name)) == year


@pytest.mark.parametrize(
    ("path", "name", "message"),
    [
        ("/backup-2021/w/exams/1.pdf", "exams/1.pdf", "has no year. Put"),
        ("/backup-2021/a/b/1.pdf", "/backup-2021/a/b/1.pdf", "has no year. Put"),
        ("/w/2024/R5-2024.pdf", "2024/R5-2024.pdf", r"several years \(2023, 2024\)"),
    ],
)
def test_no_year_is_guessed(path, name, message):
    with pytest.raises(UserError, match=message):
        year_of(SourceFile(Path(path), name))
