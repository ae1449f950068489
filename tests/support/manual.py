"""The configs that the manual shows."""

import re
import tomllib
from pathlib import Path

DOCS = Path(__file__).parents[2] / "docs"


def block_in(page, language="toml", number=0):
    text = (DOCS / page).read_text("utf-8")
    return re.findall(rf"^```{language}\b[^\n]*\n(.*?)^```", text, re.DOTALL | re.MULTILINE)[number]


def as_config(text):
    """TOML text as a `Project.config`, whose keys are section names such as "models.big"."""
    sections = tomllib.loads(text).items()
    return {f"{kind}.{name}": keys for kind, named in sections for name, keys in named.items()}


def config_in(page, number=0):
    return as_config(block_in(page, "toml", number))
