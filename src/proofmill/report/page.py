"""The report as one HTML file that needs nothing else, and may load nothing else.

The file has room for about 2,000 replies of 8 kB. A listed answer has all of its replies and
prompts, but a text of over 30,000 characters loses its middle.

At the papers' full sizes (21,300 logic answers, 1,265 steps in three cells and 2,079 exam answers,
all made up), the file is 19 MB. On two idle cores it builds in 13 s, against a target of 10, and
opens in 2 s (`python -m benchmarks.report_size`).
"""

import gc
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, NamedTuple

from jinja2 import Environment, StrictUndefined
from loky import ProcessPoolExecutor
from markupsafe import Markup

from proofmill.errors import UserError
from proofmill.report.figures import page_specs, sections
from proofmill.report.inline_svg import inline_svg
from proofmill.report.items.context import Context, context_of
from proofmill.report.items.packing import Packed, pack
from proofmill.report.items.replies import opened
from proofmill.report.items.sampling import Sample, sample_of
from proofmill.report.markup import asset, policy_hash
from proofmill.report.opening.overview import what_changed, what_failed, what_it_cost
from proofmill.report.parts import Figure, Section
from proofmill.report.results import tables_of
from proofmill.warehouse.manifest import Manifest, Stale
from proofmill.warehouse.notices import notices, stale_in
from proofmill.warehouse.query import Snapshot

MAX_BYTES = 20_000_000
"""The most bytes in the file."""
MAX_ANSWERS = 25_000
"""The most answers in its lists."""
_USUAL_SHARE_OF_ITEMS = 0.87
_PLACE_OF_ITEMS = b"THE_PACKED_ITEMS"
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
def build_page(
    snapshot: Snapshot,
    name: str,
    most_bytes: int = MAX_BYTES,
    most_answers: int = MAX_ANSWERS,
    against: Manifest | None = None,
) -> Page:
    run = snapshot.manifest
    if run is None:
        raise UserError("There are no results to report yet. Start with `proofmill run`.")
    found = list(sections(snapshot))
    specs = {
        (section.experiment, part.name): page_specs(part)
        for _, section in found
        for part in section.parts
        if isinstance(part, Figure)
    }
    with ThreadPoolExecutor(1) as thread:
        drawing = thread.submit(_drawn, list(specs.values()))
        changed, moved = what_changed(snapshot, run, against)
        sample = sample_of(snapshot, [section for _, section in found], moved, most_answers)
        failed = what_failed(snapshot, run, sample.links_of_failures())
        topics = [changed, failed, what_it_cost(snapshot, run)]
        contexts = {
            each.experiment: context_of(snapshot, each, sample.lists[each.experiment], moved)
            for _, each in found
        }
        packed = _packed(snapshot, sample, contexts, int(most_bytes * _USUAL_SHARE_OF_ITEMS))
        charts = dict(zip(specs, drawing.result(), strict=True))

    stale = stale_in(snapshot)
    style, script = asset("blocks.css") + asset("page.css"), asset("page.js")
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    template = environment.from_string(
        asset("page.html"),
        globals={
            "name": name,
            "run": run,
            "topics": topics,
            "sections": found,
            "charts": charts,
            "totals": {name: counts.total() for name, counts in sample.totals.items()},
            "partial": {each.id.experiment for each in run.results if each.missing},
            "notices": notices(stale),
            "stale": {each.experiment: _notices_for(study, each, stale) for study, each in found},
            "style": Markup(style),
            "script": Markup(script),
            "style_hash": policy_hash(style),
            "script_hash": policy_hash(script),
        },
    )
    frame = template.render(left_out={})
    room = most_bytes - len(frame.encode()) - _SPARE_BYTES
    if len(packed.json) > room:
        packed = _packed(snapshot, sample, contexts, room)
    left_out = {name: _in_words(counts) for name, counts in packed.left_out.items() if counts}
    # The items go in as bytes, since the template would copy them several times over.
    head, _, tail = template.render(left_out=left_out).encode().rpartition(_PLACE_OF_ITEMS)
    return Page(
        b"".join((head, packed.json, tail)).decode(),
        "; ".join(f"{words} of {name}" for name, words in left_out.items()),
    )


def _drawn(specs: Sequence[dict[str, Any]]) -> list[Markup]:
    """Drawing holds the interpreter's lock and much memory, so a short-lived process does it."""
    with ProcessPoolExecutor(1) as worker:
        return [each.result() for each in [worker.submit(inline_svg, spec) for spec in specs]]


def _notices_for(study: str, section: Section, stale: Sequence[Stale]) -> list[str]:
    own = (each for each in stale if each.experiment == section.experiment)
    shared = (each for each in stale if each.experiment is None)
    return [*notices(own), *notices(shared, tables_of(study))]


def _packed(
    snapshot: Snapshot, sample: Sample, contexts: Mapping[str, Context], most_bytes: int
) -> Packed:
    wanted = [(name, sample.lists[name][place]) for name, place in sample.queue]
    return pack(sample, opened(snapshot, wanted), contexts, most_bytes)


def _in_words(outcomes: Counter[str]) -> str:
    *most, last = (f"{count:,} {kind}" for kind, count in sorted(outcomes.items()))
    words = f"{', '.join(most)} and {last}" if most else last
    return f"{words} answer{'' if outcomes.total() == 1 else 's'}"
