import csv
import io
import json
from random import Random

import polars as pl
import pytest

from proofmill.warehouse.by_key import ROWS_A_BATCH
from tests.support.filled_workspace import FilledWorkspace
from tests.support.made_up_results import call
from tests.support.project import proofmill

pytestmark = pytest.mark.slow

IDS = [f"{number:04}é" for number in range(2 * ROWS_A_BATCH)]
READERS = {
    "csv": lambda file: list(csv.DictReader(io.StringIO(file.read_text("utf-8-sig")))),
    "jsonl": lambda file: [json.loads(line) for line in file.read_text("utf-8").splitlines()],
    "parquet": lambda file: pl.read_parquet(file).to_dicts(),
}


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    """Two runs of a table that is stored in three pieces, in no order."""
    workspace = FilledWorkspace(tmp_path_factory.mktemp("pieces"), {"a": 0})
    shuffled = Random(0).sample(IDS, len(IDS))
    for piece in range(3):
        calls = [call(each, "Why?", f"Because\n{each}.") for each in shuffled[piece::3]]
        workspace.put(("logic.generate", "aac", "a", "cot", str(piece)), {"llm_calls": calls})
    workspace.publish(marts=False)
    workspace.publish(marts=False)
    return workspace.root


@pytest.mark.parametrize(
    ("table", "runs", "suffix"),
    [("llm_calls", 1, "csv"), ("llm_calls", 1, "jsonl"), ("history.llm_calls", 2, "parquet")],
)
def test_a_table_is_exported_in_the_order_of_its_key(root, tmp_path, table, runs, suffix):
    file = tmp_path / f"calls.{suffix}"
    finished = proofmill("-C", root, "export", table, "--output", file)
    assert f"Wrote {runs * len(IDS):,} rows" in finished.err
    rows = [(row["item_id"], row["reply"]) for row in READERS[suffix](file)]
    assert rows == [(each, f"Because\n{each}.") for each in IDS] * runs
