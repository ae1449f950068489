"""Gathers the questions of PDFs and tables, each question once.

Where a table and PDFs hold the same year and subject, the PDFs are used, with a warning. A question
that speaks of 下線部 gets a warning, unless its text marks the underlined passage as `<u>…</u>`.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from proofmill.errors import Problem, UserError
from proofmill.reading.mapping import ColumnMap
from proofmill.reading.sources import SourceFile
from proofmill.studies.exam.datasets.question_table import read_dataset
from proofmill.studies.exam.papers.pairing import read_papers
from proofmill.studies.exam.question import Question
from proofmill.studies.exam.tables import item_id

_MAX_PROBLEMS_QUOTED = 8


def load_questions(
    files: Sequence[SourceFile], mapping: ColumnMap | None = None
) -> tuple[list[Question], list[Problem]]:
    pdfs = [file for file in files if file.path.suffix.lower() == ".pdf"]
    printed, problems = read_papers(pdfs) if pdfs else ([], [])
    if pdfs and not printed:  # Going on would sit, and pay for, some other year.
        raise refusal("No question could be read from the PDFs.", problems)
    in_print = {(each.year, each.subject) for each in printed}
    found = {(each.year, each.subject, each.question): each for each in printed}
    for file in files:
        if file in pdfs:
            continue
        listed, faults = read_dataset(file, mapping)
        problems += faults
        for each in listed:
            if (each.year, each.subject) in in_print:
                message = "is in the PDFs too, so these rows are not used."
                problems.append(Problem(file.name, _paper(each), message, warning=True))
            elif first := found.get(key := (each.year, each.subject, each.question)):
                problems.append(_doubled(first, each))
            else:
                found[key] = each
    if not found:
        raise refusal("The source holds no question.", problems)
    questions = [found[key] for key in sorted(found)]
    return questions, [*dict.fromkeys(problems), *_incomplete(questions)]


def _incomplete(questions: Sequence[Question]) -> Iterator[Problem]:
    """One warning for each file and each kind of loss."""
    affected: dict[tuple[str, str], list[str]] = defaultdict(list)
    for each in questions:
        name = item_id(each.year, each.subject, each.question)
        if each.pictured:
            affected[each.file, "A picture is not read"].append(name)
        if "下線部" in "".join(each.text.split()) and "<u>" not in each.text:
            affected[each.file, "The underlining of 下線部 is not in the text"].append(name)
    for (file, loss), names in affected.items():
        message = (
            f"{loss}, so the model gets an incomplete question: {', '.join(names)}. To mend it, "
            "give the subject as a table, with pictures described and underlines as <u>…</u>."
        )
        yield Problem(file, "", message, warning=True)


def refusal(message: str, problems: Sequence[Problem]) -> UserError:
    """An error that keeps the problems met so far, since they are its likely cause."""
    causes = [str(problem) for problem in problems if not problem.warning]
    more = len(causes) - _MAX_PROBLEMS_QUOTED
    tail = [f"And {more:,} more."] if more > 0 else []
    return UserError("\n".join([message, *causes[:_MAX_PROBLEMS_QUOTED], *tail]))


def _paper(question: Question) -> str:
    return f"{question.year} {question.subject}"


def _doubled(first: Question, again: Question) -> Problem:
    if (first.text, first.answer, first.points) == (again.text, again.answer, again.points):
        message = f"repeats questions of {first.file}; each is used once."
        return Problem(again.file, _paper(again), message, warning=True)
    return Problem(
        again.file,
        f"{_paper(again)} question {again.question}",
        f"{first.file} has another question with this number, so this one is left out. "
        "Give each its own in a 'number' column.",
    )
