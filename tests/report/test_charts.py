"""Charts of twelve models with long names: measured in Chromium, and exported for a paper."""

import io
import json
from random import Random
from types import SimpleNamespace

import pdfplumber
import pytest

from proofmill.config.display_names import DisplayNames
from proofmill.report.charts import dot_plot, heat_map, scatter
from proofmill.report.charts.labels import displayed, printable, text_width, wrapped
from proofmill.report.figures import figures, fits_a_page, render
from proofmill.report.medium import COLUMN, NARROW
from proofmill.report.page import build_page
from proofmill.report.points import Point
from proofmill.warehouse.query import Snapshot
from tests.report.crowded import MODELS, PARTIAL, fill
from tests.support.browser import IN_A_BROWSER, chromium, opened

pytestmark = IN_A_BROWSER

MEASURE = """() => [...document.querySelectorAll("figure")].map((figure) => {
    const shown = [...figure.children].filter((svg) => svg.getBoundingClientRect().width);
    const [svg] = shown, frame = figure.getBoundingClientRect(), edge = svg.getBoundingClientRect();
    const texts = [...svg.querySelectorAll("text")].filter((text) =>
        text.textContent.trim() && text.getAttribute("opacity") !== "0");
    const boxes = texts.map((text) => text.getBoundingClientRect());
    const words = texts.map((text) => text.textContent);
    const collide = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 0 &&
        Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 2;
    const looks = (kind, ...names) => [...svg.querySelectorAll(`.mark-${kind} path`)]
        .map((path) => names.map((name) => path.getAttribute(name)).join());
    return {
        title: figure.parentNode.querySelector("h3").firstChild.textContent.trim(),
        layouts: shown.length,
        words,
        smallest: Math.min(...texts.map((text) =>
            parseFloat(getComputedStyle(text).fontSize) * svg.getScreenCTM().a)),
        hidden: words.filter((_, n) => boxes[n].left < edge.left ||
            boxes[n].right > Math.min(edge.right, frame.right) ||
            boxes[n].top < edge.top || boxes[n].bottom > edge.bottom),
        collisions: words.filter((_, n) => boxes.slice(0, n).some((box) => collide(box, boxes[n]))),
        colours: looks("line", "stroke"),
        dashes: looks("line", "stroke-dasharray"),
        shapes: looks("symbol", "d"),
    };
})"""


def squeezed(text):
    return "".join(printable(text).split())


@pytest.fixture(scope="module")
def crowded(tmp_path_factory):
    workspace = fill(tmp_path_factory.mktemp("crowded"), ["cot"], ["few_shot", "few_shot+verify"])
    name = json.dumps(MODELS[0])
    (workspace.root / "proofmill.toml").write_text(
        f'[models.{name}]\nmodel = "unused"\nbase_url = "http://localhost/v1"\n'
        f'[display_names]\n{name} = "Big 民法"\n',
        encoding="utf-8",
    )
    return SimpleNamespace(root=workspace.root, snapshot=Snapshot(workspace.store))


@pytest.fixture(scope="module")
def measured(crowded):
    """The figures by their titles, at each width. At 760 px the wide layout is at its smallest."""
    file, found = crowded.root / "report.html", {}
    file.write_text(build_page(crowded.snapshot, "", most_answers=10).html, encoding="utf-8")
    with chromium() as browser, opened(browser, file) as page:
        for width in (1280, 760, 360):
            page.set_viewport_size({"width": width, "height": 700})
            found[width] = {each["title"]: each for each in page.evaluate(MEASURE)}
    return found


@pytest.mark.parametrize("width", [1280, 760, 360])
def test_every_name_is_whole_in_view_and_large_enough(measured, width):
    assert set(measured[width]) >= {
        *("Points in 2024", "What helped in 2024", "Accuracy by model and method"),
        *("Accuracy by depth", "Accuracy by schema and variant", "Accuracy by topic"),
        "Over runs: correct",
    }
    for title, figure in measured[width].items():
        text = "|".join(map(squeezed, figure["words"]))
        assert [model for model in MODELS if squeezed(model) not in text] == [], title
        assert (figure["layouts"], figure["hidden"], figure["collisions"]) == (1, [], []), title
        assert figure["smallest"] >= 10.99, title


