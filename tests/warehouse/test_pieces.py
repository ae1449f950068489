from hypothesis import given
from hypothesis import strategies as st

from proofmill.warehouse.frames import read_frame, read_piece, store_rows
from proofmill.warehouse.manifest import StageId
from proofmill.warehouse.pieces import cut, position
from proofmill.warehouse.schema import REPEAT, TEXT, Column, Table
from proofmill.warehouse.store import Store

POSITIONS = st.sets(st.integers(0, 2**32 - 1), max_size=200)
TABLE = Table(
    "t", "", (REPEAT, Column("id", TEXT, "")), ("repeat", "id"), split_by="id", piece_size=8
)


@given(POSITIONS, st.integers(1, 20))
def test_every_item_is_in_one_piece_and_no_piece_is_too_large(positions, size):
    members = [
        [at for at in positions if low <= at <= high] for low, high, _ in cut(positions, size)
    ]
    assert sorted(at for each in members for at in each) == sorted(positions)
    assert all(1 <= len(each) <= size for each in members)


@given(POSITIONS, st.integers(0, 2**32 - 1), st.integers(1, 20))
def test_one_more_item_undoes_at_most_one_piece(positions, new, size):
    assert len(set(cut(positions, size)) - set(cut({*positions, new}, size))) <= 1


def test_positions_never_change():
    assert (position("q1"), position("論理")) == (639_851_122, 222_184_089)


def stored(store, count):
    rows = [{"repeat": repeat, "id": f"q{n}"} for repeat in (1, 2) for n in range(count)]
    return [store.path("t", name) for name in store_rows(store, TABLE, StageId(stage="s"), rows)]


def test_one_more_item_changes_one_file_of_each_repeat(tmp_path):
    before, after = stored(Store(tmp_path), 100), stored(Store(tmp_path), 101)
    assert len(before) >= 2 * 100 / 8 and len(set(before) - set(after)) == 2
    assert read_frame(TABLE, after).n_unique() == len(read_frame(TABLE, after)) == 202


def test_a_piece_has_its_own_rows_however_the_files_are_cut(tmp_path):
    paths, ids = stored(Store(tmp_path), 30), [f"q{n}" for n in range(30)]
    others = [each._replace(repeat=2) for each in cut(map(position, ids), 3)]
    found = [row for each in others for row in read_piece(TABLE, paths, (), each).rows()]
    assert sorted(found) == sorted((2, each) for each in ids)
