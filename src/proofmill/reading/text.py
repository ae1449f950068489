"""Reads a text file in whichever encoding it was saved."""

import codecs
import re
from pathlib import Path

from proofmill.errors import UserError
from proofmill.reading.sources import SIZE_LIMIT, check_size

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_BINARY = {
    b"PK\x03\x04": "is an Excel workbook or a zip archive. Save it as CSV UTF-8, or unpack it.",
    b"\xd0\xcf\x11\xe0": "is an Excel or Word file. Save it as CSV UTF-8 or plain text.",
    b"\x1f\x8b": "is compressed with gzip. Unpack it first.",
    b"\x28\xb5\x2f\xfd": "is compressed with zstd. Unpack it first.",
    b"%PDF-": "is a PDF, where text is expected. Save its content as text.",
}
_SAMPLE = 65_536
_NON_ASCII_RUN = re.compile(r"([A-Za-z]?)([^\x00-\x7f]+)(?=([A-Za-z]?))")
_KANA_OR_FULL_WIDTH = re.compile("[\u3000-\u30ff\uff01-\uff5e]")


def read_text(path: Path, name: str | None = None, limit: int = SIZE_LIMIT) -> str:
    """The file's text, with `\\n` for every line end. `name` stands for the file in messages."""
    name = name or str(path)
    try:
        check_size(path, name, limit)
        data = path.read_bytes()
    except OSError as error:
        raise UserError(f"{name}: cannot be read: {error.strerror}.") from error
    for signature, complaint in _BINARY.items():
        if data.startswith(signature):
            raise UserError(f"{name}: {complaint}")

    encoding = _encoding(data)
    try:
        text = _plain_newlines(data.decode(encoding)).lstrip("\ufeff")
    except UnicodeDecodeError as error:
        line = _plain_newlines(data[: error.start].decode(encoding)).count("\n") + 1
        raise UserError(
            f"{name}, line {line}: byte 0x{data[error.start]:02X} is not valid {encoding.upper()}. "
            "Retype that character, and save the file as UTF-8."
        ) from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise UserError(f"{name}, line {line}: holds binary data. Save the file as UTF-8 text.")
    return text


def _plain_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _encoding(data: bytes) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    if b"\0" in data[:_SAMPLE]:
        return _unmarked_utf16(data[:_SAMPLE]) or "latin-1"
    readable = data.decode("utf-8", errors="ignore")
    bad_bytes = len(data) - len(readable.encode())
    good_characters = len(readable) - len(readable.encode("ascii", errors="ignore"))
    if good_characters >= bad_bytes:
        return "utf-8"
    return "cp932" if _is_japanese(data) else "cp1252"


def _unmarked_utf16(sample: bytes) -> str | None:
    """In UTF-16, each ASCII character has a zero byte, always on the same side."""
    even, odd = sample[::2].count(0), sample[1::2].count(0)
    if max(even, odd) < max(2, 2 * min(even, odd), len(sample) / 500):
        return None
    return "utf-16-le" if odd > even else "utf-16-be"


def _is_japanese(data: bytes) -> bool:
    """Misread as Shift-JIS, accents and curly quotes become stray kanji within Latin words."""
    votes = 0
    for match in _NON_ASCII_RUN.finditer(data.decode("cp932", errors="replace")):
        before, run, after = match.groups()
        if _KANA_OR_FULL_WIDTH.search(run):
            votes += len(run)
        elif before or after or "\ufffd" in run:
            votes -= 1
        else:
            high_bytes = sum(byte > 0x7F for byte in run.encode("cp932"))
            votes += 1 if high_bytes > 1 else 0
    return votes > 0
