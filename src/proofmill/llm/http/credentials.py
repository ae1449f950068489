"""Reads a model's secrets from the environment, and keeps them from being stored or shown.

If a server echoes a secret, it is hidden before anything is stored or shown. A short word such as
`EMPTY` is not hidden, since it is a placeholder that a model might also write.
"""

import os
import re

from proofmill.config.settings import Model
from proofmill.errors import UserError
from proofmill.llm.responses.failures import FailedTry

_MAX_DETAIL = 400
# Any other key is a placeholder such as "EMPTY", which a model may well write by itself.
_REAL_SECRET = re.compile(r".{16,}|(?=.*\d)(?=.*[A-Za-z]).{7,}")
_HIDDEN_KEY = "[API key]"
_ESCAPED_LETTERS = (re.compile("%[3-7]"), re.compile(r"\\u00[3-7]"))


class Credentials:
    """The headers and query parameters that a model's requests carry, secrets included."""

    def __init__(self, model: Model) -> None:
        key = _read(model.api_key_env) if model.api_key_env else None
        secret_headers = {name: _read(variable) for name, variable in model.headers_env.items()}
        secret_query = {name: _read(variable) for name, variable in model.query_env.items()}
        headers = {"authorization": f"Bearer {key}"} if key else {}
        self.headers = {
            name.lower(): value
            for name, value in (headers | model.headers | secret_headers).items()
        }
        self.query = model.query | secret_query
        # The last word, since a header may hold `Bearer TOKEN` and a server echo only the token.
        values = (key, *secret_headers.values(), *secret_query.values())
        self._secrets = sorted({value.split()[-1] for value in values if value}, key=len)[::-1]
        self._spellings = [
            (_longest_word(secret), re.compile("".join(map(_any_spelling, secret))))
            for secret in self._secrets
            if _REAL_SECRET.fullmatch(secret)
        ]

    def redacted(self, text: str) -> str:
        """Return `text` with every spelling of a secret hidden."""
        for word, spelling in self._spellings:
            # The pattern is slow, and can match only if the word is there or a letter is escaped.
            if word in text or any(escape.search(text) for escape in _ESCAPED_LETTERS):
                text = spelling.sub(_HIDDEN_KEY, text)
        return text

    def safe_message(self, failure: FailedTry) -> str:
        """Return the failure as one printable line.

        Secrets are hidden before the text is shortened, since a cut could leave part of one.
        """
        text = self.redacted(failure.detail)
        for secret in self._secrets:
            # A key such as "x" is hidden only as a whole word, or no message would be legible.
            text = re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", _HIDDEN_KEY, text)
        return f"{one_sentence(text)} {failure.advice}".rstrip()


def one_sentence(text: str) -> str:
    """Return `text` as one short, printable line that ends like a sentence."""
    words = " ".join(text.split())
    shown = "".join(filter(str.isprintable, words[:_MAX_DETAIL])).rstrip(".")
    return shown + ("…" if len(words) > _MAX_DETAIL else ".")


def _longest_word(secret: str) -> str:
    return max(re.split("[^A-Za-z0-9]", secret), key=len)


def _any_spelling(character: str) -> str:
    """Return a pattern for the character, plain or escaped for JSON, nested JSON or a URL."""
    code, plain = f"(?i:{ord(character):02x})", re.escape(character)
    escaped = "" if character.isalnum() else rf"|\\{{1,7}}{plain}"
    return rf"(?:{plain}{escaped}|\\{{1,4}}u00{code}|%{code})"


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
