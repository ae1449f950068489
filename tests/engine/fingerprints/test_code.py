import importlib
import re
import threading
from copy import deepcopy
from functools import partial

import grimp
import pytest

from proofmill.engine.fingerprints.bindings import Bindings
from proofmill.engine.fingerprints.code import CodeIndex
from proofmill.engine.fingerprints.fingerprint import Fingerprinter
from proofmill.engine.fingerprints.syntax import SyntaxCache, read_syntax
from proofmill.errors import UserError
from proofmill.extend.stage import ComputeStage
from proofmill.llm.prompts import Prompt
from proofmill.warehouse.manifest import StageId

PLAIN = b"class A:\n    x: int = 1\ndef f():\n    return 'a'\n"


def test_a_stage_depends_on_what_its_module_imports_but_not_on_plumbing():
    graph = grimp.build_graph("proofmill", cache_dir=None, exclude_type_checking_imports=True)
    index = CodeIndex()
    plumbing = re.compile(r"proofmill\.(api|config|engine|llm|report|stats|toolchain|warehouse)\b")
    for module in filter(plumbing.match, list(graph.modules)):
        graph.remove_module(module)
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

    assert {name.rpartition(".")[2] for name in found} == {
        "outside_study",
        "stage",
        "a",
        "b",
        "c",
        "d",
    }


def test_a_helper_counts_if_it_is_imported_by_name_or_lies_beside_the_package(
    tmp_path, monkeypatch
):
    (tmp_path / "by_name").mkdir()
    sources = {
        "by_name/__init__": "import importlib, polars, loose_helper\nimportlib.import_module(NAME)",
        "by_name/helper": "",
        "loose_helper": "",
        "unrelated": "",
    }
    for name, source in sources.items():
        (tmp_path / f"{name}.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    assert set(CodeIndex().digests("by_name")) == {"by_name", "by_name.helper", "loose_helper"}


@pytest.fixture(scope="module")
def fingerprinter():
    return Fingerprinter()


def closing_over(value):
    return lambda job: value


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (1, 2),
        ({"a", "b"}, {"a", "c"}),
        ({"a": 1, "b": 2}, {"b": 2, "a": 1}),
        (re.compile("a"), re.compile("b")),
        (StageId(stage="a"), StageId(stage="b")),
        (Prompt("p", "Yes?"), Prompt("p", "No?")),
        (partial(round, ndigits=1), partial(round, ndigits=2)),
        (str.upper, str.lower),
        (lambda a: a == 1, lambda a: a == 2),
        (lambda a: [b.upper() for b in a], lambda a: [b.lower() for b in a]),
        ("a".join, "b".join),
    ],
)
def test_whatever_a_function_is_bound_to_counts(one, other, fingerprinter):
    def ingredients(function):
        return fingerprinter.declare(ComputeStage(StageId(stage="a"), function, outputs=[]))

    for bind in (closing_over, lambda value: partial(closing_over, value=value)):
        assert (
            ingredients(bind(one)) == ingredients(bind(deepcopy(one))) != ingredients(bind(other))
        )


def test_a_value_that_cannot_be_watched_is_refused():
    with pytest.raises(TypeError):
        Bindings(closing_over(threading.Lock()))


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
    function = importlib.import_module("edited_study").f
    stage, fingerprinter = ComputeStage(StageId(stage="a"), function, outputs=[]), Fingerprinter()
    fingerprinter.of_stage(stage, {}, [])

    module.write_bytes(PLAIN + b"# A comment.")
    fingerprinter.check_unchanged(stage)
    module.write_bytes(PLAIN + b"B = 2")
    with pytest.raises(UserError, match="edited_study was edited during the run"):
        fingerprinter.check_unchanged(stage)

    later = Fingerprinter()  # This process still holds the old function.
    later.of_stage(stage, {}, [])
    with pytest.raises(UserError, match="in a new process"):
        later.check_unchanged(stage)
