"""A plugin that is found as an installed package is: through a dist-info on the path."""

import json


def install(site, points):
    info = site / "proofmill_sums-0.1.0.dist-info"
    info.mkdir(exist_ok=True)
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: proofmill-sums\nVersion: 0.1.0\n")
    sections = (
        f"[{group}]\n" + "".join(f"{name} = {value}\n" for name, value in entries.items())
        for group, entries in points.items()
    )
    (info / "entry_points.txt").write_text("".join(sections))


def stale(project):
    """The stages that a run would not reuse, by name and method."""
    finished = project.spawn("plan", "--format", "json")
    assert finished.status == 0, finished.err
    stages = json.loads(finished.out)["stages"]
    return {(each["stage"], each["method"]): each for each in stages if not each["reused"]}
