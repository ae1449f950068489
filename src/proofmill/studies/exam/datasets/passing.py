"""The pass marks, and whether one applies to the questions that were sat.

There is no pass mark for a mock exam, for an unknown year, or for an exam that lacks a subject or
is cut by `limit`. A built-in mark also needs the questions to be worth the full 175 points.
`exam_years` gives the reason, and `pass_marks` adds or replaces a mark.
"""

from collections import Counter
from collections.abc import Mapping, Sequence

from proofmill.studies.exam.question import SUBJECTS, Question

# 2024's is from the Ministry's notice; the others are second-hand.
PASS_MARKS = {2019: 108, 2020: 93, 2021: 99, 2022: 96, 2023: 99, 2024: 93, 2025: 81, 2026: 99}
_FULL_MARKS = {"constitution": 50, "civil": 75, "criminal": 50}


def pass_mark(
    questions: Sequence[Question], own_marks: Mapping[int, int], *, limited: bool
) -> tuple[int | None, str | None]:
    """The mark for one year's questions, or else the reason that there is none."""
    year = questions[0].year
    points: Counter[str] = Counter()
    for question in questions:
        points[question.subject] += question.points
    if any(question.mock for question in questions):
        return None, "It is a mock exam."
    if limited:
        return None, "The limit leaves questions out."
    if missing := [subject for subject in SUBJECTS if subject not in points]:
        return None, f"There are no {' or '.join(missing)} questions."
    if year in own_marks:
        return own_marks[year], None
    if year not in PASS_MARKS:
        return None, "The year's mark is not known; give it in pass_marks."
    for subject, full in _FULL_MARKS.items():
        if points[subject] != full:
            return None, f"The {subject} questions are worth {points[subject]} points, not {full}."
    return PASS_MARKS[year], None
