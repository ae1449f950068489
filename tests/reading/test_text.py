import gzip
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from proofmill.errors import UserError
from proofmill.reading.sources import SourceFile
from proofmill.reading.text import codec_name, read_source, read_text

JAPANESE = ["問,解答\n憲法,１\n", "すべての人は死ぬ。\n", "label\n正\n", "subject\n民法\n"]
WESTERN = ["don’t\n", "café au lait\n", "“I’m here”\n", "Größe, École\n", "ça va\n", "£5 – ½\n"]
UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
OTHERS = [
    ("鳥は空を飛ぶ。ペンギンは鳥である。\n", "euc-jp"),
    ("没有鱼会飞。鲸鱼不是鱼。\n", "gbk"),
    ("あるカラスはくろい。どのハトもくろくない。\n", "cp932"),
    ("∀x (P(x) → Q(x)) ∧ ∃x (P(x) ∨ R(x))\n" * 9, "cp932"),
]


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("text") / "a"

    def read(data, encoding=None):
        path.write_bytes(data)
        return read_source(SourceFile(path, "a", encoding=encoding, encoding_option="--encoding"))

    return read


@pytest.mark.parametrize(
    ("text", "encoding"),
    [(text, "cp932") for text in JAPANESE]
    + [(text, "cp1252") for text in WESTERN]
    + [(text, encoding) for text in (JAPANESE[0], WESTERN[0]) for encoding in UNICODE]
    + OTHERS,
)
def test_the_encoding_is_found(tmp_path, text, encoding):
    path = tmp_path / "a"
    path.write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert read_text(path) == text


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("é é\r\nb\r".encode() + b"\xe9", "a.csv, line 3: byte 0xE9"),
        (b"PK\x03\x04", "Save it as CSV"),
        (gzip.compress(b"a", mtime=0), "gzip"),
        (b"%PDF-1.7", "is a PDF"),
        (b"\x89PNG\0\0\0\0\x81", "binary"),
        (b"a" * 101, "over the limit"),
    ],
)
def test_what_is_not_text_is_refused(tmp_path, data, message):
    (tmp_path / "a").write_bytes(data)
    with pytest.raises(UserError, match=message):
        read_text(tmp_path / "a", "a.csv", limit=100)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(UserError, match="gone: cannot be read"):
        read_text(tmp_path / "gone")


@pytest.mark.parametrize("marks", ["○", "△", "×", "○△×", "〇◯", "ｘ", "１"])
@pytest.mark.parametrize("rows", [1, 7, 400])
def test_a_few_symbols_in_shift_jis_are_enough(read, marks, rows):
    rng = Random(rows)
    text = "".join(f"point-{n},Uses induction.,{rng.choice(marks)}\n" for n in range(rows))
    assert read(text.replace("\n", "\r\n").encode("cp932"))[0] == text


@pytest.mark.parametrize(
    ("last", "encoding"), [("鳥は飛ぶ。", "cp932"), ("Émile’s café", "cp1252"), ("é", "utf-8")]
)
def test_the_first_byte_that_is_not_ascii_may_come_late(read, last, encoding):
    text = "All owls hoot.,true\n" * 20_000 + f"{last}\n"
    assert read(text.encode(encoding))[0] == text


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\r")), st.booleans())
def test_utf_8_is_never_read_as_anything_else(read, text, declared):
    assert read(f"a{text}".encode(), "cp932" if declared else None) == (f"a{text}", [])


def test_a_guess_is_named_with_what_it_gives_and_how_to_override_it(read):
    _, [warning] = read("text\n\nSo 鳥は飛ぶ。\n魚は泳ぐ。\n".encode("cp932"))
    assert warning.warning
    assert str(warning).startswith("a, line 3: is not UTF-8, and is read as cp932")
    assert "'鳥は飛ぶ。'" in warning.message
    assert "set --encoding" in warning.message


@pytest.mark.parametrize(
    ("text", "saved_as", "declared"),
    [
        ("Chloë’s “résumé”", "mac-roman", "Macintosh"),
        ("Все совы спят.", "cp1251", "windows-1251"),
        ("①と②", "cp932", "Shift-JIS"),
        ("鳥", "utf-16-be", "UTF-16BE"),
    ],
)
def test_a_declared_encoding_is_used_without_a_warning(read, text, saved_as, declared):
    assert read(text.encode(saved_as), codec_name(declared)) == (text, [])


@pytest.mark.parametrize(
    ("data", "declared", "fault"),
    [
        (b"a\r\nb\r\n\x81 ", "cp932", "line 3: byte 0x81 is not valid cp932"),
        (b"a\ncaf\xe9", "utf-8", "line 2: byte 0xE9 is not valid utf-8"),
        ("Tam’s owl\n".encode() * 99 + b"caf\xe9 x", None, "line 100: byte 0xE9"),
        (b"\xef\xbb\xbfa\n\xe9 b", None, "line 2: byte 0xE9"),
        ("鳥は飛ぶ。".encode() * 20 + b"\n\xe9 b", None, "line 2: byte 0xE9 is not valid utf-8"),
    ],
)
def test_a_byte_that_does_not_fit_is_named(read, data, declared, fault):
    with pytest.raises(UserError, match=f"a, {fault}.*set --encoding"):
        read(data, declared)


@pytest.mark.parametrize("name", ["", "klingon", "base64", "rot13", "a\0", "iso-2022-jp", "utf-7"])
def test_an_unusable_encoding_is_refused(name):
    with pytest.raises(ValueError, match=r"unknown encoding|save them as UTF-8"):
        codec_name(name)
