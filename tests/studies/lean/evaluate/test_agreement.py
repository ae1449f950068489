import duckdb
import pytest

from proofmill.extend.study import SQL

_ITEM = "'e' as experiment, 'm' as model, 'f' as method, 1 as repeat, 'A' as file, 't' as theorem"


def agreement(steps=(), marks=()):
    """Each argument lists pairs of labels by two labellers, as (name, label, name, label)."""
    database = duckdb.connect()
    database.execute((SQL / "lean/macros/step_categories.sql").read_text(encoding="utf-8"))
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
    rows = database.execute((SQL / "lean/labeller_agreement.sql").read_text(encoding="utf-8"))
    return {row[-4]: row[-3:] for row in rows.fetchall()}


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
