import re
from collections import Counter, defaultdict
from dataclasses import replace
from functools import cache
from itertools import product

import pytest

from benchmarks.generated_problems import labels_by_cvc5, shortcut_scores
from proofmill.files import digest
from proofmill.studies.logic.datasets.aac.statements import Term
from proofmill.studies.logic.datasets.chains import generator, links, vocabulary
from proofmill.studies.logic.datasets.chains.certificate import RESOURCE_LIMIT, is_certain
from proofmill.studies.logic.datasets.chains.chance import Chance
from proofmill.studies.logic.datasets.chains.english import English
from proofmill.studies.logic.datasets.chains.forks import EDITS, draw_triplet
from proofmill.studies.logic.datasets.chains.japanese import Japanese
from proofmill.studies.logic.datasets.chains.sentences import Fact, formula
from proofmill.studies.logic.datasets.chains.vocabulary import Word
from proofmill.studies.logic.datasets.samples import LABELS, new_sample
from proofmill.studies.logic.fol import jsonfol as fol
from proofmill.studies.logic.fol.contexts import Context
from proofmill.studies.logic.fol.solver import Prover
from proofmill.studies.logic.settings import Generate
from tests.support.model_server import prompt_of
from tests.support.project import Project, endpoint

pytestmark = pytest.mark.slow


@cache
def made(*depths, per_depth=21, seed="0", **keys):
    return list(generator.generate(Generate(depths=[*depths], per_depth=per_depth, **keys), seed))


def argument_of(sample):
    return fol.Argument.model_validate_json(sample.formulas)


def triplets(samples):
    found = defaultdict(list)
    for sample in samples:
        found[sample.pair_id].append(sample)
    return found.values()


def test_cvc5_agrees_with_each_label_and_needs_each_premise_of_the_chain():
    for sample in [*made(1, 5), *made(14, per_depth=3)]:
        label, without_one = labels_by_cvc5(sample)
        assert label == sample.label
        assert len(set(sample.chain)) == sample.depth + 1
        assert without_one == ([] if label == "Uncertain" else ["Uncertain"] * (sample.depth + 1))


@pytest.mark.parametrize("negated", [False, True])
def test_every_link_is_valid_and_needs_all_its_premises(negated):
    forms = [form for some in links._forms(negated, 30) for form in some]
    assert len(forms) > 30
    for form in forms:
        letters = links.Letters(Chance(0))
        known = Term(letters.new("n"), negated)
        link = form.make(known, letters)
        names = {f"{kind}{n}": f"{kind}{n}" for kind in letters.used for n in range(20)}
        *premises, conclusion = (
            formula(each, names)
            for each in (Fact("p0", known), *link.premises, Fact("p0", link.reached))
        )
        formulas = fol.Argument(premises=premises, conclusion=conclusion).to_json()
        sample = replace(new_sample("", "True", formulas=formulas), chain=range(1, form.size + 2))
        assert len(link.premises) == form.size
        assert labels_by_cvc5(sample) == ("True", ["Uncertain"] * (form.size + 1))


def test_a_wrong_label_or_a_short_chain_is_not_certified():
    context = Context(RESOURCE_LIMIT)
    for sample in made(5)[:6]:
        argument, chain = argument_of(sample), [number - 1 for number in sample.chain]
        certified = [each for each in LABELS if is_certain(argument, each, chain, context)]
        assert certified == [sample.label]
        assert is_certain(argument, sample.label, chain[1:], context) == (
            sample.label == "Uncertain"
        )


def test_the_prover_decides_problems_on_which_its_first_searches_give_up():
    verdicts = {"True": "entailed", "False": "contradicted", "Uncertain": "undetermined"}
    for sample in made(30, per_depth=6, seed="1"):
        assert Prover(300_000).decide(argument_of(sample)).verdict == verdicts[sample.label]


@pytest.mark.parametrize("language", ["en", "ja"])
def test_a_triplet_has_each_label_and_differs_in_the_recorded_premise(language):
    samples = made(1, 5, language=language)
    assert {each.edit_kind for each in samples} == set(EDITS)
    for triplet in triplets(samples):
        assert sorted(each.label for each in triplet) == sorted(LABELS)
        lines = zip(*(each.text.splitlines() for each in triplet), strict=True)
        [(number, versions)] = [(n, v) for n, v in enumerate(lines, 1) if len(set(v)) > 1]
        assert len(set(versions)) == 3
        assert versions == tuple(each.edit for each in triplet)
        premises = zip(*(argument_of(each).premises for each in triplet), strict=True)
        assert [n for n, v in enumerate(premises, 1) if len(set(v)) > 1] == [number]
        assert all(each.chain[-1 - each.edit_distance] == number for each in triplet)


def test_working_back_to_the_fork_and_trusting_the_stem_does_not_pass_for_reasoning():
    right = 0
    for seed in range(300):
        triplet = draw_triplet(3, "term", 0, Chance(seed))
        opens = {each.premises[triplet.fork].claim: each.label for each in triplet.problems}
        for problem in triplet.problems:
            assert len(problem.premises) == 3 * (3 + 1)
            reached = Counter(each.claim for each in problem.premises if each.claim in opens)
            right += opens[reached.most_common(1)[0][0]] == problem.label
    assert 0.5 < right / 900 < 0.6  # It is 5/9, and a model breaks at 2/3.


