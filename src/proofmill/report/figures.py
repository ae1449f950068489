"""Collects every study's sections and figures, and renders a figure as a picture."""

import re
from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import replace
from typing import Any, Literal

import vl_convert
from altair.utils.schemapi import debug_mode

from proofmill.extend.registry import display_names, installed_studies
from proofmill.report.medium import COLUMN, NARROW, PIXELS_PER_CM, WIDE
from proofmill.report.parts import Chart, Figure, Section
from proofmill.report.results import experiments
from proofmill.report.shared.breakdowns import with_breakdowns
from proofmill.report.shared.standard import standard_sections
from proofmill.report.shared.tradeoffs import tradeoffs
from proofmill.report.shared.trends import trends
from proofmill.warehouse.query import Snapshot

_SIZE = re.compile(r'\b(width|height)="([\d.]+)"')
_PAGE_BOX = re.compile(rb"/MediaBox ?\[0 0 [\d.]+ ([\d.]+)\]")
_MAX_POINTS_HIGH = 23 * 72 / 2.54
_POINTS_PER_PIXEL = 72 / 2.54 / PIXELS_PER_CM


def sections(snapshot: Snapshot) -> Iterator[tuple[str, Section]]:
    """Yield each experiment's section, with its study's name."""
    for name, study in installed_studies().items():
        if not (results := {each.experiment: each for each in experiments(snapshot, name)}):
            continue
        with _unchecked():
            over_runs = trends(snapshot, name, study.measures)
        for section in declared_sections(snapshot, name):
            with _unchecked():
                if "accuracy_by" in snapshot.tables and section.experiment in results:
                    section = with_breakdowns(section, results[section.experiment])
                own = results.get(section.experiment)
                shared = tradeoffs(snapshot, own) if own else ()
                parts = [*section.parts, *shared, *over_runs.get(section.experiment, ())]
            yield name, replace(section, parts=parts)


def declared_sections(snapshot: Snapshot, name: str) -> list[Section]:
    """Return the sections as the study of that name gives them."""
    study = installed_studies()[name]
    with _unchecked():
        own = study.report
        return list(own(snapshot) if own else standard_sections(snapshot, name, study))


def figures(snapshot: Snapshot, *, column: bool = False) -> dict[str, Chart]:
    """Return every chart for export, by a name that is safe for a file, such as `aac-accuracy`.

    They have the display names. With `column`, they are laid out for a paper's column.
    """
    medium = replace(COLUMN if column else WIDE, exported=True, names=display_names(snapshot))
    found: dict[str, Chart] = {}
    for _, section in sections(snapshot):
        for part in section.parts:
            if isinstance(part, Figure):
                name = re.sub(r"[^\w-]+", "_", f"{section.experiment}-{part.name}")
                while name in found:
                    name += "_"
                with _unchecked():
                    found[name] = part.chart(medium)
    return found


def page_specs(figure: Figure) -> dict[str, dict[str, Any]]:
    """Return the figure's two layouts for the page."""
    with _unchecked():
        return {"wide": _spec(figure.chart(WIDE)), "narrow": _spec(figure.chart(NARROW))}


def render(chart: Chart, kind: Literal["svg", "png", "pdf"]) -> bytes:
    """Render the chart without fetching anything.

    A PNG has two pixels to the point. A PDF of a chart for a column has that column's width.
    """
    spec = _spec(chart)
    if kind == "png":
        return vl_convert.vegalite_to_png(spec, scale=2, allowed_base_urls=[])
    svg = vl_convert.vegalite_to_svg(spec, allowed_base_urls=[])
    if kind == "svg":
        return svg.encode()
    # The converter makes a point of each pixel, and has no scale of its own.
    sized = _SIZE.sub(lambda size: f'{size[1]}="{float(size[2]) * _POINTS_PER_PIXEL}"', svg, 2)
    return vl_convert.svg_to_pdf(sized)


def fits_a_page(pdf: bytes) -> bool:
    box = _PAGE_BOX.search(pdf)
    return box is None or float(box[1]) <= _MAX_POINTS_HIGH


def _spec(chart: Chart) -> dict[str, Any]:
    with _unchecked():
        return chart.to_dict(validate=False)


def _unchecked() -> AbstractContextManager[None]:
    """Altair would check each piece of a chart as it is made, which takes seconds in all."""
    return debug_mode(False)
