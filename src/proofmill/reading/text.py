"""Reads a text file in whichever encoding it was saved.

A file that is valid UTF-8 is always read as UTF-8, and a stray byte in one is an error. For any
other file, [chardet](https://github.com/chardet/chardet) chooses among UTF-16, UTF-32, Shift-JIS
(`cp932`), EUC-JP, GBK (`gb18030`) and Windows-1252. A warning names the choice and quotes the text
that it gives, and `plan` shows this before anything is paid for. The guess is wrong for any other
encoding, such as Mac Roman or Windows-1251, and may be wrong for a file with few characters beyond
ASCII.

An experiment's `encoding` replaces the guess for every file that it names. It takes any name that
Python knows, except 7-bit encodings such as ISO-2022-JP. `label import` takes `--encoding`. If the
config, a prompt or an SQL file is misread, save it as UTF-8.
"""

import codecs
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from proofmill.errors import BadFile, Problem, UserError
from proofmill.reading.sources import SIZE_LIMIT, SourceFile, check_size, find_sources

# Mac Roman, Windows-1251, Korean and Big5 are left out: chardet takes some files in Shift-JIS and
# Windows-1252 for them.
_CANDIDATES = (
    *("utf-8", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"),
    *("cp932", "euc-jp", "gb18030", "cp1252"),
)
_MAX_SNIPPETS = 128
_NON_ASCII_BYTES = re.compile(rb"[A-Za-z ]{0,6}(?:[\x80-\xff]+.?)+[a-z ]{0,6}")
_NON_ASCII_TEXT = re.compile(r"[^\x00-\x7f].{0,30}")
_BINARY = {
    b"PK\x03\x04": "is an Excel workbook or a zip archive. Save it as CSV UTF-8, or unpack it.",
    b"\xd0\xcf\x11\xe0": "is an Excel or Word file. Save it as CSV UTF-8 or plain text.",
    b"\x1f\x8b": "is compressed with gzip. Unpack it first.",
    b"\x28\xb5\x2f\xfd": "is compressed with zstd. Unpack it first.",
    b"%PDF-": "is a PDF, where text is expected. Save its content as text.",
}


def read_source(file: SourceFile, limit: int = SIZE_LIMIT) -> tuple[str, list[Problem]]:
    """The file's text, with `\\n` for every line end, and a warning if its encoding was guessed."""
    data = _read_bytes(file, limit)
    known = "utf-8" if _is_utf8(data, allow_strays=not file.encoding) else file.encoding
    encoding = known or _guess_encoding(data)
    if encoding is None:
        raise BadFile(file.name, "", _binary_complaint(file))
    text = _decode(data, encoding, file)
    del data  # It may be hundreds of megabytes, and the next steps may copy the text.
    text = _plain_newlines(text).lstrip("\ufeff")
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise BadFile(file.name, f"line {line}", _binary_complaint(file))
    return text, [] if known else [_guess_warning(file, encoding, text)]


def read_text(path: Path, name: str | None = None, limit: int = SIZE_LIMIT) -> str:
    """The file's text without its warnings, which `encoding_warnings` can report instead."""
    return read_source(SourceFile(path, name or str(path)), limit)[0]


def encoding_warnings(root: Path, *patterns: str) -> Iterator[Problem]:
    """A warning for each file that the patterns name and that is not UTF-8."""
    for pattern in patterns:
        # Whatever needs a file reports that it is missing or cannot be read.
        with suppress(UserError):
            for file in find_sources([pattern], root, ()):
                with suppress(UserError):
                    yield from read_source(SourceFile(file.path, file.name))[1]


def codec_name(name: str) -> str:
    """Python's name for an encoding that a user declares. Raises `ValueError` for a bad one."""
    try:
        codec, encoded = codecs.lookup(name).name, "é漢".encode(name, errors="ignore")
    except (LookupError, ValueError):
        raise ValueError(
            f"unknown encoding {name[:40]!r}; write one such as cp932, cp1252 or mac-roman"
        ) from None
    if encoded and encoded.isascii():
        raise ValueError(
            f"files in {codec} pass for UTF-8 and would be misread; save them as UTF-8"
        )
    # What Windows calls Shift-JIS has more characters than the standard, such as ①.
    return "cp932" if codec == "shift_jis" else codec


def _read_bytes(file: SourceFile, limit: int) -> bytes:
    try:
        check_size(file.path, file.name, limit)
        data = file.path.read_bytes()
    except OSError as error:
        raise BadFile(file.name, "", f"cannot be read: {error.strerror}.") from error
    for signature, complaint in _BINARY.items():
        if data.startswith(signature):
            raise BadFile(file.name, "", complaint)
    return data


def _is_utf8(data: bytes, *, allow_strays: bool) -> bool:
    """Whether `data` is UTF-8, if need be apart from a few stray bytes.

    It is better to report those than to guess another encoding, which would garble all the rest.
    """
    with suppress(UnicodeDecodeError):
        return "\0" not in data.decode()
    text = data.decode(errors="ignore")
    stray_bytes = len(data) - len(text.encode())
    beyond_ascii = len(text) - len(text.encode("ascii", errors="ignore"))
    return stray_bytes <= (beyond_ascii if allow_strays else 0) and "\0" not in text


def _guess_encoding(data: bytes) -> str | None:
    """The likeliest encoding, or None for binary data."""
    import chardet

    # chardet reads only the start of its input, so it is not shown ASCII text or repeats.
    # In UTF-16, the zero bytes of ASCII text are the evidence.
    if b"\0" not in data:
        found = islice(_NON_ASCII_BYTES.finditer(data), _MAX_SNIPPETS)
        data = b"\n".join(dict.fromkeys(match[0] for match in found))
    return chardet.detect(
        data,
        include_encodings=_CANDIDATES,
        no_match_encoding="cp932",
        compat_names=False,
    )["encoding"]


def _decode(data: bytes, encoding: str, file: SourceFile) -> str:
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        before = data[: error.start].decode(encoding, errors="replace")
        line = _plain_newlines(before).count("\n") + 1
        raise BadFile(
            file.name,
            f"line {line}",
            f"byte 0x{data[error.start]:02X} is not valid "
            f"{encoding}. Retype that character, or {_remedy(file)}.",
        ) from None


def _plain_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _guess_warning(file: SourceFile, encoding: str, text: str) -> Problem:
    """A warning that quotes the first characters that were guessed, so a wrong guess shows."""
    match = _NON_ASCII_TEXT.search(text)
    line = text.count("\n", 0, match.start() if match else 0) + 1
    quoted = f", which gives {match[0]!r}" if match else ""
    message = f"is not UTF-8, and is read as {encoding}{quoted}. If that is wrong, {_remedy(file)}."
    return Problem(file.name, f"line {line}", message, warning=True)


def _binary_complaint(file: SourceFile) -> str:
    return f"holds binary data. If it is text, {_remedy(file)}."


def _remedy(file: SourceFile) -> str:
    option = f"set {file.encoding_option} to its encoding (cp932, mac-roman, …), or "
    return f"{option if file.encoding_option else ''}save the file as UTF-8"
