import re
import tomllib

import pytest

from proofmill.errors import UserError
from proofmill.studies.lean.translate.examples import BUILT_IN, JAPANESE, Library
from proofmill.studies.lean.translate.stages import library_files

OWN = """\
[[tactic]]
kinds = ["rw", "mine"]
template = "Now [the new goal]."
closing_template = "That is [the goal]."
"""


def example(explanation, after="⊢ B"):
    return f"""
[[tactic.example]]
tactic = "rw [h]"
before = "⊢ A"
after = "{after}"
explanation = "{explanation}"
"""


@pytest.fixture
def load(tmp_path):
    def load(text, encoding="utf-8"):
        (tmp_path / "own.toml").write_bytes(text.encode(encoding))
        return Library(library_files("stepwise", ["own.toml"], tmp_path))

    return load


@pytest.fixture
def built_in(tmp_path):
    return Library(library_files("stepwise", None, tmp_path))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_users_entry_wins_however_it_was_saved(load, encoding):
    library = load((OWN + example("So B.")).replace("\n", "\r\n"), encoding)

    assert library.template("rw", closes=False) == "Now [the new goal]."
    assert library.template("rw", closes=True) == "That is [the goal]."
    assert [shot.explanation for shot in library.shots("rw", closes=False)] == ["So B."]


def test_what_an_entry_leaves_out_comes_from_the_built_in_ones(load, built_in):
    library = load(OWN)

    assert library.shots("rw", closes=False) == built_in.shots("rw", closes=False) != []
    assert library.shots("mine", closes=False) == built_in.shots("*", closes=False) != []


def test_an_unknown_kind_gets_its_plain_form_or_the_fallback(built_in):
    fallback = built_in.template("*", closes=False)

    assert "[" in fallback
    assert built_in.template("unheard_of", closes=False) == fallback
    assert built_in.template("rw!?", closes=False) == built_in.template("rw", closes=False)
    assert built_in.template("rw", closes=False) != fallback


def test_two_examples_are_shown_and_the_likest_is_last(load):
    library = load(OWN + example("1") + example("2") + example("Done.", "no goals"))

    assert [shot.explanation for shot in library.shots("rw", closes=True)] == ["1", "Done."]
    assert [shot.explanation for shot in library.shots("rw", closes=False)] == ["2", "1"]


def test_japanese_has_its_own_words_for_every_built_in_example_and_template(tmp_path, built_in):
    japanese = Library(library_files("stepwise", None, tmp_path, language="ja"))
    files = [tomllib.loads(path.read_text("utf-8")) for path in BUILT_IN.glob("*.toml")]
    entries = {entry["kinds"][0]: entry for file in files for entry in file["tactic"]}
    words = tomllib.loads(JAPANESE.read_text("utf-8"))

    assert words.keys() == entries.keys()
    for kind, entry in entries.items():
        assert ("closing_template" in words[kind]) == ("closing_template" in entry), kind
        for closes in (False, True):
            assert re.fullmatch(r"[^a-z]*\[.+\][^a-z]*。", japanese.template(kind, closes=closes))
            shots = (each.shots(entry["kinds"][-1], closes=closes) for each in (japanese, built_in))
            for ours, english in zip(*shots, strict=True):
                assert ours.step == english.step
                assert ours.explanation.endswith("。")


def test_a_users_entry_keeps_its_words_in_japanese(tmp_path):
    (tmp_path / "own.toml").write_text(OWN + example("よって B である。"), "utf-8")
    library = Library(library_files("stepwise", ["own.toml"], tmp_path, language="ja"))

    assert [shot.explanation for shot in library.shots("rw", closes=False)] == ["よって B である。"]


def test_direct_reads_no_library(tmp_path):
    assert library_files("direct", ["missing.toml"], tmp_path) == []


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "own.toml: it has no entry"),
        ("[tactic]\nkinds = 'rw'", "own.toml: it has no entry"),
        ("[[tactics]]", "own.toml: unknown key 'tactics'"),
        ("tactic = [1]", "own.toml, entry 1: write a table"),
        ("[[tactic]]\nkinds = rw", "at line 2"),
        ("[[tactic]]\nkinds = 'rw'", "own.toml, the entry at line 1: give a template"),
        (OWN + "[[tactic]]\nkind = 'rw'", "line 5: kind: unknown key. Did you mean 'kinds'?"),
        (OWN + example("1") + example(" "), "line 1, example 2: explanation: it is empty"),
        (OWN + "[[tactic.example]]\ntactic = 'rw'", "example 1: before: this key is required"),
        (OWN + "[tactic.example]\ntactic = 'rw'", "example: begin each one with [[tactic.example"),
        (OWN + example("1") + "premises = 'h'", "example 1: premises: write a list"),
        ("tactic = " + "[" * 5000, "own.toml: "),
    ],
    ids=lambda value: value[-24:],
)
def test_a_fault_is_named_with_its_place(load, text, message):
    with pytest.raises(UserError) as caught:
        load(text)

    assert message in str(caught.value)
