"""Pairs booklets with their answer keys, and checks that each pair agrees.

A PDF's kind and subject are recognised by its content. Booklet and key must agree, and each
question's scoring rule comes from its own note in the key. A file that covers several subjects, as
in the preliminary exam, is refused.

A subject with a fault is reported and left out, and the others are sat. It is safest to set
`test_years`. Without it, if nothing of the latest year can be read, the year before may be sat
instead.

The mock exam's PDFs embed no font, so a viewer needs a Japanese one.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from proofmill.errors import BadFile, Problem, UserError, plural
from proofmill.reading.sources import SourceFile
from proofmill.studies.exam.papers.booklet import Booklet, booklet_subject, parse_booklet
from proofmill.studies.exam.papers.key import Key, key_subject, parse_key
from proofmill.studies.exam.papers.pdf import read_pdf
from proofmill.studies.exam.question import SUBJECTS, Question, Subject
from proofmill.studies.exam.years import year_of

_SAME_EXAM = "Check that both are of the same year, and complete."


def read_papers(files: Sequence[SourceFile]) -> tuple[list[Question], list[Problem]]:
    """The questions of every year and subject that is free of faults, and the faults."""
    sittings: dict[tuple[int, Subject], list[Booklet | Key | Problem]] = defaultdict(list)
    problems: list[Problem] = []
    for file in files:
        try:
            sitting, paper = _read_paper(file)
            sittings[sitting].append(paper)
        except BadFile as error:
            problems.append(error.problem)
        except UserError as error:
            problems.append(Problem(file.name, "", str(error)))
    questions: list[Question] = []
    for year, subject in sorted(sittings, key=lambda at: (at[0], SUBJECTS.index(at[1]))):
        found = sittings[year, subject]
        booklets = [each for each in found if isinstance(each, Booklet)]
        keys = [each for each in found if isinstance(each, Key)]
        unread = [each for each in found if isinstance(each, Problem)]
        faults = unread or list(_faults(booklets, keys, year))
        problems += faults
        if all(problem.warning for problem in faults):
            questions += _questions(booklets[0], keys[0], year)
    return questions, problems


def _read_paper(file: SourceFile) -> tuple[tuple[int, Subject], Booklet | Key | Problem]:
    """The PDF's year and subject, and its contents or their fault. Raises if those are unknown."""
    document = read_pdf(file)
    of_key = key_subject(document)
    subject = of_key or booklet_subject(document)
    if subject is None:
        raise UserError(
            "is neither a short-answer booklet nor an answer key of 憲法, 民法 or 刑法 alone. "
            "Move it out of the source."
        )
    sitting = year_of(file), subject
    try:
        return sitting, parse_key(document) if of_key else parse_booklet(document)
    except BadFile as error:
        return sitting, error.problem


def _faults(booklets: Sequence[Booklet], keys: Sequence[Key], year: int) -> Iterator[Problem]:
    if not booklets or not keys:
        paper, lacking = (keys[0], "booklet") if keys else (booklets[0], "answer key")
        message = f"has no readable {lacking} ({year}, {paper.subject}). Add it to the source."
        yield Problem(paper.file, "", message)
        return
    repeats = [*_repeats(booklets, "booklet", year), *_repeats(keys, "answer key", year)]
    yield from repeats
    if not all(problem.warning for problem in repeats):
        return
    booklet, key = booklets[0], keys[0]
    if key.years and year not in key.years:
        message = f"is headed {key.years[0]}, but its name or folder says {year}. Rename that."
        yield Problem(key.file, "", message)
    elif mismatch := next(_mismatches(booklet, key), None):
        # One lost row shifts all that follow, so only the first difference tells anything.
        yield mismatch


def _repeats(papers: Sequence[Booklet | Key], kind: str, year: int) -> Iterator[Problem]:
    first, *others = papers
    for other in others:
        if other == first:
            yield Problem(other.file, "", f"is a copy of {first.file}, so skipped.", warning=True)
        else:
            message = (
                f"is a second {kind} ({year}, {first.subject}), and differs from {first.file}. "
                "Remove one, or give each its own year."
            )
            yield Problem(other.file, "", message)


def _mismatches(booklet: Booklet, key: Key) -> Iterator[Problem]:
    asked = {question.number: question for question in booklet.questions}
    answered = {entry.number: entry for entry in key.entries}
    for number in sorted({*asked, *answered, *range(1, max(answered))}):
        question, entry = asked.get(number), answered.get(number)
        if question is None:
            what = f"is missing here, {'but is' if entry else 'and'} in"
        elif entry is None:
            what = "is missing from"
        elif question.slots != entry.slots:
            what = f"has {_listed(question.slots)} here, but {_listed(entry.slots)} in"
        elif question.points != entry.points:
            what = f"is worth {plural(question.points, 'point')} here, but {entry.points} in"
        elif question.any_order and not (entry.rule.any_order or entry.rule.voided):
            what = "takes its answers in any order (順不同) here, but not in"
        else:
            continue
        yield Problem(booklet.file, f"question {number}", f"{what} {key.file}. {_SAME_EXAM}")
    points = sum(entry.points for entry in key.entries)
    if key.total not in (None, points):
        message = f"states a total (満点) of {key.total}, but its questions add up to {points}."
        yield Problem(key.file, "", f"{message} Check that it is complete.")


def _listed(slots: Sequence[int]) -> str:
    return f"slot{'s' * (len(slots) > 1)} {', '.join(f'No.{slot}' for slot in slots)}"


def _questions(booklet: Booklet, key: Key, year: int) -> list[Question]:
    texts = {question.number: question.text for question in booklet.questions}
    return [
        Question(
            year=year,
            subject=booklet.subject,
            question=entry.number,
            text=texts[entry.number],
            points=entry.points,
            answer=entry.answer,
            slots=entry.slots,
            rule=entry.rule,
            note=entry.note,
            file=booklet.file,
            mock=booklet.mock,
            pictured=entry.number in booklet.pictured,
        )
        for entry in sorted(key.entries, key=lambda entry: entry.number)
    ]
