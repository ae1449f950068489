"""The stage that finds the articles which a cell's replies cite, and checks them.

Citations are counted in every draw and review, but not in hidden reasoning. The report and `show`
mark the invented ones. A citation is left unchecked in these cases:

- Its law is unclear, or is not among the statutes.
- The article is marked as repealed.
- The article is missing, and the question itself names it.
- The article is missing, and the law is only an excerpt.
- Its number falls in a gap of the law, or after the end of a law other than the three codes.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

from proofmill.extend.evaluation.dataset import Item, stored_items
from proofmill.extend.evaluation.long_replies import whole_replies
from proofmill.extend.job import Job, Tables
from proofmill.studies.exam.statutes.citations.mentions import Reference, find_references
from proofmill.studies.exam.statutes.numbers import DELETED, law_title
from proofmill.studies.exam.statutes.tables import CITATIONS, RETRIEVALS, STATUTES

# The Civil Code has since grown to 1050, but an earlier one is whole too.
_LAST_ARTICLES = {"日本国憲法": 103, "民法": 1044, "刑法": 264}
_LEAST_SHARE = 0.85
"""The share of its article numbers that a law needs to count as whole, despite repeals."""


class Statutes:
    """Says whether an article exists, as far as the experiment's statutes can tell."""

    def __init__(self, articles: Iterable[tuple[str, str, str]]) -> None:
        """Each article is its law, its number and its text."""
        self._articles = {(law, number): text != DELETED for law, number, text in articles}
        numbers = defaultdict(set)
        for law, article in self._articles:
            numbers[law].add(_main_number(article))
        self.titles = numbers.keys()
        self._whole = {law: own for law, own in numbers.items() if _is_whole(law, own)}

    def has(self, cited: Reference) -> bool | None:
        if cited in self._articles:
            return self._articles[cited] or None  # A repealed article was not invented.
        if cited.law is None or cited.law not in self._whole:
            return None
        number, given = _main_number(cited.article), self._whole[cited.law]
        if number < max(given):
            # A law skips no number, so a gap is an article that was repealed or left out.
            return False if number in given else None
        # Only of the three codes is it known that nothing follows the last article given.
        return False if cited.law in _LAST_ARTICLES else None


def _main_number(article: str) -> int:
    first = article.partition("-")[0]
    return int(first) if first.isdecimal() else 0


def _is_whole(law: str, numbers: Collection[int]) -> bool:
    last = max(numbers)
    return (
        1 in numbers and last >= _LAST_ARTICLES.get(law, 0) and len(numbers) >= _LEAST_SHARE * last
    )


def check_citations(job: Job) -> Tables:
    """Fills `exam_citations`. The job has the retrievals only if its cell shows them."""
    statutes = Statutes(job.columns(STATUTES, "law", "article", "text"))
    retrieved = job.rows(RETRIEVALS) if RETRIEVALS in job.inputs else []
    shown = {(row["item_id"], row["law"], row["article"]) for row in retrieved if row["shown"]}
    replies = defaultdict(list)
    for row in whole_replies(job):
        if row["status"] == "ok" and "条" in row["reply"]:
            replies[row["repeat"], row["item_id"]].append(row["reply"])
    items = stored_items(job)
    rows = (
        {
            **items[item_id].fields,
            "repeat": repeat,
            "item_id": item_id,
            **cited._asdict(),
            "article_exists": exists,
            "shown": (item_id, *cited) in shown,
        }
        for (repeat, item_id), texts in replies.items()
        for cited, exists in checked(items[item_id], texts, statutes)
    )
    return {CITATIONS: rows}


def checked(
    question: Item, replies: Iterable[str], statutes: Statutes
) -> Iterator[tuple[Reference, bool | None]]:
    """Each article that the replies cite, once, and whether it exists."""
    # With no order of articles a range counts as its two ends, which are all that was written.
    titles = dict.fromkeys(statutes.titles, ())
    code = law_title(question.fields["subject"])
    given = find_references(question.input, titles, law=code)
    # If the question cites another law too, a bare number may belong to either.
    law = code if all(each.law == code for each in given) else None
    found = (each for reply in replies for each in find_references(reply, titles, law=law))
    for cited in dict.fromkeys(found):
        exists = statutes.has(cited)
        # The question may name an article that has since been repealed.
        yield cited, None if not exists and cited in given else exists
