"""The report as one HTML file that needs nothing else, and may load nothing else."""

import base64
import gc
import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.resources import files
from typing import NamedTuple

from jinja2 import Environment, StrictUndefined
from loky import ProcessPoolExecutor
from markupsafe import Markup

from proofmill.errors import UserError
from proofmill.report.figures import sections, spec_of
from proofmill.report.inline_svg import inline_svg
from proofmill.report.overview import what_changed, what_failed, what_it_cost
from proofmill.report.packing import pack
from proofmill.report.parts import Figure, ListedItem, Section
from proofmill.report.results import tables_of
from proofmill.stats.differences import Difference
from proofmill.warehouse.manifest import Stale
from proofmill.warehouse.notices import notices, stale_in
from proofmill.warehouse.query import Snapshot

MAX_BYTES = 20_000_000
_USUAL_SHARE_OF_ITEMS = 0.87
_ASSETS = files("proofmill.report") / "assets"
# For the notices of what was left out, and for the last item that is let in.
_SPARE_BYTES = 200_000


class Page(NamedTuple):
    html: str
    left_out: str
    """In words, if any item was."""


@contextmanager
def _without_collection() -> Iterator[None]:
    """Items are a million small tuples without cycles, which Python would keep searching."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


@_without_collection()
def build_page(snapshot: Snapshot, name: str, most_bytes: int = MAX_BYTES) -> Page:
    run = snapshot.manifest
    if run is None:
        raise UserError("There are no results to report yet. Start with `proofmill run`.")
    found = list(sections(snapshot))
    # Drawing takes as long as packing, and holds the interpreter's lock.
    with ProcessPoolExecutor(1) as worker:
        drawing = {
            (section.experiment, part.name): worker.submit(inline_svg, spec_of(part.chart))
            for _, section in found
            for part in section.parts
            if isinstance(part, Figure)
        }
        changed, moved = what_changed(snapshot, run)
        topics = [changed, what_failed(snapshot, run), what_it_cost(snapshot, run)]
        lists = {section.experiment: list(_with_changes(section, moved)) for _, section in found}
        packed = pack(lists, int(most_bytes * _USUAL_SHARE_OF_ITEMS))
        charts = {key: each.result() for key, each in drawing.items()}

    stale = stale_in(snapshot)
    style, script = _asset("page.css"), _asset("page.js")
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    template = environment.from_string(
        _asset("page.html"),
        globals={
            "name": name,
            "run": run,
            "topics": topics,
            "sections": found,
            "charts": charts,
            "lists": lists,
            "partial": {each.id.experiment for each in run.results if each.missing},
            "notices": notices(stale),
            "stale": {each.experiment: _notices_for(study, each, stale) for study, each in found},
            "style": Markup(style),
            "script": Markup(script),
            "style_hash": _hash(style),
            "script_hash": _hash(script),
        },
    )
    frame = template.render(items="", left_out={})
    room = most_bytes - len(frame.encode()) - _SPARE_BYTES
    if len(packed.json.encode()) > room:
        packed = pack(lists, room)
    left_out = {name: _in_words(counts) for name, counts in packed.left_out.items() if counts}
    return Page(
        template.render(items=Markup(packed.json), left_out=left_out),
        "; ".join(f"{words} of {name}" for name, words in left_out.items()),
    )


def _notices_for(study: str, section: Section, stale: Sequence[Stale]) -> list[str]:
    own = (each for each in stale if each.experiment == section.experiment)
    shared = (each for each in stale if each.experiment is None)
    return [*notices(own), *notices(shared, tables_of(study))]


def _with_changes(section: Section, moved: Sequence[Difference]) -> Iterator[ListedItem]:
    """Items whose score moved since the last run get the facet `change`."""
    changes: dict[tuple[object, ...], set[str]] = {}
    for each in moved:
        for flip in each.flips if each.experiment == section.experiment else ():
            way = "better" if flip.score_b > flip.score_a else "worse"
            changes.setdefault((each.model, each.method, flip.item_id), set()).add(way)
    for item in section.items:
        cell = item.key[:2]
        ways = {way for each in item.scored_as for way in changes.get((*cell, each), ())}
        change = {"change": ("moved", *sorted(ways))}
        yield item._replace(facets={**item.facets, **change}) if ways else item


def _in_words(outcomes: Counter[str]) -> str:
    right = outcomes["right"]
    counts = {"right": right, "other": outcomes.total() - right}
    words = " and ".join(f"{count:,} {kind}" for kind, count in counts.items() if count)
    return f"{words} answer{'' if outcomes.total() == 1 else 's'}"


def _asset(name: str) -> str:
    return (_ASSETS / name).read_text(encoding="utf-8")


def _hash(text: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
