import csv
import io
import json

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from proofmill.errors import UserError
from proofmill.reading.records import read_records
from proofmill.reading.sources import SourceFile
from proofmill.reading.values import whole_number

COLUMNS = {"text": ["argument"], "label": ["gold_label"]}
ROWS = [{"text": " a, b", "label": "x"}, {"text": "c\nd", "label": "y"}]


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("records") / "data[1]"

    def read(content, required=("text", "label")):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_records(SourceFile(path, "data"), COLUMNS, required)

    return read


def parquet(rows):
    buffer = io.BytesIO()
    pl.DataFrame(rows).write_parquet(buffer)
    return buffer.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        "\n\n".join(map(json.dumps, ROWS)),
        "\n".join(json.dumps(row, indent=1) for row in ROWS),
        json.dumps(ROWS),
        json.dumps(ROWS, indent=2),
        f"```json\n{json.dumps(ROWS, indent=2)}\n```\n",
        f"// Exported by hand\n# Two rows\n{json.dumps(ROWS)}",
        '```\ntext,label\n" a, b",x\n"c\nd",y\n```',
        parquet(ROWS),
        'text,label\r\n" a, b",x\r\n"c\r\nd",y',
        '[Draft] My, data\n;\n ＴＥＸＴ ;Gold Label;;\n a, b;x;;\n;;;\n"c\nd";y;;\n',
        'sep=|\nargument|label\n a, b|x\n"c\nd"|y\n',
        'text\tlabel\n a, b\tx\ntext\tlabel\n"c\nd"\ty\n',
        '"text", "label"\n" a, b", "x"\n"c\nd", "y"\n',
        ',text,label\n0," a, b",x\n1,"c\nd",y\n',
    ],
    ids=lambda content: ascii(content[:16]),
)
def test_every_format_gives_the_same_records(read, content):
    records, problems = read(content)
    assert ([record.fields for record in records], problems) == (ROWS, [])


GOOD = '{"text": "a", "label": "x"}'


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        ('{"text": ', "not valid JSON"),
        ("3", "not a JSON object"),
        ('{"text": "a"}', "no column 'label'"),
        ('{"text": "a", "Argument": "b", "label": 1}', "twice"),
        ('{"text": ' + "[" * 300 + "]" * 300 + "}", "nested"),
        ('{"text": ' + "[" * 100_000, "nested"),
        ('{"text": ' + "9" * 5000 + "}", "digits"),
    ],
    ids=lambda text: text[:20],
)
@pytest.mark.parametrize("form", ["\n{0}\n{1}\n{0}", "[\n {0},\n {1},\n {0}\n]"])
def test_a_bad_json_item_spares_the_rest(read, form, bad, message):
    records, [problem] = read(form.format(GOOD, bad))
    assert [record.place for record in records] == ["line 2", "line 4"]
    assert problem.place == "line 3"
    assert message in problem.message


@pytest.mark.parametrize(
    ("bad", "message"),
    [("a,b,c", "3 cells"), ('"a,b', "quote"), ('"a "b" c",x', "quote"), ("a", "no column 'label'")],
)
def test_a_bad_row_spares_the_rest(read, bad, message):
    records, [problem] = read(f'text,label\n{bad}\nb,x\n"c\nd",y\ne,z')
    assert [record.place for record in records] == ["line 3", "line 4", "line 6"]
    assert problem.place == "line 2"
    assert message in problem.message


@pytest.mark.parametrize(
    ("above", "place"), [("a,x\n", "line 1"), ('Title\n\na,x\n"b\nc",y\n', "lines 3 to 5")]
)
def test_rows_above_the_header_are_named(read, above, place):
    [record], [warning] = read(f"{above}text,label\nd,z\n")
    assert (record.fields["text"], warning.place, warning.warning) == ("d", place, True)
    assert "above the header" in warning.message