def test_both_languages_have_the_same_ids_labels_and_formulas():
    english, japanese = made(1, 5, language="en"), made(1, 5, language="ja")
    for one, other in zip(english, japanese, strict=True):
        assert replace(other, text=one.text, edit=one.edit, language="en") == one
        assert not re.search("[A-Za-z]", other.text)
        assert other.text.count("\n") == one.text.count("\n") == len(argument_of(one).premises)


@pytest.mark.parametrize("language", [English, Japanese])
def test_each_form_has_several_wordings_and_shares_none(language):
    wordings = defaultdict(set)
    for edit, seed in product(EDITS, range(6)):
        for sentence in draw_triplet(20, edit, 4, Chance(seed)).problems[0].premises:
            letters = dict.fromkeys(re.findall(r"'([nvp]\d+)'", repr(sentence)))
            names = {each: f"{each[0]}{number}" for number, each in enumerate(letters)}
            worded = language({each: Word(name, name) for each, name in names.items()})
            texts = {worded.sentence(sentence, Chance(draw)) for draw in range(5)}
            wordings[formula(sentence, names)] |= texts
    assert len(wordings) > 60
    assert len(set().union(*wordings.values())) == sum(map(len, wordings.values()))
    rules = [texts for form, texts in wordings.items() if getattr(form, "variable", "") == "x"]
    assert min(map(len, rules)) > 1


def test_the_problems_of_a_seed_never_change():
    samples = [*made(1, 5, language="en"), *made(5, language="ja", names="ordinary")]
    facts = [[each.sample_id, each.text, each.formulas, each.label] for each in samples]
    assert digest(facts)[:16] == "09bccfb97dee715d"


def test_raising_per_depth_only_adds_and_another_seed_shares_nothing():
    few = made(5, 1, per_depth=4)
    assert len(few) == 8
    assert all(each in made(1, 5) for each in few)
    assert not {s.sample_id for s in few} & {s.sample_id for s in made(1, per_depth=4, seed="1")}


def test_belief_is_about_the_conclusion_and_not_the_label():
    known = {(person.en, noun.en) for person, noun in vocabulary.FAMOUS}
    samples = made(1, per_depth=60, names="ordinary")
    for sample in samples:
        person, denial, noun = re.search(r": (\w+) is (not )?an? (.+)\.$", sample.text).groups()
        assert sample.belief == (
            "agrees" if ((person, noun) in known) != bool(denial) else "clashes"
        )
    assert [*Counter((each.belief, each.label) for each in samples).values()] == [10] * 6


def test_no_two_ordinary_words_are_spelt_alike():
    words = [*vocabulary.NOUNS, *vocabulary.UNLIKELY, *{noun for _, noun in vocabulary.FAMOUS}]
    assert len({each.en for each in words}) == len({each.ja for each in words}) == len(words)


def test_classifiers_find_no_shortcut_but_would_find_one(monkeypatch):
    monkeypatch.setattr(generator, "is_certain", lambda *_: True)
    samples = made(1, per_depth=900, seed="shortcuts", distractors=0)
    assert all(abs(score - 1 / 3) < 0.06 for score in shortcut_scores(samples).values())
    leaky = [replace(s, text=s.text + " not" * 9 * LABELS.index(s.label)) for s in samples[:240]]
    assert shortcut_scores(leaky)["counts"] > 0.8


def test_japanese_problems_are_asked_in_japanese(tmp_path, server):
    server.script = lambda body: "考えます。\n答え: Uncertain"
    experiment = {
        "generate": {"depths": [1, 3], "per_depth": 3, "language": "ja"},
        "models": ["a"],
        "methods": ["gold", "naive", "cot+verify", "fol+repair", "jsonfol"],
        "by": ["edit_kind"],
    }
    project = Project(tmp_path, {"models.a": endpoint(server), "logic.deep": experiment})
    project.run()
    assert all(re.search("[ぁ-ん]", prompt_of(body)[:20]) for body in server.requests)
    accuracy = dict(project.rows("select method, round(overall_accuracy, 2) from logic_accuracy"))
    assert accuracy == {"gold": 1, "naive": 0.33, "cot+verify": 0.33, "fol+repair": 0, "jsonfol": 0}
    described = "select depth, language, len(chain), seed, count(*) from logic_samples group by all"
    assert sorted(project.rows(described)) == [(1, "ja", 2, "0", 3), (3, "ja", 4, "0", 3)]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"generate": {"depths": [31]}}, "generate.depths"),
        ({"generate": {"depths": []}}, "generate.depths"),
        ({"generate": {"depth": [1]}}, "Did you mean 'depths'"),
        ({"generate": {}, "fresh": "2027-02-31"}, "or a period such as"),
        ({"generate": {}, "source": "mine.csv"}, "remove it or 'source'"),
    ],
)
def test_a_bad_setting_is_named(tmp_path, keys, message):
    finished = Project(tmp_path, {"logic.deep": {"methods": ["gold"], **keys}}).call("plan")
    assert (finished.status, message in finished.err) == (2, True), finished.err
