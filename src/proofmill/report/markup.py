"""Writes blocks as HTML, for a page without a script. The elements are those of page.js."""

import base64
import hashlib
from html import escape
from importlib.resources import files

from markupsafe import Markup

from proofmill.report.parts import Block

_ASSETS = files("proofmill.report") / "assets"


def asset(name: str) -> str:
    return (_ASSETS / name).read_text(encoding="utf-8")


def policy_hash(text: str) -> str:
    """Return the name by which a content security policy allows a style sheet or a script."""
    return "sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()


def markup(*parts: str | Block) -> Markup:
    return Markup("".join(map(_html, parts)))


def _html(part: str | Block) -> str:
    if isinstance(part, str):
        return escape(part, quote=False)
    label, attributes, inner = escape(part.label), "", ""
    for each in part.content:
        if isinstance(each, Block) and each.kind == "attribute":
            attributes += f' {each.label}="{escape(str(each.content[0]))}"'
        else:
            inner += _html(each)
    heading = label and f"<h4>{label}</h4>"
    match part.kind:
        case "element" | "mathml":
            return f"<{label}{attributes}>{inner}</{label}>"
        case "literal":
            return f"<code>{inner}</code>"
        case "prose" | "group":
            return f'<div class="block">{heading}<div class="{part.kind}">{inner}</div></div>'
        case "code":
            return f'<div class="block">{heading}<pre>{inner}</pre></div>'
        case "step" | "columns":
            return f'<div class="{part.kind}">{inner}</div>'
        case "fold":
            return f'<details class="fold"><summary>{label}</summary>{inner}</details>'
        case _:
            raise ValueError(f"Only the report's script draws a block of kind {part.kind}.")
