import json
from types import SimpleNamespace

import polars as pl

from proofmill.studies.lean.extract.ingest import select_theorems
from proofmill.studies.lean.extract.outline import Outline, Use
from proofmill.studies.lean.proofs import Theorem
from proofmill.studies.lean.tables import DEPENDENCIES, OUTLINES, TO_DEFINE, TO_TRANSLATE


def declared(file, name, kind="definition", status="ok"):
    return Theorem(file=file, name=name, kind=kind, status=status, statement="", source="", line=3)


def ingested(limit):
    """`claim` uses `near`, which uses `far` through a broken definition. Two files are `Base`."""

    def base(file):
        return Outline(
            module="Base",
            definitions=(
                *(declared(file, name) for name in ("near", "far", "idle")),
                declared(file, "broken", status="sorry"),
            ),
            uses={
                "near": [Use("Base", "broken", True)],
                "broken": [Use("Base", "far", True)],
                "far": [],
                "idle": [],
            },
        )

    uses = [Use("Base", "near", True), Use("Elsewhere", "unseen", False)]
    outlines = {
        "a/Base.lean": base("a/Base.lean"),
        "b/Base.lean": base("b/Base.lean"),
        "b/Top.lean": Outline(module="Top", uses={"claim": uses}),
    }
    claim = declared("b/Top.lean", "claim", "theorem")
    job = SimpleNamespace(
        inputs=[OUTLINES],
        columns=lambda *_: [(file, each.model_dump_json()) for file, each in outlines.items()],
        read=lambda _: pl.DataFrame({"json": [claim.model_dump_json()]}),
        report=list,
    )
    return select_theorems(job, limit)


def test_a_limit_keeps_the_sound_definitions_that_its_theorems_need():
    rows = ingested(limit=1)[TO_DEFINE]
    assert [(row["file"], row["name"]) for row in rows] == [
        ("b/Base.lean", "near"),
        ("b/Base.lean", "far"),
    ]
    assert {json.loads(row["json"])["line"] for row in rows} == {None}
    assert len(ingested(limit=None)[TO_DEFINE]) == 6


def test_a_use_means_the_nearest_file_and_none_outside_the_source():
    tables = ingested(limit=None)
    used = [
        (row["uses_file"], row["uses"]) for row in tables[DEPENDENCIES] if row["name"] == "claim"
    ]
    assert used == [("b/Base.lean", "near")]
    assert json.loads(tables[TO_TRANSLATE][0]["json"])["uses"] == ["near"]
