"""Reads JSON from a server, which may hold anything where the format names one type."""

import json
import re

_LONE_SURROGATE = re.compile("[\ud800-\udfff]")


def parse_json(body: str) -> object:
    """Return the value in `body`, or None if it is not JSON."""
    try:
        return json.loads(body, strict=False)
    except (ValueError, RecursionError):
        return None


def as_object(value: object) -> dict[str, object]:
    return value if isinstance(value, dict) else {}


def as_text(value: object) -> str:
    """Return a string with any lone surrogate replaced, which Parquet cannot hold, or else ""."""
    if not isinstance(value, str):
        return ""
    try:
        value.encode()  # This finds one much sooner than the pattern does.
    except UnicodeEncodeError:
        return _LONE_SURROGATE.sub("\ufffd", value)
    return value
