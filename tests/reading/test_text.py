import gzip

import pytest

from proofmill.errors import UserError
from proofmill.reading.text import read_text

JAPANESE = ["問,解答\n憲法,１\n", "すべての人は死ぬ。\n", "label\n正\n", "subject\n民法\n"]
WESTERN = ["don’t\n", "café au lait\n", "“I’m here”\n", "Größe, École\n", "ça va\n", "£5 – ½\n"]
UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [(text, "cp932") for text in JAPANESE]
    + [(text, "cp1252") for text in WESTERN]
    + [(text, encoding) for text in (JAPANESE[0], WESTERN[0]) for encoding in UNICODE],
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
