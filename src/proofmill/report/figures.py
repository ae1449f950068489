"""Collects every study's sections and figures, and renders a figure as a picture."""

import re
from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import replace
from typing import Any, Literal

import vl_convert
from altair.utils.schemapi import debug_mode

from proofmill.extend.registry import installed_studies
from proofmill.report.breakdowns import with_breakdowns
from proofmill.report.parts import Chart, Figure, Section
from proofmill.report.results import experiments
from proofmill.report.standard import standard_sections
from proofmill.report.trends import trends
from proofmill.warehouse.query import Snapshot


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
                parts = [*section.parts, *over_runs.get(section.experiment, ())]
            yield name, replace(section, parts=parts)


def declared_sections(snapshot: Snapshot, name: str) -> list[Section]:
    """Return the sections as the study of that name gives them."""
    study = installed_studies()[name]
    with _unchecked():
        own = study.report
        return list(own(snapshot) if own else standard_sections(snapshot, name, study))


def figures(snapshot: Snapshot) -> dict[str, Chart]:
    """Return every chart, by a name that is safe for a file, such as `aac-accuracy`."""
    found: dict[str, Chart] = {}
    for _, section in sections(snapshot):
        for part in section.parts:
            if isinstance(part, Figure):
                name = re.sub(r"[^\w-]+", "_", f"{section.experiment}-{part.name}")
                while name in found:
                    name += "_"
                found[name] = part.chart
    return found


def render(chart: Chart, kind: Literal["svg", "png"]) -> bytes:
    """Render the chart without fetching anything. A PNG has two pixels to the point, for print."""
    spec = spec_of(chart)
    if kind == "png":
        return vl_convert.vegalite_to_png(spec, scale=2, allowed_base_urls=[])
    return vl_convert.vegalite_to_svg(spec, allowed_base_urls=[]).encode()


def spec_of(chart: Chart) -> dict[str, Any]:
    with _unchecked():
        return chart.to_dict(validate=False)


def _unchecked() -> AbstractContextManager[None]:
    """Altair would check each piece of a chart as it is made, which takes seconds in all."""
    return debug_mode(False)