@pytest.mark.parametrize("width", [1280, 360])
def test_a_label_keeps_its_method_and_says_that_it_is_partial(measured, width):
    words = {title: list(map(squeezed, each["words"])) for title, each in measured[width].items()}
    rows = words["Accuracy by model and method"]
    assert rows[rows.index(PARTIAL) + 1] == "cot(partial)"
    for title in ("Accuracy by schema and variant", "Accuracy by topic"):
        assert f"{PARTIAL}·cot(partial)" in words[title]
    assert "Hollowmarksarepartial." in words["Accuracy by depth"]


def test_twelve_lines_differ_in_colour_and_without_it(measured):
    lines = measured[1280]["Over runs: correct"]
    shapes_in_key = lines["shapes"][-len(MODELS) :]
    assert len(set(lines["colours"])) == len(MODELS)
    assert len(set(zip(lines["dashes"], shapes_in_key, strict=True))) == len(MODELS)


def printed(chart):
    """The PDF's width in cm, its smallest text in points, and its text without spaces."""
    with pdfplumber.open(io.BytesIO(render(chart, "pdf"))) as document:
        [page] = document.pages
        text = "".join("".join(each["text"] for each in page.chars).split())
        return page.width * 2.54 / 72, min(each["size"] for each in page.chars), text


def test_a_pdf_fits_a_column_with_display_names_and_says_what_its_bands_are(crowded):
    charts = figures(crowded.snapshot, column=True)
    for name, bands in {"aac-accuracy": "95%intervals", "bar-points_2024": "worstrepeat"}.items():
        width, smallest, text = printed(charts[name])
        assert width == pytest.approx(8, abs=0.1) and smallest >= 7
        assert "Big" in text and MODELS[0] not in text and bands in text
    assert "Big 民法" in render(charts["aac-trend_correct"], "svg").decode()


@pytest.mark.parametrize(("rows", "fits"), [(40, True), (50, False)])
def test_a_pdf_that_is_taller_than_a_page_is_found(rows, fits):
    [figure] = dot_plot("", "", "", [Point(str(row), "", 0.5) for row in range(rows)])
    assert fits_a_page(render(figure.chart(COLUMN), "pdf")) is fits


def test_a_chart_rounds_as_its_table_does():
    values = {"a": 0.125, "b": 0.0625, "c": 2 / 3, "d": 0.9996}
    points = [Point("row", "panel", value, column=name) for name, value in values.items()]
    [figure] = heat_map("", "", "", points)
    in_table = "".join(entry.text for entry in figure.numbers.rows[0][2:])
    assert in_table == "12.5%6.2%66.7%100.0%" and in_table in printed(figure.chart(COLUMN))[2]


def test_a_scatter_plot_numbers_marks_apart_even_where_they_coincide():
    points = [Point(model, "", 0.5, 0.4, 0.6, x=0) for model in MODELS]
    [figure] = scatter("", "", "", [*points, Point("no price", "", 0.5)], "Cost")
    chart = figure.chart(COLUMN)
    places = {(each["to_x"], each["to_y"]) for each in chart.data["values"] if "to_x" in each}
    assert len(places) == len(figure.numbers.rows) == len(MODELS)
    assert MODELS[0] in printed(chart)[2]


def test_wrapping_loses_nothing_and_keeps_to_its_width():
    rng = Random(0)
    for _ in range(200):
        label = printable("".join(rng.choices("aW民 ·-_+(\x00\n", k=rng.randrange(70))))
        lines = wrapped(label, width := rng.randrange(30, 300), NARROW)
        assert "".join(lines.split()) == squeezed(label) and text_width(lines, NARROW) <= width


def test_display_names_reach_each_part_of_a_label():
    names = DisplayNames({"a": "Big", "a (old)": "Small", "cot": "CoT"})
    assert (
        displayed("a · cot+vote (partial): failed", names) == "Big · CoT + vote (partial): failed"
    )
    assert displayed("a@low (partial)", names) == "Big (low) (partial)"
    assert displayed("a (old) · naive", names) == "Small · naive"
