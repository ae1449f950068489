import grimp
import pytest

from proofmill.engine.fingerprints.code import CodeIndex
from proofmill.engine.fingerprints.fingerprint import Fingerprinter
from proofmill.engine.fingerprints.syntax import SyntaxCache, read_syntax
from proofmill.errors import UserError
from proofmill.extend.stage import Stage
from proofmill.warehouse.manifest import StageId

PLAIN = b"class A:\n    x: int = 1\ndef f():\n    return 'a'\n"


def test_the_hashed_files_are_exactly_what_each_module_imports():
    graph = grimp.build_graph("proofmill", cache_dir=None)
    index = CodeIndex()
    for module in graph.modules:
        assert set(index.digests(module)) == {module, *graph.find_upstream_modules(module)}


def test_relative_lazy_and_wrapped_imports_are_followed_without_importing(tmp_path, monkeypatch):
    package = tmp_path / "outside_study"
    package.mkdir()
    sources = {
        "__init__": "raise SystemExit",
        "stage": '"""\nimport nothing\n"""\ndef f():\n    from . import ( # (\n  a, # )\n b)',
        "a": "from .c import thing  # why",
        "b": "import json; import outside_study.d as d",
        "c": "",
        "d": "",
        "unused": "",
    }
    for name, source in sources.items():
        (package / f"{name}.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)

    found = CodeIndex().digests("outside_study.stage")

    assert {name.rpartition(".")[2] for name in found} == {"stage", "a", "b", "c", "d"}


@pytest.mark.parametrize(
    ("source", "is_same"),
    [
        (b'"""Top."""\nclass A:\n  x: int = 1  # One.\n  "X."\ndef f(): "F."; return ("a")', True),
        (b"\xef\xbb\xbf" + PLAIN.replace(b"\n", b"\r\n"), True),
        (PLAIN.replace(b"'a'", b"'b'"), False),
        (PLAIN.replace(b"int", b"float"), False),
        (PLAIN + b"(", False),
    ],
)
def test_only_what_runs_counts(source, is_same):
    assert (read_syntax(source).digest == read_syntax(PLAIN).digest) == is_same


def test_a_docstring_counts_where_it_may_be_a_prompt():
    source = b'def f(ask):\n    "Say yes."\n    return ask(f.__doc__)'
    assert read_syntax(source).digest != read_syntax(source.replace(b"yes", b"no")).digest


@pytest.mark.parametrize("stored", [None, "{", "[]", '{"m": 1}'])
def test_the_cache_follows_the_source_and_outlives_damage(tmp_path, stored):
    path = tmp_path / "syntax.json"
    if stored:
        path.write_text(stored)
    for source in (PLAIN, PLAIN, b"from . import a"):
        cache = SyntaxCache(path)
        assert cache.read("m", source) == read_syntax(source)
        cache.save()


def test_code_that_is_edited_while_its_stage_runs_is_noticed(tmp_path, monkeypatch):
    module = tmp_path / "edited_study.py"
    module.write_bytes(PLAIN)
    monkeypatch.syspath_prepend(tmp_path)
    stage, fingerprinter = Stage(StageId(stage="a"), "edited_study:f", []), Fingerprinter()
    fingerprinter.of_stage(stage, {}, [])

    module.write_bytes(PLAIN + b"# A comment.")
    fingerprinter.check_unchanged(stage)
    module.write_bytes(PLAIN + b"B = 2")
    with pytest.raises(UserError, match="edited_study was edited during the run"):
        fingerprinter.check_unchanged(stage)
