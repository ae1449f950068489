import json
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from proofmill.errors import UserError
from proofmill.reading.sources import SourceFile
from proofmill.studies.exam.papers.key import parse_key
from proofmill.studies.exam.papers.notes import rule_of, voided_by
from proofmill.studies.exam.papers.pdf import read_pdf
from proofmill.studies.exam.question import Rule
from tests.support.typesetting import Item, Paper, Style, write_key

FORMS = [
    (2, "5", Rule()),
    (2, "12", Rule()),
    (3, "121", Rule(partial=(2, 1))),
    (3, "1221", Rule(partial=(3, 2))),
    (3, "24", Rule(any_order=True)),
    (2, "35", Rule(any_order=True, partial=(1, 1))),
    (4, "11111", Rule(voided=True)),
]


def items_of(forms):
    items, first = [], 1
    for number, (points, answer, rule) in enumerate(forms, 1):
        slots = tuple(range(first, first + len(answer)))
        items.append(Item(number, points, slots, "" if rule.voided else answer, "", rule=rule))
        first += len(answer)
    return items


def typeset_and_read(folder, items, **style):
    write_key(folder / "k.pdf", Paper("criminal", tuple(items)), Style(**style))
    return parse_key(read_pdf(SourceFile(folder / "k.pdf", "k.pdf")))


@settings(max_examples=30)
@given(
    forms=st.lists(st.sampled_from(FORMS), min_size=1, max_size=7),
    ruled=st.booleans(),
    full_width_key=st.booleans(),
    row_height=st.floats(14, 20),
    key_left=st.floats(20, 100),
    left_share=st.floats(0.3, 1),
)
def test_any_key_reads_back(tmp_path_factory, forms, **style):
    items = items_of(forms)
    key = typeset_and_read(tmp_path_factory.mktemp("key"), items, **style)
    assert [(e.number, e.slots, e.answer, e.points, e.rule) for e in key.entries] == [
        (item.number, item.slots, item.answer, item.points, item.rule) for item in items
    ]
    assert (key.subject, key.total) == ("criminal", sum(item.points for item in items))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"note": "別解あり"}, "has the note '別解あり'"),
        ({"note": "5問正解で\n部分点1点"}, "has the note '5問正解で部分点1点'"),
        ({"answer": "12"}, "has no answer for slot No.6"),
        ({"points": ""}, "does not have one number of points"),
        ({"slots": (3, 4, 5)}, "repeats the number"),
    ],
)
def test_faults_name_the_question(tmp_path, change, message):
    items = items_of(FORMS)
    items[2] = replace(items[2], **change)
    write_key(tmp_path / "k.pdf", Paper("civil", tuple(items), total=19), Style())
    with pytest.raises(UserError, match=f"k.pdf, question 3: {message}"):
        parse_key(read_pdf(SourceFile(tmp_path / "k.pdf", "k.pdf")))


@pytest.mark.parametrize(
    ("note", "slots", "rule"),
    [
        ("４問正解で部分点２点", 5, Rule(partial=(4, 2))),
        ("順 不 同", 2, Rule(any_order=True)),
        ("全員正解", 1, Rule(voided=True)),
        ("順不同（部分点１点）", 3, None),
        ("順不同（部分点なし）", 1, None),
        ("2問正解で部分点4点", 3, None),
        ("2問正解で部分点1点、ただしアは必須", 3, None),
        ("※", 1, None),
    ],
)
def test_notes(note, slots, rule):
    assert rule_of(note, slots, points=4) == rule


def test_a_footnote_voids_only_if_it_says_nothing_else():
    assert voided_by("※第２問及び第10問については、全員を正解とします。") == [2, 10]
    assert voided_by("※第２問については、３を選んだ受験者全員を正答とします。") == []


@pytest.mark.parametrize(
    ("name", "year", "subject"),
    [
        ("keys/2019-keiho-key.pdf", 2019, "keiho"),
        ("keys/2023-keiho-key.pdf", 2023, "keiho"),
        *((f"2024/{subject}-key.pdf", 2024, subject) for subject in ("kenpo", "minpo", "keiho")),
    ],
)
def test_the_ministrys_keys(reference_data, name, year, subject):
    folder = reference_data / "exam"
    rows = map(json.loads, (folder / "answer-keys.jsonl").read_text("utf-8").splitlines())
    key = parse_key(read_pdf(SourceFile(folder / name, name)))
    assert [(e.number, list(e.slots), e.answer, e.points, e.rule) for e in key.entries] == [
        (
            row["question"],
            row["slots"],
            "" if row["all_correct"] else "".join(map(str, row["answers"])),
            row["points"],
            Rule(
                any_order=row["unordered"],
                partial=row["partial"] and (row["partial"]["correct"], row["partial"]["points"]),
                voided=row["all_correct"],
            ),
        )
        for row in rows
        if (row["year"], row["subject"]) == (year, subject)
    ]
    assert key.total == sum(entry.points for entry in key.entries)
