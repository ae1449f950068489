from pathlib import Path

import pytest

from proofmill.config.loading import load_config
from proofmill.extend.registry import installed_studies
from scripts import references

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]


def test_the_references_are_current():
    for name, text in references.pages().items():
        assert (references.FOLDER / name).read_text("utf-8") == text, "Run `make docs`."


@pytest.mark.parametrize("path", sorted(ROOT.glob("examples/*.toml")), ids=lambda path: path.name)
def test_each_example_is_a_valid_config(path):
    assert load_config(path, installed_studies()).experiments


@pytest.mark.parametrize("name", ["__init__.py", "methods.py"])
def test_the_plugin_in_the_manual_is_the_tested_one(name):
    _, code = (ROOT / "examples/plugin/sums" / name).read_text().split("\n\n", 1)
    assert code in (ROOT / "docs/how-to/extend.md").read_text()
