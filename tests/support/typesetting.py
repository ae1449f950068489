"""Sets an exam as a booklet PDF and a key PDF in the Ministry's layout, in a choice of styles."""

import re
from dataclasses import dataclass, field
from itertools import accumulate

from reportlab.lib.pagesizes import A4
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfbase.pdfmetrics import registerFont, stringWidth
from reportlab.pdfgen.canvas import Canvas

from proofmill.studies.exam.question import Rule

FONT = "HeiseiMin-W3"
registerFont(UnicodeCIDFont(FONT))

PAGE_WIDTH, PAGE_HEIGHT = A4
MARGIN = 70
SUBJECT_NAMES = {"constitution": "憲法", "civil": "民法", "criminal": "刑法"}
MOCK_LABEL = "模擬試験"
MOCK_NOTICE = "言語モデルが作成したものであり、法務省が公表したものではありません。"
SLOT = re.compile(r"[［\[](?:No\.|№)(\d+)[］\]]")
LABEL = re.compile(r"(?:.|学生.)．")
FULL_WIDTH = str.maketrans("0123456789", "０１２３４５６７８９")
HANGING = "、，。）」"


@dataclass(frozen=True)
class Item:
    """A question as its setter has it."""

    number: int
    points: int
    slots: tuple[int, ...]
    answer: str
    text: str
    """A paragraph to a line. Slot marks may have any spelling: the style respells them."""
    options: tuple[str, ...] = ()
    """Numbered choices that are short enough to share a line."""
    rule: Rule = field(default_factory=Rule)
    note: str | None = None
    """Printed in the key instead of the rule's own wording."""

    @property
    def wording(self):
        """What a model is asked: all but the directions to the answer sheet."""
        text = SLOT.sub("", re.sub("[（(]解答欄は[^）)]+[）)]", "", self.text))
        return "\n".join([text, *self.options])


@dataclass(frozen=True)
class Paper:
    subject: str
    items: tuple[Item, ...]
    mock: bool = False
    total: int | None = None
    """Stated in the key instead of the sum of the points."""


@dataclass(frozen=True)
class Style:
    """The defaults follow the 2024 exam. Lengths are in points."""

    font_size: float = 10
    leading: float = 16
    line_width: int = 44
    """In full-width characters."""
    indents: bool = True
    hanging_punctuation: bool = True
    heading: str = "〔第{number}問〕（配点：{points}）"
    slot_marks: tuple[str, ...] = ("［No.{}］",)
    """Used in turn."""
    comma: str = "、"
    options_per_line: int = 5

    ruled: bool = True
    key_font_size: float = 12
    key_left: float = 86
    columns: tuple[float, ...] = (27, 27, 27, 27, 86)
    block_gap: float = 0
    row_height: float = 17.7
    left_share: float = 0.5
    """The share of the slots after which the key goes on in its second block."""
    full_width_key: bool = False


def write_exam(folder, papers, style, names=None):
    """Writes each paper's booklet and then its key, named by `names` if given."""
    folder.mkdir(parents=True, exist_ok=True)
    names = names or [f"{p.subject}-{kind}.pdf" for p in papers for kind in ("booklet", "key")]
    paths = [folder / name for name in names]
    for paper, booklet, key in zip(papers, paths[::2], paths[1::2], strict=True):
        write_booklet(booklet, paper, style)
        write_key(key, paper, style)
    return paths


def write_booklet(path, paper, style, password=None):
    name = SUBJECT_NAMES[paper.subject]
    canvas = Canvas(str(path), A4, invariant=True, encrypt=password)
    _centred(canvas, PAGE_WIDTH / 2, 250, [f"短答式試験問題集［{name}］"], 22)
    if paper.mock:
        _centred(canvas, PAGE_WIDTH / 2, 320, [MOCK_LABEL], 22)
        _centred(canvas, PAGE_WIDTH / 2, 370, [MOCK_NOTICE], 11)
    _end_page(canvas, style)

    lines = [(0, f"［{name}］")]
    for item in paper.items:
        lines += [*_question_lines(item, style), (0, "")]
    lines.pop()
    left = (PAGE_WIDTH - style.line_width * style.font_size) / 2
    per_page = int((PAGE_HEIGHT - 2 * MARGIN) / style.leading)
    for start in range(0, len(lines), per_page):
        canvas.setFont(FONT, style.font_size)
        for row, (indent, line) in enumerate(lines[start : start + per_page]):
            y = PAGE_HEIGHT - MARGIN - row * style.leading
            canvas.drawString(left + indent * style.font_size, y, line)
        _end_page(canvas, style)
    canvas.save()


def _spelt(text, style):
    """`text` with the style's commas and slot marks."""

    def mark(match):
        slot = int(match[1])
        return style.slot_marks[slot % len(style.slot_marks)].format(_booklet_number(slot))

    return SLOT.sub(mark, text).replace("、", style.comma)


def _booklet_number(number):
    return str(number).translate(FULL_WIDTH) if number < 10 else str(number)


