import re

import pytest

from proofmill.warehouse.manifest import Stale
from tests.support.lean_book import cell_tables, filled
from tests.support.project import Project, endpoint

pytestmark = pytest.mark.slow

MODEL = {"base_url": "http://127.0.0.1:9/v1", "model": "scripted"}


@pytest.fixture
def workspace(tmp_path):
    return filled(tmp_path)


@pytest.fixture
def project(workspace):
    return Project(workspace.root, {"models.scripted": MODEL, "lean.demo": {"models": "scripted"}})


def text_of(project, name):
    return (project.root / name).read_text("utf-8")


@pytest.mark.parametrize(
    ("format_", "file"),
    [
        ("html", "book/index.html"),
        ("markdown", "book/book.md"),
        ("blueprint", "blueprint/src/content.tex"),
    ],
)
def test_each_format_names_the_model_and_marks_sorry(project, format_, file):
    finished = project.call("book", "--format", format_)
    text = text_of(project, file)

    assert (finished.status, finished.out) == (0, "")
    assert f"Wrote {file}: 7 declarations of experiment demo, by model scripted" in finished.err
    assert "The prose of 4 of them is missing" in finished.err
    assert "The model scripted wrote the prose" in text and "Rests on sorry" in text
    assert "I will not" not in text


def test_every_link_of_the_markdown_has_a_target_above_it(project):
    project.call("book", "--format", "markdown")
    text = text_of(project, "book/book.md").partition("```mermaid")[2]
    links = list(re.finditer(r"\]\(#(.+?)\)", text))

    assert len(links) == 4
    assert all(f'<a id="{link[1]}">' in text[: link.start()] for link in links)


def test_the_experiments_language_is_the_books(project):
    project.config["lean.demo"]["language"] = "ja"
    project.call("book", "--format", "markdown")

    assert "**定理** `double_zero`" in text_of(project, "book/book.md")


def test_the_configs_first_cell_is_taken_unless_another_is_named(project, workspace):
    cells = [("demo", "scripted", "stepwise"), ("demo", "a", "flat"), ("another", "a", "flat")]
    for cell in cells[1:]:
        workspace.put(("lean.generate", *cell), cell_tables(proof="By the other model."))
    names = ("experiment", "model", "method")
    order = [dict(zip(names, cell, strict=True)) for cell in cells]
    rows = [row | {"position": n, "section": row["model"]} for n, row in enumerate(order)]
    workspace.put("cells", {"_cells": rows})
    workspace.publish(marts=False)

    assert "experiment demo, by model scripted and method stepwise" in project.call("book").err
    assert "by model a and method flat" in project.call("book", "--method", "flat").err
    assert "By the other model." in text_of(project, "book/index.html")


def test_only_its_own_untouched_files_are_replaced(project):
    assert project.call("book", "--format", "blueprint").status == 0
    content = project.root / "blueprint/src/content.tex"
    content.write_bytes(content.read_bytes().replace(b"\n", b"\r\n"))
    assert project.call("book", "--format", "blueprint").status == 0

    content.unlink()
    web = project.write(
        "blueprint/src/web.tex", "% Mine.\n" + text_of(project, "blueprint/src/web.tex")
    )
    refused = project.call("book", "--format", "blueprint")

    assert refused.status == 2 and "web.tex was edited" in refused.err
    assert web.read_text("utf-8").startswith("% Mine.") and not content.exists()


def test_stale_tables_of_this_experiment_are_warned_of(project, workspace):
    stale = [
        Stale(tables=["informal_proofs"], experiment=name, run_id="old", reason=f"{name} failed")
        for name in ("demo", "another")
    ]
    workspace.publish(marts=False, stale=stale)
    finished = project.call("book")

    assert "Not up to date: 'demo' in informal_proofs" in finished.err
    assert "another" not in finished.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--model", "scriptd"], "Did you mean 'scripted'?"),
        (["--output", "proofmill.toml"], "Name a folder."),
        (["--output", "cache/book"], "in the cache of replies"),
    ],
)
def test_bad_usage_writes_nothing(project, arguments, message):
    finished = project.call("book", *arguments)

    assert finished.status == 2 and message in finished.err
    assert not [*project.root.rglob("index.html")]


def test_with_no_result_it_says_what_to_run(tmp_path):
    assert "Run a [lean.NAME] experiment first" in Project(tmp_path).call("book").err


def test_a_real_run_becomes_a_blueprint(tmp_path, server):
    server.script = lambda body: r"Scripted: $n + n = 2 \cdot n$."
    config = {"models.m": endpoint(server), "lean.own": {"source": "A.lean", "models": "m"}}
    project = Project(tmp_path, config)
    project.write(
        "A.lean",
        "/-! # Doubling -/\n"
        "def double (n : Nat) := n + n\n"
        "theorem todo : double 1 = 2 := sorry\n"
        "theorem on_todo : 2 = double 1 := by rw [todo]\n"
        "theorem sound : double 0 = 0 := rfl\n",
    )
    project.run()
    finished = project.call("book", "--format", "blueprint")
    text = text_of(project, "blueprint/src/content.tex")

    assert finished.status == 0, finished.err
    assert re.findall(r"\\lean\{(.*)\}", text) == ["double", "todo", "on_todo", "sound"]
    assert re.findall(r"\\begin\{proof\}\n(\\\w+.*)", text) == [
        *(r"\ldots", r"\uses{theorem-todo}", r"\leanok")
    ]
    assert r"\section[Doubling]" in text and text.count(r"\( n + n = 2 \cdot n \)") == 5


def test_a_book_hides_no_assumption_or_sorry_and_names_only_what_lean_can(tmp_path, server):
    config = {"models.m": endpoint(server), "lean.own": {"source": "A.lean", "models": "m"}}
    project = Project(tmp_path, config)
    project.write(
        "A.lean",
        "theorem open_ (n : Nat := 1) : n = sorry := sorry\n"
        "private theorem todo : 1 = 2 := sorry\n"
        "theorem on_open : 2 = 1 := todo.symm\n"
        "private theorem hidden : 2 = 2 := rfl\n"
        "def one : Fin 2 := ⟨1, by decide⟩\n"
        "variable (a b : Nat) (less : a < b)\n"
        "include less\n"
        "theorem weaker : a ≤ b := by omega\n",
    )
    project.run()
    project.call("book", "--format", "blueprint")
    project.call("book", "--format", "markdown")
    text = text_of(project, "blueprint/src/content.tex")

    assert re.findall(r"\\lean\{(.*)\}", text) == ["open_", "on_open", "one", "weaker"]
    assert r"\leanok" not in text.partition(r"\end{proof}")[0]
    assert "(less : a < b)" in text_of(project, "book/book.md")
    assert "Rests on sorry" in project.call("informalize", "A.lean", "--theorem", "on_open").out
