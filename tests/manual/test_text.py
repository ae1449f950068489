import re
from functools import cache
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

from tests.support.manual import DOCS

PAGES = [DOCS.parent / "README.md", *sorted(DOCS.rglob("*.md"))]


@cache
def tokens_of(page):
    return MarkdownIt().enable("table").parse(page.read_text("utf-8"))


def anchors_of(page):
    """The anchors that GitHub gives to a page's headings."""
    tokens = tokens_of(page)
    headings = (tokens[at + 1] for at, token in enumerate(tokens) if token.type == "heading_open")
    texts = ("".join(part.content for part in heading.children) for heading in headings)
    return {re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in texts}


def resolves(link, page):
    address = urlsplit(link)
    if address.scheme:
        return True
    target = (page.parent / unquote(address.path)).resolve() if address.path else page
    anchor = unquote(address.fragment)
    return target.exists() and (not anchor or anchor in anchors_of(target))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(DOCS.parent)))
def test_every_link_resolves(page):
    parts = (part for token in tokens_of(page) for part in token.children or ())
    links = filter(None, (part.attrGet("href") or part.attrGet("src") for part in parts))
    assert [link for link in links if not resolves(link, page)] == []


def test_the_pages_written_by_hand_stay_short():
    by_hand = [page for page in PAGES if page.parent.name != "reference"]
    assert sum(len(page.read_text("utf-8").split()) for page in by_hand) <= 18_500
