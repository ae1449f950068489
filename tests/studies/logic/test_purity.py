"""A verdict, a countermodel and a fault depend on their own argument alone."""

import copy
import json
import pickle
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import combinations
from random import Random

import pytest

from proofmill.studies.logic.faults import comparing
from proofmill.studies.logic.faults.locator import Locator
from proofmill.studies.logic.fol.jsonfol import Malformed, parse_argument
from proofmill.studies.logic.fol.notation.listing import read_listing, write_listing
from proofmill.studies.logic.fol.solver import Prover, forget
from proofmill.studies.logic.scoring import z3_scorer
from tests.studies.logic.fol.test_solver import argue, random_formula
from tests.support import planting

pytestmark = pytest.mark.slow


def start_afresh():
    forget()
    comparing._is_valid.cache_clear()


def assert_order_changes_nothing(work, cases):
    alone = []
    for case in cases:
        start_afresh()
        alone.append(work(case))
    for seed in range(2):
        start_afresh()
        order = Random(seed).sample(range(len(cases)), len(cases))
        assert {at: work(cases[at]) for at in order} == dict(enumerate(alone))
    return alone


def samples():
    return [parse_argument(gold) for gold in planting.golds(per_scheme=2)]


def pigeons(holes):
    placed = (" ∨ ".join(f"In(p{p}, h{h})" for h in range(holes)) for p in range(holes + 1))
    apart = (
        f"¬(In(p{p}, h{h}) ∧ In(p{q}, h{h}))"
        for h in range(holes)
        for p, q in combinations(range(holes + 1), 2)
    )
    return argue(*placed, *apart, "P")


def folio_and_gpt_4(reference_data):
    """Each of GPT-4's translations that can be read, with its gold."""
    rows = (reference_data / "folio/folio-validation.jsonl").read_text("utf-8").splitlines()
    replies = json.loads((reference_data / "recorded/logic-lm-gpt-4.json").read_text("utf-8"))
    pairs = []
    for row, reply in zip(map(json.loads, rows), replies, strict=True):
        with suppress(Malformed):
            gold = read_listing(write_listing(row["premises-FOL"], row["conclusion-FOL"]))
            pairs.append((read_listing(reply["raw_logic_programs"][0]), gold))
    return pairs


def test_decisions_on_the_built_in_samples():
    decisions = assert_order_changes_nothing(Prover().decide, samples())
    assert sum(bool(each.countermodel) for each in decisions) > 20


def test_decisions_on_folio_and_on_gpt_4s_formulas(reference_data):
    arguments = [each for pair in folio_and_gpt_4(reference_data) for each in pair][::3]
    assert len(assert_order_changes_nothing(Prover().decide, arguments)) > 100


def test_decisions_near_the_limit():
    rng, atoms = Random(4), ["F({})", "R({}, {})", "F(f({}))", "{} = {}"]
    hard = [argue(*(random_formula(rng, atoms) for _ in range(3))) for _ in range(40)]
    arguments = [*hard, *map(pigeons, range(2, 8)), *samples()[:30]]
    decisions = assert_order_changes_nothing(Prover(4_000).decide, arguments)
    assert len({each.verdict for each in decisions}) == 5


def test_planted_faults():
    rng, pairs = Random(0), []
    for gold in planting.golds(per_scheme=2)[::3]:
        planted = planting.plant(gold, rng.choice(planting.KINDS), rng)
        sentences = planted[0] if planted else planting.sentences_of(gold)
        reworded = [planting.rewritten(sentence, rng) for sentence in sentences]
        answer = planting.disguised(reworded, "recognisable", rng)
        pairs.append((parse_argument(answer), parse_argument(gold)))
    assert any(assert_order_changes_nothing(lambda pair: Locator().faults(*pair), pairs))


def test_gpt_4s_faults(reference_data):
    pairs = folio_and_gpt_4(reference_data)[::6]
    assert any(assert_order_changes_nothing(lambda pair: Locator().faults(*pair), pairs))


def test_threads_may_share_a_prover():
    prover, arguments = Prover(), samples()
    expected = [prover.decide(argument) for argument in arguments]
    forget()
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(prover.decide, arguments)) == expected


def test_deciding_leaves_no_trace_in_the_scorer():
    scorer = z3_scorer()
    before = pickle.dumps(scorer)
    [prover] = [each.keywords["prover"] for each in vars(scorer).values() if callable(each)]
    prover.decide(argue("F(a)", "G(a)"))
    assert pickle.dumps(scorer) == before
    assert copy.deepcopy(prover) == prover


def test_a_small_countermodel_has_no_needless_fact():
    words = Prover().decide(argue("∀x (F(x) → G(x) ∨ H(x))", "F(a) ∨ K(b)", "L(a)")).countermodel
    assert "Only this holds: F(a); G(a)." in words
