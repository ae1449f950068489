from pathlib import Path

import pytest

from proofmill.config.loading import load_config
from proofmill.extend.registry import installed_studies
from scripts import references

ROOT = Path(__file__).parents[1]


def test_the_references_are_current():
    for name, text in references.pages().items():
        assert (references.FOLDER / name).read_text("utf-8") == text, "Run `make docs`."


@pytest.mark.parametrize("path", sorted(ROOT.glob("examples/*.toml")), ids=lambda path: path.name)
def test_each_example_is_a_valid_config(path):
    assert load_config(path, installed_studies()).experiments


def test_the_method_in_the_manual_is_the_tested_one():
    method = (ROOT / "examples/plugin/sums/methods.py").read_text("utf-8")
    assert method in (ROOT / "docs/extending.md").read_text("utf-8")