@pytest.mark.parametrize("delimiter", [",", ";", "\t", ", "])
@pytest.mark.parametrize("rows", ['"a|x\n\nb is 6"|y', '"a|x\nb|y\nc|y"'])
def test_a_cell_that_swallows_rows_is_named(read, delimiter, rows):
    spaced = delimiter == ", "
    _, problems = read(f"text|label\n{rows}\nd|{'y' * spaced}\n".replace("|", delimiter))
    assert (problems[0].place, problems[0].warning) == ("lines 2 to 4", True)
    assert "is read as one" in problems[0].message


@pytest.mark.parametrize("cell", ["If a, b.\nIf b, c.\nSo, c.", "R(a,b)\nR(b,a)", "a\nb,c"])
def test_an_ordinary_cell_of_several_lines_raises_no_doubt(read, cell):
    [record], problems = read(f'text,label\n"{cell}",x\n')
    assert (record.fields["text"], problems) == (cell, [])


@pytest.mark.parametrize("delimiter", ",\t")
@pytest.mark.parametrize("text", ['"Emma" is a novel.', '"Emma" outsold "Ivanhoe"'])
def test_a_cell_that_was_never_quoted_may_open_with_a_quotation(read, text, delimiter):
    [record], problems = read(f"text{delimiter}label\n{text}{delimiter}x\n")
    assert (record.fields, problems) == ({"text": text, "label": "x"}, [])


def test_a_broken_first_line_does_not_hide_json_lines(read):
    records, [problem] = read(f"oops\n{GOOD}")
    assert (records[0].place, problem.place) == ("line 2", "line 1")


def test_a_fence_and_a_comment_move_no_line(read):
    [record], _ = read(f"\n```jsonl\n# One row\n{GOOD}\n```")
    assert record.place == "line 4"


def test_an_array_cut_short_is_reported(read):
    records, [problem] = read(f"[{GOOD},")
    assert len(records) == 1
    assert "cut short" in problem.message


def test_quotes_that_never_close_are_each_reported(read):
    records, problems = read("text,label\n" + 'a","b\n' * 20_000)
    assert (len(records), len(problems)) == (0, 20_000)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "data: is empty"),
        ("txt,label\na,b", "line 1: has no column 'text'. Found 'txt', 'label'"),
        ('{"txt": 1, "label": 2}', "line 1: has no column 'text'"),
        ("text,label,Argument\na,b,c", "'text' twice"),
        (parquet([{"text": "a"}]), "no column 'label'"),
        (parquet(ROWS)[:50], "damaged"),
    ],
    ids=lambda content: ascii(content[:16]),
)
def test_an_unusable_file_is_refused(read, content, message):
    with pytest.raises(UserError, match=message):
        read(content)


def test_one_of_several_sets_of_columns_is_enough(read):
    records, _ = read("Premise,Note\na,b", required=[("text", "label"), ("premise",)])
    assert records[0].fields == {"premise": "a", "note": "b"}


def test_huge_cells_and_lone_surrogates(read):
    assert len(read(f"text,label\n{'a' * 500_000},x")[0][0].fields["text"]) == 500_000
    assert read('{"text": "\\ud83d!", "label": 1}')[0][0].fields["text"] == "\ufffd!"


cells = st.text('ab ,;\t"\n{é\u2028').filter(str.strip)


@given(st.lists(st.tuples(cells, cells), max_size=5), st.sampled_from(",;\t"))
def test_what_a_csv_writer_wrote_comes_back(read, rows, delimiter):
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=delimiter).writerows([("text", "label"), *rows])
    records, problems = read(buffer.getvalue())
    assert [tuple(record.fields.values()) for record in records] == rows
    assert all("is read as one" in problem.message for problem in problems)


@pytest.mark.parametrize(
    ("value", "number"),
    [(3, 3), (3.0, 3), (" ３ ", 3), ("3.0", 3), ("-2", -2)]
    + [(value, None) for value in (True, None, "", "3.5", "1.000", "1_0", "9" * 5000, 1e999)],
    ids=lambda value: ascii(value)[:10],
)
def test_whole_numbers(value, number):
    assert whole_number(value) == number
