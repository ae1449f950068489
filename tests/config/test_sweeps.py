import shlex

import pytest

from proofmill.errors import UserError
from tests.config.test_loading import load

SWEPT = """\
[models.big]
base_url = "http://127.0.0.1:8000/v1"
model = "m"
params = { top_p = 0.9 }
sweep = { reasoning_effort = ["low", "high"], max_tokens = [64, 8] }

[logic.aac]
models = ["big"]
methods = ["naive"]
"""
SWEEP = '{ reasoning_effort = ["low", "high"], max_tokens = [64, 8] }'
NAMES = [f"big@{effort}@max_tokens={most}" for effort in ("low", "high") for most in (64, 8)]
LOCAL = '[models.tiny]\nlocal = "a/b"\nsweep = { seed = [1, 2] }\n'
TUNED = LOCAL + '[finetune.t]\nexperiment = "aac"\nformat = "original"\nbase = '
OWN_METHOD = SWEPT.replace("naive", "own+vote") + '[methods.own]\nlike = "cot"\nparams = '


def test_an_experiment_gets_every_combination_in_order(tmp_path):
    config = load(tmp_path, SWEPT)
    assert list(config.models) == config.experiments["aac"].models == NAMES
    last = {"top_p": 0.9, "reasoning_effort": "high", "max_tokens": 8}
    assert config.models[NAMES[-1]].params == last


def test_a_combination_can_be_listed_alone_and_is_never_listed_twice(tmp_path):
    def listed(models):
        return load(tmp_path, SWEPT.replace('["big"]', repr(models))).experiments["aac"].models

    assert listed([NAMES[2]]) == [NAMES[2]]
    assert listed([NAMES[3], "big"]) == [NAMES[3], *NAMES[:3]]


def test_one_combination_can_be_a_judge_or_a_base(tmp_path):
    judged = '[lean.book]\nmodels = ["big"]\njudge = "tiny@seed=1"\n'
    config = load(tmp_path, SWEPT + judged + TUNED + '"tiny@seed=2"')
    assert (config.models["t"].params, config.models["t"].sweep) == ({"seed": 2}, {})


def test_any_value_gives_a_name_of_its_own_that_needs_no_quotes(tmp_path):
    long = "x" * 99
    values = f"""[
        -0.5, true, "true", "a b", "a;b", "", "高", "低", "$(x)/y", ["\\n"], {{ effort = "low" }},
        "{long}a", "{long}b",
    ]"""
    names = list(load(tmp_path, SWEPT.replace(SWEEP, f"{{ v = {values} }}")).models)
    assert len(names) == 13
    assert {"big@v=-0.5", "big@v=effort-low"} < set(names)
    assert all(shlex.quote(name) == name and "/" not in name and len(name) < 50 for name in names)


@pytest.mark.parametrize(
    ("sweep", "message"),
    [
        ("{ stream = [true] }", "'stream' is set by Proofmill"),
        ("{ n = [1, 2] }", "set `repeats`"),
        ("{ temperature = [0, nan] }", "nan and inf cannot be sent"),
        ("{ temperature = [] }", "the list is empty"),
        ("{ temperature = 1 }", "list"),
        ("{ temperature = [0, 0.0] }", "'temperature' has 0.0 twice"),
        ('{ model = ["a", "b"] }', "Write a [models.NAME] for each"),
        ("{ input_price = [1, 2] }", "is not a request field"),
        ("{ top_p = [0.5, 1] }", "'top_p' is set in params too"),
        ('{ seed = [1, 2] }\nomit = ["seed"]', "would never be sent"),
        (f"{{ {', '.join(f'{each} = {[*range(99)]}' for each in 'abcd')} }}", "96,059,601 models"),
        ('{ a = ["x"] }\n[models."big@x"]\nlocal = "a/b"', "another model's name"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_sweep_is_refused_at_its_line(tmp_path, sweep, message):
    with pytest.raises(UserError, match=r"line 5: models\.big\.sweep") as raised:
        load(tmp_path, SWEPT.replace(SWEEP, sweep))
    assert message in str(raised.value)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (SWEPT + '[lean.b]\nmodels = ["big"]\njudge = "big"', "lean.b.judge: 'big' is swept"),
        (
            SWEPT + '[exam.b]\nmodels = ["big"]\nmethods = "multi_agent"\nroles.verifier = "big"',
            f"this key takes a single model. Name one, such as '{NAMES[0]}'",
        ),
        (SWEPT + TUNED + '"tiny"', "finetune.t.base: 'tiny' is swept"),
        (SWEPT.replace('["big"]', '["big@low@max_tokens=9"]'), f"Did you mean '{NAMES[1]}'"),
        (
            OWN_METHOD + '{ reasoning_effort = "low" }',
            "line 12: methods.own.params: this would",
        ),
        (OWN_METHOD + "{ max_completion_tokens = 9 }", "'max_tokens', which [models.big] sweeps"),
    ],
    ids=["judge", "role", "base", "misspelt", "cancelled", "cancelled by a synonym"],
)
def test_a_swept_model_is_refused_where_it_cannot_work(tmp_path, text, message):
    with pytest.raises(UserError) as raised:
        load(tmp_path, text)
    assert message in str(raised.value)


def test_a_method_may_set_a_field_that_its_models_do_not_sweep(tmp_path):
    assert load(tmp_path, OWN_METHOD + "{ top_p = 0.1 }").experiments["aac"].models == NAMES
