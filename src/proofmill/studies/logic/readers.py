"""The readers of the logic study's replies."""

import re
from collections.abc import Mapping

from proofmill.errors import Unparsed
from proofmill.extend.evaluation.dataset import Item
from proofmill.studies.logic.datasets.samples import LABELS
from proofmill.studies.logic.fol.extraction import MAX_CHARACTERS, find_argument
from proofmill.studies.logic.fol.jsonfol import Argument, Malformed
from proofmill.studies.logic.fol.notation.listing import LAYOUT, has_listing, read_listing
from proofmill.studies.logic.labels.reader import read_label

_STEP_MARK = re.compile(r"^[ \t*#]{0,8}(?:step )?(?:\d{1,2}|[a-z])[.):]\**[ \t](?=\S)", re.I | re.M)


def label(reply: str, item: Item) -> str:
    if found := read_label(reply, LABELS[: item.fields["label_count"]]):
        return found
    raise Unparsed("the reply gives no single label" if reply.strip() else "the reply is empty")


def label_in_either_words(reply: str, item: Item, *, labels: Mapping[str, str]) -> str:
    """A label in our words or in the source's, such as a letter. If both are there, they agree."""
    unnumbered, steps = _STEP_MARK.subn("", reply)  # The marks of a list are not labels.
    theirs = read_label(unnumbered if steps > 1 else reply, [*labels])
    if theirs is None:
        return label(reply, item)
    if read_label(reply, LABELS[: item.fields["label_count"]]) not in (None, labels[theirs]):
        raise Unparsed("the reply gives no single label")
    return labels[theirs]


def jsonfol(reply: str, item: Item) -> Argument:
    return find_argument(reply)


def fol(reply: str, item: Item) -> Argument:
    return read_listing(reply)


def parse_either(text: str) -> Argument:
    """An argument in JSONFOL, or else in FOLIO's notation."""
    try:
        return find_argument(text)
    except Malformed as fault:
        if fault.path or '"premises"' in text or len(text) > MAX_CHARACTERS:
            raise
        if not has_listing(text):
            raise Malformed("", f"{fault.message}, or {LAYOUT}") from None
    return read_listing(text)
