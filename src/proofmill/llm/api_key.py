"""A model's API key: read from the environment, and kept out of what is stored or shown."""

import os
import re

from proofmill.errors import UserError
from proofmill.llm.failures import Failure

_LONGEST_DETAIL = 400
# A shorter key is a placeholder such as "EMPTY", which a model may well write by itself.
_SHORTEST_SECRET = 16
_HIDDEN_KEY = "[API key]"


class ApiKey:
    def __init__(self, variable: str | None) -> None:
        self.value = None if variable is None else _read(variable)

    def removed_from(self, text: str) -> str:
        if self.value and len(self.value) >= _SHORTEST_SECRET:
            return text.replace(self.value, _HIDDEN_KEY)
        return text

    def safe_message(self, failure: Failure) -> str:
        """One printable line. The key goes first, since a cut could leave a part of it."""
        text = failure.detail
        if self.value:
            # A key such as "x" is hidden only as a whole word, or no message would be legible.
            text = re.sub(rf"(?<!\w){re.escape(self.value)}(?!\w)", _HIDDEN_KEY, text)
        words = " ".join(self.removed_from(text).split())
        detail = "".join(filter(str.isprintable, words[:_LONGEST_DETAIL])).rstrip(".")
        ending = "…" if len(words) > _LONGEST_DETAIL else "."
        return f"{detail}{ending} {failure.mend}".rstrip()


def _read(variable: str) -> str:
    key = os.environ.get(variable, "").strip()
    if not key:
        raise UserError(f"The environment variable {variable} is not set. Put the API key in it.")
    if not (key.isascii() and key.isprintable()):
        raise UserError(
            f"The environment variable {variable} holds a line break or another character "
            "that no API key has. Set it again."
        )
    return key
