import io
import json
import zipfile
from datetime import date, datetime, time

import pytest

from proofmill.errors import BadFile
from proofmill.reading.mapping import ColumnMap
from proofmill.reading.records import read_records
from proofmill.reading.sources import SourceFile
from proofmill.studies.logic.datasets.sources import read_samples
from tests.support.workbooks import workbook

COLUMNS = {"text": (), "label": ()}
HEADER = ["text", "label"]
SHEET = "xl/worksheets/sheet1.xml"
OLE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(504)


@pytest.fixture
def read(tmp_path):
    def read(content, records=None):
        (tmp_path / "data").write_bytes(content)
        file = SourceFile(tmp_path / "data", "data")
        return read_records(file, COLUMNS, COLUMNS, ColumnMap(records=records))

    return read


def zipped(parts):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def edited(content, old, new):
    """The workbook with a change in the XML of its first sheet."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    assert old in parts[SHEET]
    return zipped(parts | {SHEET: parts[SHEET].replace(old, new)})


def texts(records):
    return {record.place: record.fields["text"] for record in records}


def test_titles_blank_rows_and_margins_are_passed_over(read):
    rows = [["My data"], [], [None, *HEADER], [None, "a", "x", "check this"], [None, " "]]
    rows += [[None, *HEADER], [None, "b"], ["a note"]]
    records, problems = read(workbook(rows))
    assert [(record.place, record.fields) for record in records] == [
        ("row 4", {"text": "a", "label": "x"}),
        ("row 7", {"text": "b", "label": ""}),
    ]
    assert problems == []


def test_rows_above_the_header_are_named(read):
    [record], [warning] = read(workbook([["Title"], ["a", "x"], ["b", "y"], HEADER, ["c", "z"]]))
    assert (record.place, warning.place, warning.warning) == ("row 5", "rows 2 to 3", True)


@pytest.mark.parametrize(
    ("value", "number_format", "text"),
    [
        (12.0, "0.00", "12"),
        (1e14 + 1, "General", "100000000000001"),
        (7, "000", "007"),
        (0.1 + 0.7, "General", "0.8"),
        (0.25, "0%", "0.25"),
        (True, "General", "True"),
        (date(2024, 2, 1), "d/m/yy", "2024-02-01"),
        (datetime.fromisoformat("2024-02-01 09:30"), "d/m/yy h:mm", "2024-02-01 09:30:00"),
        (time(9, 30), "h:mm", "09:30:00"),
        (" a\r\nb\nc\x1b ", "@", " a\nb\nc\x1b "),
        ("#N/A is its name", "@", "#N/A is its name"),
    ],
)
@pytest.mark.parametrize("options", [{}, {"date_1904": True}], ids=["1900", "1904"])
def test_a_value_is_read_as_text(read, value, number_format, text, options):
    def edit(book, sheet):
        sheet.write("A2", value, book.add_format({"num_format": number_format}))

    records, problems = read(workbook([HEADER], edit, **options))
    assert (texts(records), problems) == ({"row 2": text}, [])


def test_a_formula_gives_its_stored_value_and_an_error_spoils_only_its_row(read):
    def edit(_, sheet):
        sheet.write_formula("A2", '="a"&"b"', value="ab")
        sheet.write_formula("C2", "=NA()", value="#N/A")
        sheet.write_formula("B3", "=1/0", value="#DIV/0!")
        sheet.write_formula("A4", "=A2", value="")

    [record], problems = read(workbook([[*HEADER, "note"], ["", "x"], ["c"]], edit))
    assert record.fields == {"text": "ab", "label": "x", "note": "#N/A"}
    assert [str(problem).partition(". ")[0] for problem in problems] == [
        "data, row 3: cell B3 holds the error #DIV/0!",
        "data, row 4: cell A4 holds a formula with no stored value",
    ]
    assert not any(problem.warning for problem in problems)


def test_a_formula_may_give_the_empty_text(read):
    content = workbook([HEADER, ["a", "x"], ['=""']])
    content = edited(content, b'><f>""</f><v>0</v>', b' t="str"><f>""</f><v></v>')
    records, problems = read(content)
    assert (texts(records), problems) == ({"row 2": "a"}, [])


def test_a_merged_cell_serves_each_of_its_rows_with_a_warning(read):
    def edit(book, sheet):
        sheet.merge_range("A1:B1", "Title", book.add_format())
        sheet.merge_range("A3:A4", "shared", book.add_format())

    records, [warning] = read(workbook([[], HEADER, ["", "x"], ["", "y"], ["", "z"]], edit))
    assert texts(records) == {"row 3": "shared", "row 4": "shared", "row 5": ""}
    assert (warning.place, warning.warning) == ("rows 3 to 4", True)


def test_neither_a_wrong_extent_nor_a_far_cell_loses_a_row(read):
    content = workbook([HEADER, ["a", "x"]], lambda _, sheet: sheet.write("XFD1048576", "stray"))
    for each in (content, edited(content, b"A1:XFD1048576", b"A1")):
        assert texts(read(each)[0]) == {"row 2": "a"}


TWO_SHEETS = {"Dev": [HEADER, ["a", "x"]], "Blank": [], "Test set": [HEADER, ["b", "y"]]}


def test_records_names_the_sheet(read):
    content = workbook(TWO_SHEETS)
    assert texts(read(content, "test_set")[0]) == {"row 2": "b"}
    for records, message in [
        (None, "data in the sheets 'Dev', 'Test set'. Name one in the config: records ="),
        ("Test sets", "no sheet 'Test sets', which `records` names. Did you mean 'Test set'"),
        ("Blank", "is empty"),
    ]:
        with pytest.raises(BadFile, match=message):
            read(content, records)


def test_a_hidden_sheet_is_read_only_by_name(read):
    content = workbook(TWO_SHEETS, lambda book, _: book.worksheets()[2].hide())
    assert texts(read(content)[0]) == {"row 2": "a"}
    assert texts(read(content, "Test set")[0]) == {"row 2": "b"}


GOOD = workbook([HEADER, ["a", "x"]])
LAUGHS = b'<!DOCTYPE a [<!ENTITY e0 "ha">%s]><worksheet a="&e9;" ' % b"".join(
    b'<!ENTITY e%d "%s">' % (level + 1, b"&e%d;" % level * 10) for level in range(9)
)
UNUSABLE = {
    "cut short": (lambda: GOOD[:-200], "is a damaged workbook"),
    "broken XML": (lambda: edited(GOOD, b"</sheetData>", b""), "is a damaged workbook"),
    "endless": (lambda: edited(GOOD, b'row r="2"', b'row r="9999999999"'), "is a damaged"),
    "entities": (lambda: edited(GOOD, b"<worksheet ", LAUGHS), "is a damaged workbook"),
    "bomb": (lambda: edited(GOOD, b"<sheetData>", b" " * 30_000_000), "would unpack to 30 MB"),
    "other zip": (lambda: zipped({"content.xml": "x"}), "zip archive, but no .xlsx workbook"),
    "xls": (lambda: OLE + "Workbook".encode("utf-16-le"), r"such as \.xls\. Save it as \.xlsx"),
    "password": (lambda: OLE + "EncryptedPackage".encode("utf-16-le"), "protected by a password"),
    "empty": (lambda: workbook([]), "data: is empty"),
    "no column": (lambda: workbook([["Title"], ["q", "a"]]), "row 2: has no .* Found 'q', 'a'"),
}


@pytest.mark.parametrize(("content", "message"), UNUSABLE.values(), ids=UNUSABLE)
def test_an_unusable_workbook_gets_one_message(read, content, message):
    with pytest.raises(BadFile, match=message):
        read(content())


def test_folio_gives_the_same_samples_from_a_workbook(tmp_path, reference_data):
    original = reference_data / "folio/folio-validation.jsonl"
    records = [json.loads(line) for line in original.read_text("utf-8").splitlines()]
    rows = [
        ["\n".join(value) if isinstance(value, list) else value for value in record.values()]
        for record in records
    ]
    sheets = {"About": [["FOLIO"]], "dev": [["Validation set"], list(records[0]), *rows]}
    (tmp_path / "folio.xlsx").write_bytes(workbook(sheets))

    def samples(path, mapping):
        items, _ = read_samples([SourceFile(path, "f")], mapping, per_scheme=None, seed=0)
        return [(each.id, each.target, each.cluster, each.sample.gold_text) for each in items]

    expected = samples(original, ColumnMap())
    assert len(expected) == 204
    assert samples(tmp_path / "folio.xlsx", ColumnMap(records="dev")) == expected
