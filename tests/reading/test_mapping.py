"""A table with a `ColumnMap` gives the same records however it was saved."""

import csv
import io
import json

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from proofmill.errors import BadFile
from proofmill.reading.lists import lines_in
from proofmill.reading.mapping import ColumnMap, as_id
from proofmill.reading.records import read_records
from proofmill.reading.sources import SourceFile
from tests.support.workbooks import workbook

OURS = dict.fromkeys(("id", "cluster", "premises", "label"), ())
LABELS = {"1": "True", "0": "False", "不明": "Uncertain"}
COLUMNS = {"id": ["Set", "No."], "premises": ["Facts", "Main rule"], "label": ["gold"]}


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("mapped") / "data"

    def read(content, columns, labels=None, records=None):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        mapping = ColumnMap(columns, labels or {}, records)
        return read_records(SourceFile(path, "data"), OURS, ["premises"], mapping, "label")

    return read


def cells(rows, print_list):
    values = ([print_list(v) if isinstance(v, list) else v for v in row.values()] for row in rows)
    return [list(rows[0]), *values]


def delimited(rows, delimiter, print_list):
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=delimiter).writerows(cells(rows, print_list))
    return buffer.getvalue()


def parquet(rows):
    buffer = io.BytesIO()
    pl.DataFrame(rows).write_parquet(buffer)
    return buffer.getvalue()


FORMATS = {
    "csv": lambda rows: delimited(rows, ",", json.dumps),
    "excel csv": lambda rows: "\ufeffTitle\r\n\r\n" + delimited(rows, ";", "\n".join),
    "pandas tsv": lambda rows: delimited(rows, "\t", repr),
    "jsonl": lambda rows: "\n".join(map(json.dumps, rows)),
    "json": lambda rows: json.dumps({"name": "x", "rows": rows}, indent=2, ensure_ascii=False),
    "json by hand": lambda rows: '{"rows": [\n' + ",\n".join(map(json.dumps, rows)) + "\n]}",
    "parquet": parquet,
    "xlsx": lambda rows: workbook({"A": [[1]], "rows": [["Title"], [], *cells(rows, "\n".join)]}),
}
sentences = st.text("ab ,;\t\"'é論_").map(lambda text: f"A{text}.")
tables = st.lists(
    st.tuples(
        st.sampled_from(["dev", "007", "1.10"]),
        st.integers(0, 10**14),
        st.lists(sentences, min_size=1, max_size=3),
        st.none() | sentences,
        st.sampled_from(list(LABELS)),
    ),
    min_size=1,
    max_size=4,
)


@pytest.mark.parametrize("save", FORMATS.values(), ids=FORMATS)
@settings(max_examples=30)
@given(
    table=tables,
    number=st.sampled_from([int, float, str]),
    respell=st.sampled_from([str, str.upper, " {} ".format]),
    order=st.permutations(range(5)),
)
def test_every_way_of_saving_gives_the_same_records(read, save, table, number, respell, order):
    header = [respell(name) for names in COLUMNS.values() for name in names]
    typed = [(part, number(count), *rest) for part, count, *rest in table]
    rows = [{header[index]: row[index] for index in order} for row in typed]
    records, problems = read(save(rows), COLUMNS, LABELS, "rows")
    found = [record.fields for record in records]
    assert [(as_id(each["id"]), lines_in(each, "premises"), each["label"]) for each in found] == [
        (f"{part}/{count}", [*facts, *filter(None, [rule])], LABELS[label])
        for part, count, facts, rule, label in table
    ]
    assert [each for each in problems if "is read as one" not in each.message] == []


@pytest.mark.parametrize(
    ("value", "item_id"),
    [
        *[(each, "12") for each in (12, 12.0, " 12.0 ")],
        *[(each, each) for each in ("012", "1.10", "1.00", "v1.0")],
        *[(each, "") for each in (None, float("nan"), " ", ["", None])],
    ],
)
def test_ids(value, item_id):
    assert as_id(value) == item_id


@pytest.mark.parametrize(
    ("theirs", "ours"),
    [
        *[(each, "x") for each in (1, 1.0, "1.0", "１", "a", " a ", "X")],
        ("A", "y"),
        *[(each, ["x", "y"]) for each in ([1, 2], "[1, 2]", "[1 2]", "['a', 'A']", [1, "", 2])],
        *[(each, None) for each in (3, "", None, [], "[]", [1, 3], "[1, 2", "['\\N']")],
    ],
)
def test_labels(theirs, ours):
    assert ColumnMap(labels={"1": "x", "2": "y", "a": "x", "A": "y"}).label(theirs) == ours


def test_the_exact_name_wins_among_columns_that_are_alike(read):
    [record], _ = read("P1,p_1\na,b", {"premises": ["p_1", "P1"]})
    assert record.fields == {"premises": ["b", "a"]}
    for content in ("P1,p_1\na,b", "p1,p1\na,b"):
        with pytest.raises(BadFile, match="'p1' twice"):
            read(content, {"premises": ["p1"]})


def test_a_column_that_gives_the_cluster_keeps_its_own_meaning(read):
    [record], _ = read("id,premises\n1,a", {"cluster": ["premises"]})
    assert record.fields == {"id": "1", "premises": "a", "cluster": "a"}
    with pytest.raises(BadFile, match="no column 'premises'"):
        read("id,premises\n1,a", {"label": ["premises"]})


def test_an_object_without_the_named_list_is_refused(read):
    with pytest.raises(BadFile, match=r"no list 'row'.* Did you mean 'rows'"):
        read('{"rows": [{"premises": "a"}]}', {}, records="row")
