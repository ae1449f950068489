import polars as pl

from proofmill.warehouse import frames
from proofmill.warehouse.manifest import StageId
from proofmill.warehouse.schema import INTEGER, TEXT, Column, Table
from proofmill.warehouse.store import Store

TABLE = Table("t", "", (Column("n", INTEGER, ""), Column("text", TEXT, "")), key=("n",))
ROWS = [{"n": n, "text": None if n < 7 else "long enough to lie apart " * n} for n in range(20)]


def test_equal_rows_give_one_file_however_they_come(tmp_path, monkeypatch):
    monkeypatch.setattr(frames, "_ROWS_A_CHUNK", 5)
    store, stage = Store(tmp_path), StageId(stage="s")
    forms = [pl.DataFrame(ROWS), ROWS, reversed(ROWS)]
    [(content,)] = {frames.store_rows(store, TABLE, stage, rows) for rows in forms}
    assert pl.read_parquet(store.path("t", content)).to_dicts() == ROWS
