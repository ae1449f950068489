"""Lists the articles for each statement of a question, and chooses those that a prompt shows.

There is one search for each statement, or for the whole question if it has no statements. BM25
scores articles, paragraphs and captions, and prefers the code of the question's subject. Articles
that the question names come first. The best matches follow, and then the articles that those refer
to, as by 準用 or 前条.

The statements take turns at adding an article to the prompt. The question itself is never cut.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import zip_longest
from typing import TYPE_CHECKING, Any, NamedTuple

from proofmill.extend.evaluation.dataset import stored_items
from proofmill.extend.job import Job, Tables
from proofmill.studies.exam.question import SUBJECTS
from proofmill.studies.exam.statutes.citations.mentions import Reference, find_references
from proofmill.studies.exam.statutes.numbers import DELETED, law_title
from proofmill.studies.exam.statutes.retrieval.queries import queries_of
from proofmill.studies.exam.statutes.tables import PASSAGES, RETRIEVALS, STATUTES

if TYPE_CHECKING:
    from proofmill.studies.exam.statutes.retrieval.search import Scores

_SEARCHED = 10
_BEST = 3
"""Best matches that lead a list; as many of the articles that they refer to come next."""
_OTHER_CODE = 0.5
"""The weight of an article from the code of another subject."""


class Hit(NamedTuple):
    article: Reference
    found_by: str


class Retriever:
    """Given the rows of `exam_statutes`. A question's result depends on no other question."""

    def __init__(self, rows: Iterable[Mapping[str, Any]]) -> None:
        from proofmill.studies.exam.statutes.retrieval.search import (
            Index,  # NumPy is slow to import.
        )

        ordered = sorted(rows, key=lambda row: (row["law"], row["position"]))
        self._rows = {Reference(row["law"], row["article"]): row for row in ordered}
        self._articles = list(self._rows)
        self._places = {each: place for place, each in enumerate(self._articles)}
        self._laws: dict[str, list[str]] = {}
        for row in ordered:
            self._laws.setdefault(row["law"], []).append(row["article"])
        self._index = Index(list(_searchable(ordered)))
        self._referred: dict[Reference, list[Reference]] = {}

    def retrieve(self, question: str, subject: str) -> dict[str, list[Hit]]:
        """Each statement's articles, the best first."""
        queries, code = queries_of(question), law_title(subject)
        others = {law_title(each) for each in SUBJECTS} - {code}
        weights = [_OTHER_CODE if each.law in others else 1.0 for each in self._articles]
        shared = self._named(queries.context, code)
        scores = self._index.scores(queries, weights)
        return {
            label: self._ranked(self._named(text, code) + shared, each)
            for (label, text), each in zip(queries.statements.items(), scores, strict=True)
        }

    def passage(self, article: Reference) -> str:
        """The article as a prompt shows it."""
        row = self._rows[article]
        number, *branches = article.article.split("-")
        heading = "の".join([f"{article.law}第{number}条", *branches])
        caption = f"（{row['caption']}）" if row["caption"] else ""
        return f"{heading}{caption}\n{row['text']}"

    def fit(self, lists: Iterable[Sequence[Hit]], size: int) -> list[Reference]:
        """Whole articles of at most `size` characters in all, in their laws' order.

        The statements take turns, rank by rank. The shortest go first within a rank, so that
        one long article does not cost several statements theirs.
        """
        shown: set[Reference] = set()
        for hits in zip_longest(*lists):
            new = {hit.article for hit in hits if hit} - shown
            for length, article in sorted((len(self.passage(each)), each) for each in new):
                if length <= size:
                    shown.add(article)
                    size -= length
        return sorted(shown, key=self._places.__getitem__)

    def _ranked(self, named: Sequence[Reference], scores: "Scores") -> list[Hit]:
        best = (-scores).argsort(kind="stable")[:_SEARCHED]
        searched = [self._articles[place] for place in best if scores[place] > 0]
        found_by = dict.fromkeys(searched, "search") | dict.fromkeys(named, "named")
        own = list(dict.fromkeys([*named, *searched]))
        leading = own[: max(_BEST, len(set(named)))]
        referred = [
            each for one in leading for each in self._referred_by(one) if each not in leading
        ]
        referred = sorted(dict.fromkeys(referred), key=lambda each: -scores[self._places[each]])
        order = dict.fromkeys([*leading, *referred[:_BEST], *own, *referred])
        return [Hit(each, found_by.get(each, "reference")) for each in order]

    def _named(self, text: str, law: str | None, article: str | None = None) -> list[Reference]:
        found = find_references(text, self._laws, law=law, article=article)
        return [each for each in found if each in self._rows]

    def _referred_by(self, article: Reference) -> list[Reference]:
        if article not in self._referred:
            named = self._named(self._rows[article]["text"], *article)
            self._referred[article] = [e for e in named if self._rows[e]["text"] != DELETED]
        return self._referred[article]


def _searchable(rows: Iterable[Mapping[str, Any]]) -> Iterator[tuple[str, str]]:
    """A law prints a caption that several articles share only above the first of them."""
    captions: dict[str, str] = {}
    for row in rows:
        if row["caption"]:
            captions[row["law"]] = row["caption"]
        yield ("", "") if row["text"] == DELETED else (captions.get(row["law"], ""), row["text"])


def retrieve(job: Job, *, size: int) -> Tables:
    retriever = Retriever(job.rows(STATUTES))
    rows: list[dict[str, object]] = []
    passages = []
    for item in stored_items(job).values():
        lists = retriever.retrieve(item.input, item.fields["subject"])
        shown = retriever.fit(lists.values(), size)
        passages.append({"item_id": item.id, "statutes": [*map(retriever.passage, shown)]})
        rows += (
            {
                **{name: item.fields[name] for name in ("year", "subject", "question")},
                **hit.article._asdict(),
                "item_id": item.id,
                "statement": label,
                "rank": rank,
                "found_by": hit.found_by,
                "shown": hit.article in shown,
            }
            for label, hits in lists.items()
            for rank, hit in enumerate(hits, 1)
        )
    return {RETRIEVALS: rows, PASSAGES: passages}
