"""Reads replies that are plain prose. No tag or layout is required of them.

A `direct` reply is split into statement and proof at a heading such as "Proof" or 証明, or else
after its first paragraph. With neither, all of it is the proof, and `statement` is null.
"""

import re
from typing import NamedTuple

from proofmill.llm.reply import Reply

_BEST_FIRST = ("ok", "truncated", "unparsed", "refused", "too_long", "error")
_MARKUP = r"[#*_ \t\u3000]{0,8}"
_CUE = re.compile(
    rf"\A{_MARKUP}(?:English|Sentence|Paragraph|Proof|日本語|段落|証明)"
    r"[*_]{0,2}[:：][*_]{0,2}",
    re.I,
)
_END_OF_HEADING = r"[*_]{0,2}(?:[:.：．。][*_]{0,2}|[ \t\r]{0,4}$)"


def _heading(english: str, japanese: str) -> str:
    """A Japanese heading may also stand in brackets, or be set off by emphasis or a wide space."""
    bracketed = rf"[【（(［\[〔](?:{japanese})[】）)］\]〕][*_]{{0,2}}[:：]?"
    set_off = rf"(?:{japanese})(?:\u3000|\*\*\s)"
    return rf"{_MARKUP}(?:(?:{english}|{japanese}){_END_OF_HEADING}|{bracketed}|{set_off})"


_STATEMENT = re.compile(r"\A" + _heading("Theorem|Statement", "定理|命題|主張"), re.I | re.M)
_PROOF = re.compile(r"(?:^|(?<=[.$] )|(?<=[。．]))" + _heading("Proof", "証明"), re.I | re.M)


class Prose(NamedTuple):
    """The text of a reply, and its status."""

    status: str
    text: str | None = None

    @property
    def usable(self) -> str | None:
        """The text, if a summary can be built on it."""
        return self.text if self.status in ("ok", "truncated") else None


FAILED = Prose("error")


def worst(*statuses: str) -> str:
    return max(statuses, key=_BEST_FIRST.index)


def read_prose(reply: Reply) -> Prose:
    """Reads a reply, and drops the prompt's last word if the model began by repeating it."""
    return _prose(reply.status, _CUE.sub("", reply.text.strip()))


def split_proof(whole: Prose) -> tuple[Prose, Prose]:
    """Splits a statement from its proof, at a `Proof` heading or else after the first paragraph.

    Text that has neither is all proof.
    """
    if not whole.usable:
        return Prose(whole.status), whole
    text = _STATEMENT.sub("", whole.usable).strip()
    parts = _PROOF.split(text, maxsplit=1)
    if len(parts) == 1:
        parts = re.split(r"\n[ \t\r]*\n", text, maxsplit=1)
    statement, proof = parts if len(parts) == 2 else ("", text)
    return Prose("ok", statement.strip() or None), _prose(whole.status, proof)


def _prose(status: str, text: str) -> Prose:
    text = text.strip()
    return Prose("unparsed" if status == "ok" and not text else status, text or None)
