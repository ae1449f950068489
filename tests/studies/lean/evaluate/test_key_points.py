import pytest

from proofmill.reading.sources import SourceFile
from proofmill.studies.lean.evaluate.key_points import read_key_points

ONE = ("src/A.lean", "Book.one")
THEOREMS = [ONE, ("src/A.lean", "twin"), ("src/B.lean", "twin")]


@pytest.fixture
def read(tmp_path):
    def read(text):
        path = tmp_path / "points"
        path.write_text(text, encoding="utf-8")
        given, problems = read_key_points([SourceFile(path, "points")], THEOREMS)
        points = {key: list(each.points) for key, each in given.items() if each.points}
        return points, list(map(str, problems))

    return read


@pytest.mark.parametrize(
    "text",
    [
        '{"theorem": "Book.one", "points": ["[0, 1] is closed", " b "]}',
        'Theorem;Key point\nBook.one;"[0, 1] is closed"\n\nBook.one;b\n',
        'theorem,points\nBook.one,"[0, 1] is closed\nb"\n',
        'theorem,file,points\nBook.one,.\\src\\A.lean,"[""[0, 1] is closed"", ""b""]"\n',
        "theorem\tpoints\nBook.one\t['[0, 1] is closed', 'b']\n",
    ],
)
def test_layouts(read, text):
    assert read(text) == ({ONE: ["[0, 1] is closed", "b"]}, [])


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("one,,a,,", "Did you mean 'Book.one'?"),
        ("twin,,a,,", "is in both src/A.lean and src/B.lean"),
        ("Book.one,B.lean,a,,", "is not in 'B.lean'"),
        (",,a,,", "names no theorem"),
        ("Book.one,,,,", "neither a key point nor a reference"),
        ("Book.one,,,['a' 3],", "a broken list"),
        ("twin,B.lean,,,Other.", "a second reference"),
        ("twin,B.lean,good,,", "counts once"),
    ],
)
def test_a_bad_row_is_named_and_the_rest_is_read(read, row, message):
    text = f"theorem,file,point,points,reference\ntwin,B.lean,good,,Proof.\n{row}\n"
    points, [problem] = read(text)
    assert points == {("src/B.lean", "twin"): ["good"]}
    assert problem.startswith("points, line 3: ")
    assert message in problem
