import grimp

from proofmill.pipeline.code import CodeIndex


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
        "stage": '"""\nimport nothing at all here\n"""\ndef f():\n    from . import (\n  a,\n b)\n',
        "a": "from .c import thing  # why",
        "b": "import json, outside_study.d as d",
        "c": "",
        "d": "",
        "unused": "",
    }
    for name, source in sources.items():
        (package / f"{name}.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)

    found = CodeIndex().digests("outside_study.stage")

    assert {name.rpartition(".")[2] for name in found} == {"stage", "a", "b", "c", "d"}
