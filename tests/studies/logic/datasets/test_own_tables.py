"""Users' own arguments, in parts and with two labels or three."""

from dataclasses import asdict

import pytest

from tests.support.samples import load, write_lines

PREMISES = "If it rains, the lawn is wet.\nIt rains."
ARGUMENT = f"{PREMISES}\nConclusion: The lawn is wet."


@pytest.fixture
def read(tmp_path):
    return lambda *rows: load(write_lines(tmp_path / "a.jsonl", *rows))


@pytest.mark.parametrize("column", ["text", "Premises", "premise"])
@pytest.mark.parametrize("premises", [PREMISES, PREMISES.split("\n"), str(PREMISES.split("\n"))])
def test_premises_and_conclusion_are_both_sent(read, column, premises):
    [sample], problems = read({column: premises, "conclusion": "The lawn is wet.", "label": 1})
    assert (sample.text, sample.label_count) == (ARGUMENT, 2)
    warned = [each.warning and "sent as the premises" in each.message for each in problems]
    assert warned == [True] * (column == "text")


@pytest.mark.parametrize(
    ("text", "conclusion"),
    [
        ("It rains. So the lawn is wet.", "The lawn is wet"),
        ("It rains. The lawn is wet.", "The lawn is wet."),
        (ARGUMENT, "The lawn is wet."),
        ("雨である。したがって、芝は濡れる。", "芝は濡れる。"),
        ("It rains. So the lawn is wet.", " "),
        ("Since it rains, the lawn is wet.", "The lawn is wet."),
        ("It rains. So the lawn is wet. Is this valid?", "The lawn is wet."),
        ("雨である。つまり、芝は濡れる。", "芝は濡れる。"),
        ("It rains. The lawn is wet.", True),
    ],
)
def test_a_text_that_has_its_conclusion_stays_as_it_is(read, text, conclusion):
    [sample], problems = read({"text": text, "conclusion": conclusion, "label": 1})
    assert (sample.text, problems) == (text, [])


@pytest.mark.parametrize(
    ("text", "conclusion"),
    [("Tam purrs. So he is a cat.", "Tam is a cat."), ("Tam purrs. He is a cat.", "Invalid")],
)
def test_a_conclusion_that_is_not_sent_is_named(read, text, conclusion):
    [sample], [warning] = read({"text": text, "conclusion": conclusion, "label": 0})
    assert sample.text == text
    assert warning.warning and "'conclusion' is not sent" in warning.message


def test_a_conclusion_is_kept_where_the_premises_only_happen_to_end_in_it(read):
    pairs = [("A. If A, then B.", "B."), ("C. D.", "D."), ("E.", "G.")]
    samples, _ = read(*({"text": text, "conclusion": end, "label": 1} for text, end in pairs))
    assert {s.text for s in samples} == {f"{text}\nConclusion: {end}" for text, end in pairs}


def test_arguments_from_the_same_premises_are_one_cluster(read):
    parts = [("A.\nB.", "C."), ("B.\nA.", "D."), ("E.", "C.")]
    samples, _ = read(*({"text": text, "conclusion": end, "label": 0} for text, end in parts))
    first, second, third = (each.cluster_id for each in sorted(samples, key=lambda s: s.text))
    assert first == second != third


@pytest.mark.parametrize("missing", [float("nan"), "NA", "#N/A", None])
def test_rows_whose_cluster_is_missing_stand_alone(read, missing):
    samples, _ = read(*({"text": text, "label": 1, "cluster": missing} for text in "AB"))
    assert len({each.cluster_id for each in samples}) == 2


@pytest.mark.parametrize("column", ["premises", "cluster_id"])
def test_whole_texts_are_clustered_by_a_column_beside_them(read, column):
    rows = ({"text": f"{a}. So {b}.", column: a, "label": 1} for a in "AB" for b in "CDE")
    samples, problems = read(*rows)
    assert len({(each.text[0], each.cluster_id) for each in samples}) == 2
    assert (len({each.cluster_id for each in samples}), problems) == (2, [])


def test_a_part_that_is_not_sent_is_named_once(read):
    rows = [{"text": text, "premise": text, "hypothesis": "C.", "label": 1} for text in "AB"]
    _, [warning] = read(*rows)
    assert warning.warning
    assert str(warning).startswith("a.jsonl, line 1: the column 'hypothesis' is not sent")


@pytest.mark.parametrize(
    "labels", [(True, False, "UNCERTAIN"), ("yes", "no", "Unknown"), ("真", "偽", "不明")]
)
def test_one_uncertain_row_gives_the_whole_file_three_labels(read, labels):
    samples, problems = read(
        *({"text": t, "label": each} for t, each in zip("ABC", labels, strict=True))
    )
    assert sorted((each.text, each.label, each.label_count) for each in samples) == [
        ("A", "True", 3),
        ("B", "False", 3),
        ("C", "Uncertain", 3),
    ]
    assert problems == []


def test_a_rare_uncertain_row_is_named(read):
    rows = [{"text": f"A{number}", "label": "no"} for number in range(10)]
    _, [warning] = read(*rows, {"text": "B", "label": "unknown"})
    assert warning.warning and "line 11: is uncertain, so the whole file" in str(warning)


@pytest.mark.parametrize("invalid", ["invalid", 0])
def test_invalid_is_never_taken_to_mean_contradicted(read, invalid):
    [sample], [problem] = read({"text": "A", "label": invalid}, {"text": "B", "label": "unknown"})
    assert (sample.label, sample.label_count, problem.warning) == ("False", 2, False)
    assert "other rows say 'invalid'" in problem.message


def test_folios_tab_separated_form_gives_the_same_samples(reference_data):
    def content(name):
        samples, problems = load(reference_data / "folio" / name)
        return [{**asdict(sample), "origin": None} for sample in samples], problems

    samples, problems = content("folio-validation.txt")
    assert len(samples) == 204
    assert (samples, problems) == content("folio-validation.jsonl")