def _question_lines(item, style):
    """Yields the indent, in characters, and the text of each line."""
    numbers = {"number": _booklet_number(item.number), "points": _booklet_number(item.points)}
    for line in style.heading.format(**numbers).splitlines():
        yield 0, line
    for paragraph in _spelt(item.text, style).splitlines():
        yield from _wrapped(paragraph, style)
    rows = []
    for option in (_spelt(option, style) for option in item.options):
        if rows and len(rows[-1]) < style.options_per_line and _fits([*rows[-1], option], style):
            rows[-1].append(option)
        else:
            rows.append([option])
    for row in rows:
        yield from _wrapped("    ".join(row), style)


def _fits(options, style):
    return stringWidth("    ".join(options), FONT, 1) < style.line_width - 2


def _wrapped(paragraph, style):
    """Japanese has no word breaks: a line ends where it is full, even inside a slot mark."""
    first, rest = (2, 3) if LABEL.match(paragraph) else (2, 1)
    if not style.indents:
        first = rest = 0
    indent, line, used = first, "", first
    for character in paragraph:
        width = stringWidth(character, FONT, 1)
        overhang = style.hanging_punctuation and character in HANGING
        if used + width > style.line_width + overhang:
            yield indent, line
            indent, line, used = rest, "", rest
        line += character
        used += width
    yield indent, line


def _end_page(canvas, style):
    footer = f"- {canvas.getPageNumber()} -"
    _centred(canvas, PAGE_WIDTH / 2, PAGE_HEIGHT - MARGIN / 2, [footer], style.font_size)
    canvas.showPage()


def write_key(path, paper, style):
    canvas = Canvas(str(path), A4, invariant=True)
    size, width = style.key_font_size, sum(style.columns)
    lefts = (style.key_left, style.key_left + width + style.block_gap)
    top = 128
    _centred(canvas, lefts[1], 84, [f"{SUBJECT_NAMES[paper.subject]}の正解及び配点"], size + 2)
    if paper.mock:
        _centred(canvas, lefts[1], 56, [f"{MOCK_LABEL}：{MOCK_NOTICE}"], 9)
    total = sum(item.points for item in paper.items) if paper.total is None else paper.total
    _centred(canvas, lefts[1] + width - 35, top - size, [_key_text(f"満点 {total}", style)], size)

    blocks = _blocks(paper.items, style)
    bottoms = [_draw_block(canvas, x, top, b, style) for x, b in zip(lefts, blocks, strict=True)]
    footnote = [line for item in paper.items if item.rule.voided for line in _footnote(item)]
    canvas.setFont(FONT, size - 1)
    for row, line in enumerate(footnote):
        y = bottoms[1] + style.row_height + (row + 1) * size * 1.2
        canvas.drawString(lefts[1] + (4 if line.startswith("※") else 28), PAGE_HEIGHT - y, line)
    assert max(bottoms) < PAGE_HEIGHT, "the key overruns its page"
    canvas.save()


def _blocks(items, style):
    ends = list(accumulate(len(item.slots) for item in items))
    split = max(1, sum(end <= ends[-1] * style.left_share for end in ends))
    return items[:split], items[split:]


def _draw_block(canvas, left, top, items, style):
    """Returns how far down the page the block ends."""
    edges = list(accumulate(style.columns, initial=left))

    def cell(column, row, rows, text, size=style.key_font_size):
        x, width = edges[column], style.columns[column]
        y, height = top + row * style.row_height, rows * style.row_height
        if style.ruled:
            canvas.rect(x, PAGE_HEIGHT - y - height, width, height)
        lines = _key_text(str(text), style).splitlines()
        _centred(canvas, x + width / 2, y + height / 2, lines, size)

    for column, title in enumerate(("問", "No", "解答", "配点", "備 考")):
        cell(column, 0, 1, title)
    row = 1
    for item in items:
        rows = len(item.slots)
        cell(0, row, rows, item.number)
        for offset, slot in enumerate(item.slots):
            cell(1, row + offset, 1, slot)
            cell(2, row + offset, 1, item.answer[offset : offset + 1])
        cell(3, row, rows, item.points)
        cell(4, row, rows, _note(item), style.key_font_size - 1)
        row += rows
    return top + row * style.row_height


def _note(item):
    if item.note is not None:
        return item.note
    if item.rule.any_order:
        credit = f"{item.rule.partial[1]}点" if item.rule.partial else "なし"
        return f"順 不 同\n（部分点{credit}）"
    return "{}問正解で\n部分点{}点".format(*item.rule.partial) if item.rule.partial else ""


def _footnote(item):
    return [
        f"※    第{_booklet_number(item.number)}問の採点に当たって",
        "は、受験者全員を正答とし",
        "て取り扱うこととします。",
    ]


def _key_text(text, style):
    return text.translate(FULL_WIDTH) if style.full_width_key else text


def _centred(canvas, x, down, lines, size):
    """Draws `lines` around a point that lies `down` from the top of the page."""
    canvas.setFont(FONT, size)
    for row, line in enumerate(lines):
        middle = down + (row - (len(lines) - 1) / 2) * size * 1.2
        canvas.drawCentredString(x, PAGE_HEIGHT - middle - size * 0.38, line)
