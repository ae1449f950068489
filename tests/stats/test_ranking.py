from proofmill.stats.differences import Contest, Side
from proofmill.stats.ranking import rank
from proofmill.stats.scores import ItemScore, Subject


def contest(**scores):
    sides = [
        Side(name, {str(n): ItemScore(str(n), value) for n, value in enumerate(values)})
        for name, values in scores.items()
    ]
    return Contest(Subject("e", None, "naive", "correct"), sides)


def right(count, of=40):
    return [1] * count + [0] * (of - count)


def test_a_side_can_tie_with_two_that_differ():
    [found] = rank([contest(low=right(30), last=right(5), top=right(40), middle=right(35))])
    assert [(each.rank, each.name, each.mean, each.tied_with) for each in found] == [
        (1, "top", 1, ("middle",)),
        (1, "middle", 0.875, ("top", "low")),
        (2, "low", 0.75, ("middle",)),
        (4, "last", 0.125, ()),
    ]


def test_the_correction_covers_every_pair_of_every_contest():
    near = contest(a=right(40), b=right(34))
    assert [each.rank for each in rank([near])[0]] == [1, 2]
    assert [each.rank for each in rank([near, contest(a=[1, 0], b=[0, 1])])[0]] == [1, 1]


def test_all_are_ranked_on_the_same_items_and_one_without_scores_spoils_nothing():
    [found] = rank([contest(failed=[None] * 4, a=[1, 0, 0, 0], b=[1, 0, None, None], c=[1, 1, 0])])
    assert [(each.rank, each.name, each.n, each.left_out, each.mean) for each in found] == [
        (1, "c", 2, 2, 1),
        (1, "a", 2, 2, 0.5),
        (1, "b", 2, 2, 0.5),
        (None, "failed", 0, 4, None),
    ]


def test_sides_with_no_item_in_common_are_not_ranked():
    [found] = rank([contest(a=[1, None], b=[None, 1])])
    assert [(each.rank, each.mean) for each in found] == [(None, None)] * 2
