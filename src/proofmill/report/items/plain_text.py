"""Writes the blocks of an opened item as indented text."""

from collections.abc import Iterator

from proofmill.report.parts import Block
from proofmill.report.typesetting.mathematics import DISPLAYED

_INDENT = "  "
_PASSAGES = ("text", "prose", "code")
_MATHML = {
    "mfrac": "{}/{}",
    "msub": "{}_{}",
    "munder": "{}_{}",
    "msup": "{}^{}",
    "mover": "{}^{}",
    "msubsup": "{}_{}^{} ",
    "munderover": "{}_{}^{} ",
    "mroot": "root({}, {})",
}
_SEPARATORS = {"mtable": "; ", "mtr": ", "}
_ELEMENTS = {"p": "{}\n\n", "pre": "{}\n\n", "li": "{}\n"}
_APPLY_FUNCTION = "\u2061"


def lines_of(block: Block) -> Iterator[str]:
    """Yield the block's label, and its content indented under it."""
    indent = _INDENT if block.label else ""
    if block.label:
        yield from _split(block.label)
    yield from (indent + line if line else "" for line in _body(block))


def _body(block: Block) -> Iterator[str]:
    if block.kind in _PASSAGES:
        yield from _split("".join(map(_inline, block.content)))
    elif block.kind == "step":
        lines = _body(block._replace(kind="group"))
        yield f"- {next(lines, '')}"
        yield from (_INDENT + line if line else "" for line in lines)
    elif block.kind == "row":
        yield from _split("  ".join(map(_inline, block.content)))
    elif block.kind == "facts":
        yield from _split("   ".join(map(_inline, block.content)))
    else:
        for each in block.content:
            yield from _split(each) if isinstance(each, str) else lines_of(each)


def _split(text: str) -> list[str]:
    return text.replace("\r\n", "\n").rstrip("\n").split("\n")


def _inline(part: str | Block) -> str:
    if isinstance(part, str):
        return part
    text = "".join(map(_inline, part.content)) if part.kind != "mathml" else _formula(part)
    match part.kind:
        case "mark":
            return f"⟦{text}⟧"
        case "good" | "bad" | "tag":
            return f"[{text}]"
        case "attribute":
            return ""
        case "element" if part.label in ("ul", "ol"):
            return _listed(part)
        case "element":
            return _ELEMENTS.get(part.label, "{}").format(text)
        case "fact":
            return f"{part.label}: {text}"
        case "fold":
            return "".join(f"\n{_INDENT}{line}" for line in lines_of(part)) + "\n"
        case _:
            return text


def _listed(element: Block) -> str:
    parts = [each for each in element.content if isinstance(each, Block)]
    start = next((int(str(x.content[0])) for x in parts if x.kind == "attribute"), 1)
    items = enumerate((_inline(each) for each in parts if each.kind == "element"), start)
    marked = (f"{number}. {x}" if element.label == "ol" else f"- {x}" for number, x in items)
    return "".join(marked) + "\n"


def _formula(element: Block) -> str:
    """Write MathML on one line, with brackets where its layout did the grouping."""
    inner = [each for each in element.content if isinstance(each, str) or each.kind == "mathml"]
    texts = [_inline(each).replace(_APPLY_FUNCTION, " ") for each in inner]
    if element.label == "mspace":
        return " " if element.content else ""
    if element.label == "msqrt":
        return f"√({''.join(texts)})"
    is_binomial = Block("attribute", "linethickness", ("0",)) in element.content
    layout = "{} choose {}" if is_binomial else _MATHML.get(element.label)
    if layout and layout.count("{}") == len(texts):
        return layout.format(*(each if len(each) == 1 else f"({each})" for each in texts))
    line = _SEPARATORS.get(element.label, "").join(texts)
    return f"{line}\n" if DISPLAYED in element.content else line
