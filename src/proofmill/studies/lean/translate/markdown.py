"""A translated theorem as Markdown, in which no reply can become HTML, a link or a heading."""

import re

from proofmill.studies.lean.proofs import Theorem
from proofmill.studies.lean.quoting import fenced, one_line
from proofmill.studies.lean.translate.prose import Prose
from proofmill.studies.lean.translate.translator import Translation

_SHORTFALLS = {
    "truncated": "Cut off at the model's token limit.",
    "unparsed": "The model's reply was empty.",
    "refused": "The model refused.",
    "too_long": "The prompt exceeds the model's context.",
    "error": "A request failed. Run the command again; the replies so far are kept.",
}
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


def section(theorem: Theorem, translation: Translation | None) -> str:
    blocks = [f"## {inert(one_line(theorem.name))}", fenced(theorem.statement.strip(), "lean")]
    if translation is None:
        cause = "uses `sorry`" if theorem.status == "sorry" else "has an error"
        blocks.append(f"*Not translated: it {cause}.*")
        if theorem.message:
            blocks.append(fenced(theorem.message.strip(), "text"))
    else:
        blocks += _labelled("Theorem", translation.statement)
        blocks += _labelled("Proof", translation.proof)
    return "\n\n".join(blocks)


def inert(text: str) -> str:
    """Adds spaces and backslashes, so that Markdown shows `text` as it was written."""
    text = re.sub(r"\r\n?", "\n", text)
    for pattern, spaced in _SPACED:
        text = pattern.sub(spaced, text)
    return _BLOCK_OPENER.sub(r"\1\\", text)


def _labelled(label: str, prose: Prose) -> list[str]:
    parts = [inert(prose.usable)] if prose.usable else []
    if prose.status != "ok":
        parts.append(f"*{_SHORTFALLS[prose.status]}*")
    return [f"**{label}.** {' '.join(parts)}"] if parts else []
