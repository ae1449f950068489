"""Renders a chart as markup for the page. A worker process imports this, so it imports little."""

from collections.abc import Mapping
from html import escape
from typing import Any
from xml.etree.ElementTree import Element, fromstring

import vl_convert
from markupsafe import Markup

_SHAPES = {"svg", "g", "a", "path", "rect", "line", "text", "tspan"}
_NEEDLESS = {"style", "version", "target", "aria-roledescription", "pointer-events", "font-family"}


def inline_svg(specs: Mapping[str, dict[str, Any]]) -> Markup:
    """Render a figure's layouts, each with its name as its class, for the stylesheet to choose.

    Their marks link only within the page, and show their description on hover.
    """
    layouts = []
    for name, spec in specs.items():
        drawn = fromstring(vl_convert.vegalite_to_svg(spec, allowed_base_urls=[]))
        drawn.set("class", name)
        layouts.append(_markup(drawn))
    return Markup("".join(layouts))


def _markup(element: Element) -> str:
    tag = _plain(element.tag)
    if tag not in _SHAPES or element.get("display") == "none":
        return ""
    attributes = {_plain(name): value for name, value in element.items()}
    if "href" in attributes:
        # The tables hold the same links, for the keyboard.
        attributes |= {"href": "#" + attributes["href"].partition("#")[2], "tabindex": "-1"}
    inside = escape(element.text or "") + "".join(map(_markup, element))
    if tag == "path" and (description := attributes.pop("aria-label", None)):
        inside += f"<title>{escape(description)}</title>"
    kept = (
        f' {name}="{escape(text)}"' for name, text in attributes.items() if name not in _NEEDLESS
    )
    return f"<{tag}{''.join(kept)}>{inside}</{tag}>"


def _plain(name: str) -> str:
    return name.rpartition("}")[2]
