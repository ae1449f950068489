"""Translated declarations as Markdown, in which no reply can become HTML, a link or a heading."""

import re
from collections.abc import Sequence
from itertools import groupby

from proofmill.studies.lean.book.html_labels import LABELS
from proofmill.studies.lean.book.wording import WORDING, kinds, marks
from proofmill.studies.lean.proofs import Theorem
from proofmill.studies.lean.quoting import fenced, one_line
from proofmill.studies.lean.translate.prose import Prose
from proofmill.studies.lean.translate.translator import Translation

# Spaces, unlike escapes, mean the same in plain text, in TeX and in code.
_SPACED = (
    (re.compile(r"(?<=[\w)])<(?=[A-Za-z])"), " < "),
    (re.compile(r"<(?=[A-Za-z/!?]|[^\s<>]*@)"), "< "),
    # GitHub makes links of bare addresses.
    (re.compile(r"(?<=\w:)(?=//)|(?<=www)(?=\.)|(?<=[\w.+-])(?=@[\w-]+\.)", re.I), " "),
    (re.compile(r"\](?=[(:])"), "] "),
    (re.compile(r"(?<=[\w)])\*(?=[\w(])"), " * "),
    # A no-break space keeps a line of these from underlining a heading.
    (re.compile(r"^([ \t>]*(?:=+|-+))[ \t]*$", re.M), "\\1\N{NO-BREAK SPACE}"),
)
_BLOCK_OPENER = re.compile(r"^([ \t>*+\d.)-]*)(?=```|~~~|#)", re.M)


def sections(results: Sequence[tuple[Theorem, Translation | Prose | None]], language: str) -> str:
    """If there are several files, each gets a heading."""
    has_several = len({declaration.file for declaration, _ in results}) > 1
    blocks = []
    for file, own in groupby(results, key=lambda result: result[0].file):
        blocks += [f"# {inert(one_line(file))}"] if has_several else []
        blocks += (_section(*result, language) for result in own)
    return "\n\n".join(blocks)


def _section(theorem: Theorem, translation: Translation | Prose | None, language: str) -> str:
    labels = LABELS[language]
    formal = theorem.statement if theorem.kind == "theorem" else theorem.source
    blocks = [f"## {inert(one_line(theorem.name))}", fenced(formal.strip(), "lean")]
    if theorem.status == "ok" and (warning := marks(theorem, labels)):
        blocks.append(f"**⚠ {inert(one_line(warning))}**")
    if translation is None:
        cause = "uses `sorry`" if theorem.status == "sorry" else "has an error"
        blocks.append(f"*Not translated: it {cause}.*")
        if theorem.message:
            blocks.append(fenced(theorem.message.strip(), "text"))
    elif isinstance(translation, Prose):
        blocks += _labelled(kinds(labels)[theorem.kind], translation, language)
    else:
        blocks += _labelled(labels.theorem, translation.statement, language)
        blocks += _labelled(labels.proof, translation.proof, language)
    return "\n\n".join(blocks)


def inert(text: str) -> str:
    """Adds spaces and backslashes, so that Markdown shows `text` as it was written."""
    text = re.sub(r"\r\n?", "\n", text)
    for pattern, spaced in _SPACED:
        text = pattern.sub(spaced, text)
    return _BLOCK_OPENER.sub(r"\1\\", text)


def _labelled(label: str, prose: Prose, language: str) -> list[str]:
    parts = [inert(prose.usable)] if prose.usable else []
    if prose.status != "ok":
        parts.append(f"*{WORDING[language].shortfalls[prose.status]}*")
    return [f"**{label}.** {' '.join(parts)}"] if parts else []
