import json
import re
from collections import Counter
from dataclasses import replace
from random import Random

import pytest

from proofmill.errors import UserError
from proofmill.studies.logic.datasets.aac.statements import read_statement
from proofmill.studies.logic.datasets.built_in.wording import Wording, with_article
from proofmill.studies.logic.fol.jsonfol import Argument
from proofmill.studies.logic.fol.solver import Prover
from tests.support.samples import load, twins_of


@pytest.fixture(params=["built-in", "01", "02"])
def source(request):
    if request.param == "built-in":
        return []
    folder = request.getfixturevalue("reference_data")
    return [folder / f"aac/conf_syllogistic_corpus-{request.param}.json"]


def test_labels_agree_with_the_gold_formulas(source):
    samples, problems = load(*source, per_scheme=6)
    assert all(problem.warning for problem in problems)
    assert Counter(Counter((s.scheme_id, s.label) for s in samples).values()) == {3: 142}
    assert len({sample.text for sample in samples}) == 71 * 6
    prover = Prover()
    for sample in samples:
        verdict = prover.decide(Argument.model_validate_json(sample.formulas)).verdict
        expected = ("entailed",) if sample.label == "True" else ("contradicted", "undetermined")
        assert verdict in expected, sample.text


def test_texts_are_well_formed_and_name_what_their_formulas_name(source):
    for sample in load(*source, per_scheme=6)[0]:
        assert re.fullmatch(r"[A-Z][^${}]+\.", sample.text)
        assert not re.search(
            r" a [aeio]| an [bcdfgj-np-tv-z]|not not|is ingredient|,[a-z]", sample.text
        )
        assert sample.text.startswith(sample.opening or "")
        for name in re.findall(r'"(?:predicate|const)":("[^"]+")', sample.formulas):
            assert json.loads(name)[1:] in sample.text


def test_twins_differ_in_the_conclusion_alone(source):
    for valid, twin in twins_of(load(*source, per_scheme=4)[0]):
        own = {key: getattr(valid, key) for key in ("sample_id", "text", "label", "formulas")}
        assert replace(twin, **own) == valid
        assert json.loads(twin.formulas)["premises"] == json.loads(valid.formulas)["premises"]
        assert twin.text.rpartition(". ")[0] == valid.text.rpartition(". ")[0]


def test_a_generator_only_grows_and_follows_its_seed(source):
    few = set(load(*source, per_scheme=2)[0])
    assert few < set(load(*source, per_scheme=4)[0])
    assert few.isdisjoint(load(*source, per_scheme=2, seed=1)[0])


def test_generators_default_to_twenty_per_scheme():
    assert len(load()[0]) == 1420


@pytest.mark.parametrize(
    ("form", "wordings"),
    [
        ("a ~F", {"Io is not an oboist"}),
        ("a ~F | G", {"Io is not an oboist or is a diver"}),
        ("a F | ~G", {"Io is an oboist or is not a diver", "Io is an oboist or not a diver"}),
        ("a ~(F | G)", {"Io is neither an oboist nor a diver"}),
        ("a ~(F | ~G)", {"Io neither is an oboist nor fails to be a diver"}),
    ],
)
def test_a_denial_shows_how_far_it_reaches(form, wordings):
    wording = Wording({"a": "Io", "F": "oboist", "G": "diver"}, of_people=True)
    assert {wording.clause(read_statement(form), Random(n)) for n in range(30)} == wordings


@pytest.mark.parametrize(
    "phrase",
    ["an heir", "a user", "a union rep", "an unsigned work", "an uncle", "an owner", "a European"],
)
def test_articles_follow_the_sound(phrase):
    assert with_article(phrase.split(" ", 1)[1]) == phrase


RULE = "(x): ${A}x -> ${B}x"


def chain(scheme_id, *steps):
    return {
        "id": scheme_id,
        "base_scheme_group": "Chain",
        "scheme_variant": "plain",
        "scheme": [[RULE, {"A": f"${{{a}}}", "B": f"${{{b}}}"}] for a, b in steps],
    }


@pytest.fixture
def config(tmp_path):
    def write(**changes):
        domain = {"id": "d", "type": "things", "subjects": ["S"], "objects": ["P", "Q", "R"]}
        content = {
            "fss+translations": {RULE: ["Being a ${B} comes with being a ${A}. "]},
            "formal_argument_schemes": [chain("chain", "FG", "GH", "FH")],
            "domains": [domain | {"relations": ["echo of ${name}"]}],
            "conclusion_indicators": ["So "],
        }
        path = tmp_path / "corpus.json"
        path.write_text(json.dumps(content | changes))
        return path

    return write


def test_the_gold_formula_flips_the_last_mentioned_predicate(config):
    [(_, twin)] = twins_of(load(config(), per_scheme=2)[0])
    then, unless = re.search(r"So being an (.+) comes with not being an (.+)\.", twin.text).groups()
    rule = json.loads(twin.formulas)["conclusion"]["formula"]
    assert (rule["if"]["not"]["predicate"], rule["then"]["predicate"]) == (unless, then)


def test_a_small_config_gives_what_it_can(config):
    samples, [warning] = load(config(), per_scheme=100)
    assert len(samples) == 24  # six ways to name, two orders, two labels
    assert warning.warning


def test_an_invalid_scheme_is_left_out(config):
    schemes = [chain("good", "FG", "GH", "FH"), chain("converse", "FG", "GF")]
    samples, [problem] = load(config(formal_argument_schemes=schemes), per_scheme=2)
    assert {sample.scheme_id for sample in samples} == {"good"}
    assert "key formal_argument_schemes[1]: 'converse' is left out" in str(problem)


def test_a_template_that_omits_a_predicate_is_not_used(config):
    templates = {"fss+translations": {RULE: ["Any ${A} is a ${B}.", "Oddly, a ${B}."]}}
    samples, [problem] = load(config(**templates), per_scheme=8)
    assert not any("ddly" in sample.text for sample in samples)
    assert problem.warning and "Oddly" in problem.message


@pytest.mark.parametrize(
    ("changes", "key"),
    [
        ({"domains": [{"id": "d", "type": "plants"}]}, "domains[0].type"),
        ({"conclusion_indicators": []}, "conclusion_indicators"),
        (
            {"formal_argument_schemes": [chain("c") | {"scheme": [["${A}x ->", {}]] * 2}]},
            "formal_argument_schemes[0].scheme[0][0]",
        ),
    ],
)
def test_a_faulty_config_names_the_key(config, changes, key):
    with pytest.raises(UserError, match=re.escape(f"corpus.json, key {key}: ")):
        load(config(**changes))


@pytest.mark.parametrize(
    "dress", ["```json\n{}\n```", "// AAC\n{}", "/* AAC */ {}", "# AAC\n{}", "{}\n// AAC"]
)
def test_a_config_with_other_text_around_it_is_named_as_one(config, dress):
    path = config()
    path.write_text(dress.format(path.read_text("utf-8")), "utf-8")
    with pytest.raises(UserError, match=r"corpus.json: this generator config .* line \d.* fence"):
        load(path)
