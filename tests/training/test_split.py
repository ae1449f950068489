from hypothesis import given
from hypothesis import strategies as st

from proofmill.config.finetune import Recipe
from proofmill.training.split import batches, split

IDS = st.sets(st.from_regex(r"[a-f]{1,2}(#[アイウ])?", fullmatch=True), min_size=1).map(sorted)


@given(IDS, st.floats(0, 0.5), st.integers(0, 3))
def test_no_item_is_on_both_sides_and_none_is_lost(ids, share, seed):
    training, validation = split(ids, Recipe(validation=share, seed=seed))
    assert training
    assert sorted(training + validation) == ids
    wholes = [{each.partition("#")[0] for each in side} for side in (training, validation)]
    assert not wholes[0] & wholes[1]


def test_a_subset_is_stable_and_has_its_share_held_out():
    ids = [str(number) for number in range(1000)]
    training, validation = split(ids, Recipe(max_examples=100, validation=0.1))
    assert (len(training), len(validation)) == (100, 10)
    assert split(ids[::-1], Recipe(max_examples=100, validation=0.1)) == (training, validation)
    assert split(ids, Recipe(max_examples=100, validation=0.1, seed=1))[0] != training


def test_each_epoch_learns_each_example_once_until_the_cap():
    ids = list("abcde")
    steps = batches(ids, Recipe(epochs=2, batch_size=2))
    assert [len(step) for step in steps] == [2, 2, 1, 2, 2, 1]
    assert sorted(each for step in steps[3:] for each in step) == ids
    assert batches(ids, Recipe(epochs=2, batch_size=2, max_steps=4)) == steps[:4]
