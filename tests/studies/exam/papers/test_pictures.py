import json

import pytest
from PIL import Image
from reportlab.lib.utils import ImageReader

from proofmill.reading.sources import find_sources
from proofmill.studies.exam.datasets.sources import load_questions
from tests.support import typesetting
from tests.support.typesetting import Item, Paper, Style, write_exam

ITEMS = tuple(
    Item(n, 2, (n,), "2", f"どれか。（解答欄は、［No.{n}］）", ("１．甲", "２．乙")) for n in (1, 2)
)
IMAGE = ImageReader(Image.new("L", (4, 4)))


def warnings(root):
    problems = load_questions(find_sources(["."], root, [".pdf", ".jsonl"]))[1]
    assert all(problem.warning for problem in problems)
    return [problem.message for problem in problems]


def furniture(canvas):
    canvas.line(80, 300, 400, 300)
    canvas.rect(80, 200, 400, 90)
    canvas.roundRect(80, 100, 400, 90, 8)
    canvas.circle(90, 400, 6)
    canvas.drawImage(IMAGE, 90, 420, 10, 10)


@pytest.mark.parametrize(
    ("draw", "pages", "count"),
    [
        (lambda canvas: canvas.drawImage(IMAGE, 90, 300, 200, 100), [2], 1),
        (lambda canvas: canvas.line(90, 300, 200, 350), [2], 1),
        (lambda canvas: canvas.circle(200, 300, 30), [2], 1),
        (lambda canvas: canvas.drawImage(IMAGE, 90, 20, 40, 40), [1, 2], 0),
        (furniture, [2], 0),
    ],
)
def test_a_picture_is_warned_of_but_no_frame_or_logo(tmp_path, monkeypatch, draw, pages, count):
    end_page = typesetting._end_page

    def with_drawing(canvas, style):
        if canvas.getPageNumber() in pages:
            draw(canvas)
        end_page(canvas, style)

    monkeypatch.setattr(typesetting, "_end_page", with_drawing)
    write_exam(tmp_path / "2024", [Paper("civil", ITEMS)], Style())

    assert ["question: 2024-civil-2." in each for each in warnings(tmp_path)] == [True] * count


def test_lost_underlines_get_one_warning_a_file(tmp_path):
    texts = ["下線部はどれか。", "どれか。", "下線部<u>甲</u>はどれか。", "各下線部のうちどれか。"]
    rows = [{"question": q, "answer": 1, "point": 2, "type": "民法", "year": 2024} for q in texts]
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, rows)))

    [warning] = warnings(tmp_path)
    assert "question: 2024-civil-1, 2024-civil-4." in warning
