import polars as pl
import pytest

from proofmill.errors import UserError
from proofmill.warehouse.frames import store_rows
from proofmill.warehouse.manifest import StageId
from proofmill.warehouse.schema import INTEGER, TEXT, Column, Table
from proofmill.warehouse.sql.builder import SelectBuilder
from proofmill.warehouse.sql.marts import Mart
from proofmill.warehouse.store import Store

CALLS = Table("calls", "", (Column("n", INTEGER, ""), Column("reply", TEXT, "")))
TOTAL = "select sum(n)::bigint as total from calls"


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path)


def pieces(store, *numbers):
    rows = ([{"n": n, "reply": "x" * 1000 * n}] for n in numbers)
    stored = (store_rows(store, CALLS, StageId(stage="ask"), each) for each in rows)
    return {CALLS: [store.path("calls", each) for (each,) in stored]}


def marts(*queries, own=False):
    return [Mart(f"m{n}", f"m{n}.sql", sql, ("calls",), own=own) for n, sql in enumerate(queries)]


def rows(store, files):
    [file] = files.items()
    return pl.read_parquet(store.path(*file)).rows()


def remove(inputs):
    for path in inputs[CALLS]:
        path.unlink()


def test_the_files_of_a_shared_input_are_read_once(store):
    first, second = selects = marts(TOTAL, "select max(n) from calls")
    builder, inputs = SelectBuilder(store, selects), pieces(store, 1, 2, 3)
    assert rows(store, builder.build(first, inputs)) == [(6,)]
    remove(inputs)
    assert rows(store, builder.build(second, inputs)) == [(3,)]


def test_long_texts_stay_on_the_disk(store):
    first, second = selects = marts(TOTAL, "select max(length(reply)) from calls")
    builder, inputs = SelectBuilder(store, selects), pieces(store, 1, 2)
    builder.build(first, inputs)
    remove(inputs)
    with pytest.raises(UserError, match=r"^m1\.sql: "):
        builder.build(second, inputs)


@pytest.mark.parametrize("own", [False, True])
@pytest.mark.parametrize(
    "sql",
    [
        "select * from calls order by n",
        "select count(columns('rep')) from calls",
        "select calls::text from calls order by 1",
        "select count(*) from calls as a natural join calls as b",
        "select max(length(reply)) from calls",
    ],
)
def test_a_mart_gives_what_it_gives_alone(store, sql, own):
    selects = marts(TOTAL, sql, TOTAL, own=own)
    builder, inputs = SelectBuilder(store, selects), pieces(store, 1, 2, 3)
    assert [builder.build(each, inputs) for each in selects] == [
        each.build(store, inputs) for each in selects
    ]


def test_a_faulty_mart_stops_only_itself_and_new_files_are_seen(store):
    first, faulty, last = selects = marts(TOTAL, "select nothing from calls", TOTAL)
    builder = SelectBuilder(store, selects)
    assert rows(store, builder.build(first, pieces(store, 1, 2))) == [(3,)]
    assert rows(store, builder.build(last, pieces(store, 1, 2, 3))) == [(6,)]
    with pytest.raises(UserError, match=r"^m1\.sql: .*nothing"):
        builder.build(faulty, pieces(store, 1, 2))
    assert rows(store, builder.build(last, pieces(store, 4, 5))) == [(9,)]
