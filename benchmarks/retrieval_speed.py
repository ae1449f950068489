"""How long it takes to retrieve the statutes for the exams of 2019 to 2024."""

import os
from collections.abc import Iterator
from pathlib import Path
from time import process_time

from benchmarks.arena import Arena
from benchmarks.targets import Row, ceiling_row
from proofmill.reading.sources import find_sources
from proofmill.studies.exam.datasets.sources import load_questions
from proofmill.studies.exam.settings import ExamExperiment
from proofmill.studies.exam.statutes.law.source import read_statutes
from proofmill.studies.exam.statutes.retrieval.retriever import Retriever


def speed(arena: Arena) -> Iterator[Row]:
    """Importing the search library, indexing the three codes, and choosing each question's
    articles.

    It is skipped unless `PROOFMILL_REFERENCE_DATA` names the folder of outside test data.
    """
    if not (folder := os.environ.get("PROOFMILL_REFERENCE_DATA")):
        print("SKIPPED: retrieval: set PROOFMILL_REFERENCE_DATA to the folder of outside data.\n")
        return
    exams = ["exam/questions-2019-2023.jsonl", "exam/2024"]
    questions, _ = load_questions(find_sources(exams, Path(folder), [".pdf"]))
    rows, _ = read_statutes(find_sources(["statutes/articles.jsonl"], Path(folder), []))
    size = ExamExperiment.model_fields["statute_characters"].default
    started = process_time()
    retriever = Retriever(rows)
    for each in questions:
        retriever.fit(retriever.retrieve(each.text, each.subject).values(), size)
    measure = f"Indexing {len(rows):,} articles and retrieving for {len(questions)} questions, CPU"
    yield ceiling_row(measure, process_time() - started, 10, "s")
