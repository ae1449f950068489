import duckdb
import pytest

from proofmill.extend.study import SQL
from proofmill.warehouse.sql.macros import Macros

_ITEM = "'e' as experiment, 'm' as model, 'f' as method, 1 as repeat, 'A' as file, 't' as theorem"


def agreement(steps=(), marks=()):
    """Each argument lists pairs of labels by two labellers, as (name, label, name, label)."""
    database = duckdb.connect()
    mart = (SQL / "lean/labeller_agreement.sql").read_text(encoding="utf-8")
    database.execute(";".join(Macros().needed_by(mart)))
    database.execute("create table given (kind text, item int, labeller text, label text)")
    for kind, pairs in (("step", steps), ("mark", marks)):
        for item, pair in enumerate(pairs):
            row = [kind, item, *pair[:2], kind, item, *pair[2:]]
            database.execute("insert into given values (?, ?, ?, ?), (?, ?, ?, ?)", row)
    shared = f"{_ITEM}, labeller, if(label is null, 'unparsed', 'ok') as status"
    database.execute(f"""
        create view step_labels as
        select {shared}, item as step, split(label, ' ') as categories
        from given where kind = 'step';
        create view key_point_marks as
        select {shared}, item as position, label as mark from given where kind = 'mark'
    """)
    rows = database.sql(mart).select("category, n, agreement, kappa")
    return {row[0]: row[1:] for row in rows.fetchall()}


def kappa(pairs):
    """Kappa and the ends of its interval, from each item's cluster and two answers."""
    database = duckdb.connect()
    database.execute(";".join(Macros().needed_by("clustered_kappa()")))
    rows = ", ".join(f"({{'study': 1}}, {cluster}, {a}, {b})" for cluster, a, b in pairs)
    [found] = database.sql(f"""
        with given (grouping_key, cluster, answer_a, answer_b) as (values {rows})
        select kappa, ci_low, ci_high from clustered_kappa(given)
    """).fetchall()
    return found


def test_kappa_of_two_answers():
    # They agree on 0.7, and by chance on 0.5 * 0.6 + 0.5 * 0.4 = 0.5: kappa is 0.2 / 0.5.
    counts = {
        ("correct", "correct"): 4,
        ("correct", "irrelevant"): 1,
        ("irrelevant", "correct"): 2,
        ("irrelevant", "irrelevant"): 3,
        ("correct", None): 5,
    }
    found = agreement([("human", a, "judge", b) for (a, b), n in counts.items() for _ in range(n)])
    assert found["correct"] == found["irrelevant"] == (10, 0.7, pytest.approx(0.4))
    assert found["untranslated"] == (10, 1, None)


def test_kappa_of_three_marks():
    # They agree on 2/4, and by chance on (2 * 1 + 1 * 3 + 1 * 0) / 16: kappa is 3 / 11.
    pairs = [("met", "met"), ("met", "partly"), ("partly", "partly"), ("missed", "partly")]
    found = agreement(marks=[("ann", a, "bob", b) for a, b in pairs])
    assert found == {"key_point": (4, 0.5, pytest.approx(3 / 11))}


def test_mechanical_checks_are_compared_only_on_what_they_look_for():
    pairs = [("insufficient untranslated", "correct"), ("correct", "untranslated")]
    found = agreement([("human", a, "mechanical", b) for a, b in pairs])
    assert found == {
        "misinformation": (2, 1, None),
        "unnecessary": (2, 1, None),
        "untranslated": (2, 0, -1),
    }


def table(*counts):
    """The items of a two-by-two table, given row by row."""
    cells = zip([(1, 1), (1, 0), (0, 1), (0, 0)], counts, strict=True)
    return [answers for answers, count in cells for _ in range(count)]


def test_for_unrelated_items_the_interval_is_the_textbooks():
    # Fleiss, Cohen and Everitt's standard error is 0.1270 for (20, 5, 10, 15), and so 0.0284 here.
    pairs = [(n, a, b) for n, (a, b) in enumerate(table(400, 100, 200, 300))]
    assert kappa(pairs) == pytest.approx((0.4, 0.4 - 0.0557, 0.4 + 0.0557), abs=0.002)


def test_steps_that_only_repeat_their_theorem_do_not_narrow_the_interval():
    pairs = [(n, a, b) for n, (a, b) in enumerate(table(20, 5, 10, 15))]
    assert kappa(pairs * 10) == pytest.approx(kappa(pairs))


def test_a_few_items_give_no_certainty():
    _, low, high = kappa([(n, a, b) for n, (a, b) in enumerate(table(5, 0, 0, 5))])
    assert (low, high) == pytest.approx((1 - 0.2775 / 0.5, 1), abs=0.001)  # Wilson's 0 of 10.
    found, low, high = kappa([(n, a, b) for n, (a, b) in enumerate(table(0, 4, 0, 46))])
    assert low < found == 0 < 0.3 < high


def test_one_theorem_or_no_kappa_gives_no_interval():
    assert kappa([(1, a, b) for a, b in table(20, 5, 10, 15)]) == (0.4, None, None)
    assert kappa([(n, 1, 1) for n in range(9)]) == (None, None, None)
