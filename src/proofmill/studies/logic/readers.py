"""How each plain method's reply is read. `+repair` and the check stage must agree on it."""

from proofmill.studies.logic.datasets.samples import LABELS
from proofmill.studies.logic.fol.extraction import MAX_CHARACTERS, find_argument
from proofmill.studies.logic.fol.jsonfol import Argument, Malformed
from proofmill.studies.logic.fol.notation.listing import LAYOUT, has_listing, read_listing
from proofmill.studies.logic.labels.reader import read_label


def parse_reply(reply: str, method: str, label_count: int) -> Argument | str:
    """A translation or a label, or else `Malformed`."""
    if method == "jsonfol":
        return find_argument(reply)
    if method == "fol":
        return read_listing(reply)
    if label := read_label(reply, LABELS[:label_count]):
        return label
    fault = "the reply gives no single label" if reply.strip() else "the reply is empty"
    raise Malformed("", fault)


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
