import re
from dataclasses import replace
from random import Random

from markdown_it import MarkdownIt

from proofmill.studies.lean.book.document import Book, Chapter, Entry
from proofmill.studies.lean.book.markdown import as_markdown
from tests.support.lean_book import hostile_text

ENTRY = Entry("a", "add_one_le", "theorem", 1, "theorem add_one_le : p := h")
MARKUP = ["<b>", "<!--", "[x](y)", "[x]: y", "<1@a>", "<a:b>", "\n> # x", "\n- ```", "\n---", "\n"]


def written(*content):
    return as_markdown(Book("demo", "A model wrote this.", (Chapter("f", "A.lean", content),)))


def structure(markdown):
    page = MarkdownIt().render(markdown)
    return re.findall(r"<(h\d|a|img|b|script|!--)\b", page), page[-60:]


def test_no_reply_becomes_html_a_link_or_a_heading_or_swallows_what_follows():
    random = Random(0)
    expected = structure(written(replace(ENTRY, proof="Plain.")))
    for _ in range(400):
        pieces = [hostile_text(random), *random.choices(MARKUP, k=3)]
        reply = "".join(random.sample(pieces, len(pieces)))
        assert structure(written(replace(ENTRY, statement=reply, proof=reply))) == expected, reply


def test_formulas_get_dollars_and_escapes_stay():
    text = written(replace(ENTRY, proof="For \\$5, \\(x_1\\) is \\[a\n= b\\] at www.a.org."))

    assert "For \\$5, $x_1$ is \n\n$$a = b$$\n\nat www .a.org." in text


def test_prose_after_a_displayed_formula_is_no_code():
    entry = Entry("a", "a", "theorem", 1, "", statement="- x\n  $$a$$\n    so **y** holds")
    assert "<strong>y</strong>" in MarkdownIt().render(written(entry))


def test_module_docs_keep_their_markdown_below_the_chapter_and_leave_nothing_open():
    text = written("Title\n===\n\nSee [this](https://example.org).\n\n```lean\n#check a", ENTRY)
    page = MarkdownIt().render(text)

    assert "<h3>Title</h3>" in page and '<a href="https://example.org">' in page
    assert "#check a\n</code>" in page and '<a id="a">' in page


def test_the_graph_marks_sorry_and_quotes_names():
    todo = replace(ENTRY, anchor="b", name='«"]»', status="sorry")
    text = written(todo, replace(ENTRY, proof_uses=("b",)))

    assert 'n0["#171;#34;#93;#187;"]:::unsound\n  n1["add_one_le"]\n  n0 --> n1' in text


def test_a_large_book_has_the_graph_of_its_files():
    users = tuple(replace(ENTRY, anchor=f"u{n}", proof_uses=("a",)) for n in range(200))
    chapters = Chapter("f", "A.lean", (ENTRY,)), Chapter("g", "B.lean", users)

    assert 'n0["A.lean"]\n  n1["B.lean"]\n  n0 --> n1\n```' in as_markdown(Book("x", "", chapters))


def test_a_docstring_is_set_apart_from_the_models_prose():
    page = MarkdownIt().render(written(replace(ENTRY, doc="One.\n\nTwo.", statement="Three.")))

    assert "<p>One.</p>\n<p>Two.</p>\n</blockquote>\n<p>Three.</p>" in page
