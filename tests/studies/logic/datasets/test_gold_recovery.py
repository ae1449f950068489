"""Gold formulas for released records, held against the authors' own templates."""

import json
import re
from itertools import permutations

import pytest

from proofmill.reading.mapping import ColumnMap
from proofmill.reading.sources import SourceFile
from proofmill.studies.logic.datasets.aac.gold_recovery import read_record, recover_gold
from proofmill.studies.logic.datasets.aac.schemes import SCHEMES
from proofmill.studies.logic.datasets.aac.statements import gold_formulas
from proofmill.studies.logic.datasets.rows import read_rows
from proofmill.studies.logic.faults.locator import Locator
from proofmill.studies.logic.fol.jsonfol import Argument
from proofmill.studies.logic.fol.notation.formulas import show
from proofmill.studies.logic.fol.solver import Prover

CONTRAPOSITION = SCHEMES["gcontrap3"]
PREMISE = "Being a fan of St. Pauli is necessary for being a son of Al. So"


def plain(text):
    return re.sub(r"\ban\b", "a", text.casefold()).strip()


def test_the_twin_negates_the_phrase_that_is_mentioned_last():
    start = "not being a son of Al is necessary for "
    texts = (f"{start}being not a fan of St. Pauli.", f"{start}being a fan of St. Pauli.")
    golds = recover_gold(CONTRAPOSITION, PREMISE, *texts)
    assert [show(Argument.model_validate_json(gold).conclusion) for gold in golds] == [
        '∀x (¬"fan of St. Pauli"(x) → ¬"son of Al"(x))',
        '∀x ("fan of St. Pauli"(x) → ¬"son of Al"(x))',
    ]


def test_a_text_that_does_not_fit_its_scheme_gets_no_gold():
    texts = ("no fan of Lyon is a son of Al.", "no fan of Lyon is not a son of Al.")
    assert recover_gold(CONTRAPOSITION, PREMISE, *texts) == (None, None)


@pytest.mark.parametrize(("domains", "least"), [("test", 1.0), ("training", 0.99)])
def test_released_records_get_the_formulas_they_were_made_from(reference_data, domains, least):
    path = reference_data / "aac" / f"aac-{domains}-domains.jsonl"
    samples = [sample for _, sample in read_rows(SourceFile(path, path.name), ColumnMap(), [])]
    known = [sample for sample in samples if sample.formulas]
    print(domains, len(known), "of", len(samples))
    assert len(known) >= least * len(samples)
    prover, locator = Prover(), Locator()
    for sample in known:
        verdict = prover.decide(Argument.model_validate_json(sample.formulas)).verdict
        assert str(verdict == "entailed") == sample.label

    configs = [json.loads(each.read_text()) for each in path.parent.glob("conf_*.json")]
    forms = {each["id"]: each["scheme"] for each in configs[0]["formal_argument_schemes"]}
    tables = [config[key] for config in configs for key in config if "translations" in key]
    for line, sample in zip(path.read_text().splitlines(), samples[::2], strict=True):
        if not sample.formulas:
            continue
        gold = Argument.model_validate_json(sample.formulas)
        scheme = SCHEMES[sample.scheme_id]
        names = next(
            names
            for names in letterings(json.loads(line), sample)
            if all(is_worded(sample.text, *form, names, tables) for form in forms[scheme.id])
        )
        made_from = gold_formulas(scheme.premises, scheme.conclusion, names)
        assert locator.faults(Argument.model_validate_json(made_from), gold) == [], sample.text


def letterings(record, sample):
    premises = record["premise"].strip().removeprefix(sample.opening or "")
    names = read_record(SCHEMES[sample.scheme_id], premises, record["conclusion"].strip()).names
    letters = [letter for letter in names if letter.isupper()]
    for order in permutations(names[letter] for letter in letters):
        yield names | dict(zip(letters, order, strict=True))


def is_worded(text, form, letters, names, tables):
    def name(slot):
        return names[letters.get(slot[1], "${F}").strip("${}")]

    templates = (template for table in tables for template in table.get(form, ()))
    return any(plain(re.sub(r"\$\{(\w+)\}", name, each)) in plain(text) for each in templates)
