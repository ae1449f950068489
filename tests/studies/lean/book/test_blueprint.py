import re
import shutil
import subprocess
from dataclasses import replace
from random import Random

import pytest

from proofmill.studies.lean.book import tex_vocabulary as known
from proofmill.studies.lean.book.blueprint import as_blueprint
from proofmill.studies.lean.book.document import Book, Chapter, Entry
from tests.support.lean_book import HOSTILE, hostile_text

SOUND = Entry("a", "Nat.a₁'", "theorem", 1, "theorem a : p := h", None, "So.", rests_on_sorry=False)


def book_of(*content, **more):
    return Book("demo", "A model wrote this.", (Chapter("file", "A_b.lean", content),), **more)


def content(*entries):
    return as_blueprint(book_of(*entries))["src/content.tex"]


@pytest.mark.parametrize(
    ("changes", "is_stated", "is_proved"),
    [
        ({}, True, True),
        ({"rests_on_sorry": True}, True, False),
        ({"rests_on_sorry": None}, True, False),
        ({"status": "sorry", "has_sorry_in_statement": False}, True, False),
        ({"status": "sorry", "has_sorry_in_statement": True}, False, False),
        ({"status": "error"}, False, False),
        ({"kind": "definition"}, True, False),
        ({"kind": "definition", "rests_on_sorry": True}, False, False),
    ],
)
def test_leanok_stands_only_where_it_is_true(changes, is_stated, is_proved):
    statement, _, proof = content(replace(SOUND, **changes)).partition(r"\begin{proof}")

    assert (r"\leanok" in statement, r"\leanok" in proof) == (is_stated, is_proved)


def test_only_names_that_lean_knows_are_declared():
    names = ["Nat.a₁'", "example_0123abcd", "twice#2", r"«}\input{secret}»"]
    entries = (replace(SOUND, name=name, anchor=f"n{n}") for n, name in enumerate(names))

    assert re.findall(r"\\lean\{(.*)\}", content(*entries)) == ["Nat.a₁'"]


def test_uses_keep_every_link_but_one_that_closes_a_cycle():
    first = replace(SOUND, proof_uses=("b", "c"))
    entries = first, replace(SOUND, anchor="b", statement_uses=("a",)), replace(SOUND, anchor="c")

    assert re.findall(r"\\uses\{(.*)\}", content(*entries)) == ["c", "a"]


def trying_book(language, texts):
    """Every known command, and hostile texts in every place that takes a text."""
    formulas = [
        *known.SYMBOLS,
        *known.SYNONYMS.keys() - {r"\mbox", r"\bm", r"\mathscr"},
        *(name + "{a}" * count for name, count in known.ARGUMENTS.items()),
        *(rf"{name}{{a\_b $c$}}" for name in known.TEXTS),
        *(rf"\not {name} a" for name in known.NEGATABLE),
        *(rf"{name}( a" for name in known.SIZES),
        *(rf"{name}\limits_a" for name in known.OPERATORS),
        *(rf"\left{name} a \middle| b \right{name}" for name in known.DELIMITERS),
        *(rf"\begin{{{name}}}{{c}} a \\ [b] \end{{{name}}}" for name in known.ENVIRONMENTS),
        "a <script>alert(1)</script>",
    ]
    random = Random(0)
    hostile = [f"# {each}\n\n{each}\n\n$${each}$$" for each in HOSTILE]
    hostile += ["# </title><script>alert(1)</script> [0, 1)", r"$\sqrt[{[}]{x}$ `]`"]
    hostile += (hostile_text(random) for _ in range(texts))
    entries = (
        Entry(f"n{n}", text, "theorem", n, text, proof=text, statement_uses=("a",))
        for n, text in enumerate(hostile)
    )
    vocabulary = "\n\n".join(rf"\( {each} x^2 \)" for each in sorted(formulas))
    return book_of(replace(SOUND, proof=vocabulary), *entries, *hostile, language=language)


def built(root, book, command):
    """leanblueprint asks for a Git repository with a lakefile."""
    subprocess.run(["git", "init", "-q", root], check=True)
    (root / "lakefile.toml").write_text('name = "demo"\n')
    folder = root / "blueprint"
    (folder / "src").mkdir(parents=True)
    for name, text in (as_blueprint(book) | {"src/secret.tex": "SWORDFISH"}).items():
        (folder / name).write_text(text, encoding="utf-8")
    finished = subprocess.run(
        ["leanblueprint", command], cwd=root, capture_output=True, text=True, errors="replace"
    )
    assert finished.returncode == 0, (finished.stdout + finished.stderr)[-3000:]
    assert not [*root.rglob("written*")]
    return folder, finished.stdout + finished.stderr


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("leanblueprint"), reason="needs leanblueprint")
def test_leanblueprint_builds_the_web_version_and_no_text_does_more_than_show(tmp_path):
    book = trying_book("en", 10)
    folder, output = built(tmp_path, book, "web")
    pages = "".join(page.read_text("utf-8") for page in (folder / "web").glob("*.html"))

    assert "ERROR" not in output
    assert "A model wrote this." in pages and "[0, 1)" in pages
    assert "SWORDFISH" not in pages and "<script>alert" not in pages
    assert (folder / "web" / "dep_graph_document.html").read_text("utf-8").count("a -> n") == len(
        book.entries
    ) - 1
    assert "Nat.a₁'" in (folder / "lean_decls").read_text("utf-8").split("\n")


@pytest.mark.slow
@pytest.mark.skipif(
    not all(map(shutil.which, ("leanblueprint", "latexmk", "xelatex"))),
    reason="needs leanblueprint, latexmk and XeLaTeX",
)
def test_leanblueprint_builds_the_pdf_and_no_text_reads_a_file(tmp_path):
    folder, _ = built(tmp_path, trying_book("en", 100), "pdf")

    assert (folder / "print" / "print.pdf").stat().st_size > 10_000
    assert "secret" not in (folder / "print" / "print.fls").read_text("utf-8").replace(
        str(tmp_path), ""
    )
