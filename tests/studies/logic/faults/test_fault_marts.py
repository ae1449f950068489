"""Faults through the command line, from the replies to the marts."""

import json

import pytest

from tests.support.model_server import prompt_of
from tests.support.project import endpoint
from tests.support.samples import load_samples

pytestmark = pytest.mark.slow


def test_an_extra_term_is_located_and_counted(project, server):
    samples, _ = load_samples([], per_scheme=2, limit=8, seed=0)

    def script(body):
        [sample] = [each for each in samples if each.text in prompt_of(body)]
        argument = json.loads(sample.formulas)
        if sample.label == "False":  # A stronger conclusion does not follow either.
            conclusion = argument["conclusion"]
            argument["conclusion"] = {"and": [conclusion, {"predicate": "Odd", "args": []}]}
        return json.dumps(argument)

    server.script = script
    experiment = {"models": ["m"], "methods": ["jsonfol"], "per_scheme": 2, "limit": 8}
    project.config = {"models": {"m": endpoint(server)}, "logic": {"aac": experiment}}
    project.run()

    def only(query):
        return project.value(f"select ({query})::varchar")

    where = "place = 'conclusion' and path = 'conclusion' and kind = 'extra' and premise is null"
    assert only(f"select [count(*), count(*) filter ({where})] from logic_faults") == "[4, 4]"
    kinds = (
        "select [sum(faults), sum(in_conclusion), sum(judged), max(fault_rate)] from fault_kinds"
    )
    assert only(kinds) == "[4.0, 4.0, 8.0, 0.5]"
    counts = "list([judged, right_answers, wrong_reason] order by label)"
    assert only(f"select {counts} from right_for_wrong_reason") == "[[4, 4, 4], [4, 4, 0]]"
