"""Advice on an unknown key of the config, which often is a known one in the wrong place."""

from collections.abc import Collection, Iterator, Mapping

from pydantic import BaseModel

from proofmill.config.settings import Nightly
from proofmill.errors import likely_meant, suggest
from proofmill.reading.validation import fields_at

Sections = Mapping[str, type[BaseModel]]
"""The keys of each kind of `[SECTION.NAME]`."""

_REQUEST_FIELDS = (
    "temperature",
    "top_p",
    "seed",
    "stop",
    "max_tokens",
    "max_completion_tokens",
    "reasoning_effort",
)


def why_unknown(name: str, value: object, known: Collection[str], sections: Sections) -> str:
    """Say what to do about the key `name`, in a table that takes only the keys `known`."""
    if isinstance(value, dict) and name[:1].isdigit():
        return 'unknown key. A name with a dot needs quotes, as in [models."name-4.1"].'
    if not likely_meant(name, known):
        as_param = f"as in params = {{ {name} = … }}."
        if name in _REQUEST_FIELDS and "params" in known:
            return f"request fields go in params, {as_param}"
        if name in Nightly.model_fields:
            return "this key holds for the whole run; move it above the first [section]."
        if places := [*_places_of(name, sections)]:
            return f"this key does not belong here. It goes {', or '.join(places)}."
        if name in _REQUEST_FIELDS:
            return f"request fields go under [models.NAME] or [methods.NAME], {as_param}"
    return f"unknown key. {suggest(name, known)}"


def _places_of(name: str, sections: Sections) -> Iterator[str]:
    headers = {f"[{section}.NAME]": kind for section, kind in sections.items()}
    if own := [header for header, kind in headers.items() if name in kind.model_fields]:
        yield f"under {' or '.join(own)}"
    for header, kind in headers.items():
        for outer in kind.model_fields:
            if name in fields_at((outer,), kind):
                yield f"under {header} as {outer} = {{ {name} = … }}"
