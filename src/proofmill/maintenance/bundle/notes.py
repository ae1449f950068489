"""Writes what the reader of a bundle is told: `BUNDLE.md`, and the versions."""

import platform
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, requires, version

from proofmill.engine.graph import Graph
from proofmill.errors import listed, plural
from proofmill.files import file_digest
from proofmill.maintenance.bundle.contents import Contents, File
from proofmill.plugins import registered
from proofmill.warehouse.manifest import Manifest


def caveats(
    graph: Graph, run: Manifest, contents: Contents, differences: Mapping[str, list[str]]
) -> Iterator[str]:
    """Yield a sentence for each way in which the bundle falls short of the workspace."""
    if run.status == "partial":
        missing = sum(each.missing for each in run.results)
        yield (
            f"Run {run.run_id} was partial, with {missing:,} requests or items undone. The "
            "bundle's run is partial too, and does not exit with 0."
        )
    if contents.moved:
        yield f"From outside the workspace, outside/ takes {plural(len(contents.moved), 'file')}."
    if differences:
        tables = (f"{table} ({listed(columns)})" for table, columns in differences.items())
        yield f"These came out differently when the bundle was tried: {'; '.join(tables)}."
    if any(file.kind == "weights" for file in contents.files.values()):
        yield "Local models' weights are left out, and no reply of theirs is found without them."
    if graph.trainings:
        yield f"Tuned weights are left out, so {listed(graph.trainings)} can answer nothing new."
    for project, experiments in contents.lake_projects.items():
        yield (
            f"The Lake project in {contents.place_of(str(project))} needs `lake build` first, and "
            f"any package that it takes by path. So {listed(map(str, experiments))} was not tried."
        )


def readme(run: Manifest, notes: list[str], left_out: Mapping[str, File]) -> str:
    parts = [
        f"# A Proofmill bundle of run {run.run_id}",
        f"Install Proofmill {version('proofmill')} with the versions in versions.txt, and run this "
        "here. It needs no key and asks no model.",
        "    proofmill run --offline",
        *notes,
    ]
    if left_out:
        parts += [
            "## Files to put in place first",
            "Each line has a file's SHA-256 and its place. `sha256sum -c BUNDLE.md` checks them.",
            "```\n"
            + "".join(f"{file_digest(file.path)}  {place}\n" for place, file in left_out.items())
            + "```",
            *(f"{place} is {file.address}." for place, file in left_out.items() if file.address),
        ]
    return "\n\n".join(parts) + "\n"


def versions(graph: Graph) -> str:
    """Return a file of constraints for pip, with Python's and other programs' versions on top."""
    kinds = ("studies", *(f"methods.{name}" for name in graph.studies))
    points = (point for kind in kinds for point in registered(kind).values())
    names = {"proofmill", *(point.dist.name for point in points if point.dist)}
    needs = (each for each in requires("proofmill") or () if "extra ==" not in each)
    names |= {re.split(r"[^\w.-]", each)[0] for each in needs}
    tools = {f"# {name} {each}" for stage in graph.stages for name, each in stage.tools.items()}
    lines = [f"# Python {platform.python_version()}", *sorted(tools)]
    for name in sorted(names):
        with suppress(PackageNotFoundError):
            lines.append(f"{name}=={version(name)}")
    return "\n".join(lines) + "\n"
