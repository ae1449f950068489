"""What the report shows of the open-book exam: articles, citations and hit rates."""

from collections.abc import Iterator, Sequence
from operator import itemgetter

from proofmill.report.parts import (
    AnswerKey,
    Block,
    Chosen,
    Entry,
    Listing,
    block,
    clipped,
    verdict_kind,
)
from proofmill.report.results import Results, Row, grouped, of_answers, of_items

_SHOWN = """
    select experiment, item_id, statement, rank, law, article, caption, text
    from exam_retrievals join exam_statutes using (experiment, law, article)
    where shown
"""
_KINDS = {True: "existing", False: "invented", None: "unchecked"}
_RATES = {"top_1": "first", "top_3": "in the top 3", "top_10": "in the top 10", "shown": "shown"}


def retrieved_articles(results: Results, chosen: Chosen) -> dict[str, Block]:
    """By question. An article is the same block everywhere, so the page stores it once."""
    rows = results.rows(_SHOWN, "item_id, statement, rank", of_items(chosen))
    by_item = grouped(rows, itemgetter("item_id"))
    return {item_id: _articles(own) for item_id, own in by_item.items()}


def _articles(rows: Sequence[Row]) -> Block:
    statements = grouped(rows, itemgetter("statement")).items()
    lists = (block("text", label, "、".join(map(_name, own))) for label, own in statements)
    texts = (block("text", _heading(row), clipped(row["text"])) for row in rows)
    whole = block("fold", "Their text", block("group", "", *dict.fromkeys(texts)))
    return block("group", "Articles that +statutes shows", *lists, whole)


def _name(row: Row) -> str:
    first, *branches = row["article"].split("-")
    return "の".join([f"{row['law'] or ''}{first}条", *branches])


def _heading(row: Row) -> str:
    return _name(row) + (f"（{row['caption']}）" if row["caption"] else "")


def citations(results: Results, chosen: Chosen) -> dict[AnswerKey, list[Row]]:
    order = "law, try_cast(string_split(article, '-') as int[])"
    rows = results.rows("exam_citations", order, of_answers(chosen))
    return grouped(rows, itemgetter("model", "method", "repeat", "item_id"))


def citation_kinds(cited: Sequence[Row]) -> tuple[str, ...]:
    return tuple(sorted({_KINDS[row["article_exists"]] for row in cited}))


def cited_articles(cited: Sequence[Row]) -> Block:
    return block("table", "Cited articles", *(block("row", "", _name(r), _mark(r)) for r in cited))


def _mark(row: Row) -> Block:
    exists = row["article_exists"]
    text = ("shown" if row["shown"] else "exists, not shown") if exists else _KINDS[exists]
    return block(verdict_kind(exists), "", text)


def listings(results: Results) -> Iterator[Listing]:
    if cells := results.rows("invented_citations"):
        columns = ["", "answers that cite", "checked", "unchecked", "invented", "share invented"]
        caption = "Cited articles that the statutes lack, with 95% intervals."
        yield Listing("Citations", columns, [_invented(results, row) for row in cells], caption)
    if cells := results.rows("retrieval_hits"):
        rates = [Entry(f"{cells[0][name]:.1%}") for name in _RATES]
        rows = [[Entry(f"{cells[0]['statements']:,}"), *rates]]
        caption = "How often a right article was retrieved for a statement that has a reference."
        yield Listing("Hit rates", ["statements", *_RATES.values()], rows, caption, labels=0)
        caption = (
            "By whether +statutes shows a right article for each such statement of the question. "
            "The other cells saw none, and are split alike for comparison."
        )
        rows = [_split(results, row) for row in cells]
        yield Listing("Accuracy by retrieval", ["", "found", "missed"], rows, caption)


def _invented(results: Results, row: Row) -> list[Entry]:
    estimate = row["invented_share"], row["ci_low"], row["ci_high"]
    share = results.point(row, "", estimate, citations="invented" if row["invented"] else None)
    counts = (Entry(f"{row[name]:,}") for name in ("n", "unchecked", "invented"))
    return [
        Entry(share.row),
        Entry(f"{row['citing']:,}", f"of {row['answers']:,}"),
        *counts,
        share.entry,
    ]


def _split(results: Results, row: Row) -> list[Entry]:
    sides = ((row[f"accuracy_{side}"], row[f"n_{side}"]) for side in ("with", "without"))
    shares = (Entry(f"{share:.1%}", f"of {n:,}") if n else Entry("–") for share, n in sides)
    return [Entry(results.point(row, "", (None, None, None)).row), *shares]
