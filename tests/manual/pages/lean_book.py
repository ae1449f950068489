from pathlib import Path

PROOF = "theorem zero_right (n : Nat) : n + 0 = n := by\n  rfl\n"
MAIN_FILES = {"web": "web.tex", "pdf": "print.tex"}


def leanblueprint(form):
    """Stands in for the real program, which tests/studies/lean/book/test_blueprint.py runs."""
    assert r"\input{content}" in Path("blueprint/src", MAIN_FILES[form]).read_text("utf-8")
    assert r"\lean{zero_right}" in Path("blueprint/src/content.tex").read_text("utf-8")


def set_up(page):
    page.add_models("big")
    page.server.script = lambda _: "A scripted explanation."
    page.write("proofs/Zero.lean", PROOF)
    page.programs["leanblueprint"] = leanblueprint


def check(page):
    for name in ("index.html", "book.md"):
        assert "A scripted explanation." in Path("../workspace/book", name).read_text("utf-8")
