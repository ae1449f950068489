import re

import pytest

from proofmill.cli.commands.init import starter_config
from proofmill.config.loading import load_config
from proofmill.errors import UserError
from proofmill.extend.registry import installed_studies

GOOD = """\
[models.big]
base_url = "http://127.0.0.1:8000/v1"
model = "m"  # 大きい

[logic.aac]
models = ["big"]
methods = ["naive"]
"""
SECRET = "sk-proj-0123456789"


def load(tmp_path, content):
    path = tmp_path / "proofmill.toml"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return load_config(path, installed_studies())


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("methods", "metods", "line 7: logic.aac.metods: unknown key. Did you mean 'methods'?"),
        ("models =", "Models =", "line 6: logic.aac.Models: unknown key. Did you mean 'models'?"),
        (
            '["big"]',
            '["bgi"]',
            "line 6: logic.aac.models: unknown model 'bgi'. Did you mean 'big'?",
        ),
        ("naive", "jsonfl", "unknown method 'jsonfl'. Did you mean 'jsonfol'?"),
        ("naive", "xyz", "Choose from cot, "),
        ("[logic.", "[logik.", "line 5: logik: unknown section. Did you mean 'logic'?"),
        ("[logic.aac]", "[logic]", "belongs under a named [logic.NAME]"),
        ("[models.big]", "[models.big-4.1]", "A name with a dot needs quotes"),
        (
            '"m"',
            '"m"\nprice = { inptu = 1, output = 1 }',
            "inptu: unknown key. Did you mean 'input'?",
        ),
        ('"m"', '"m"\nprice = 2', "write a table, such as { input = …, output = … }"),
        ('"m"', '"m"\nconcurrency = 0', "line 4: models.big.concurrency: should be greater"),
        ('"m"', '"m"\nlocal = "a/b"', "'base_url' applies only to an endpoint"),
        ('"m"', '"m"\nparams = { stream = true }', "'stream' is set by Proofmill"),
        ('"m"', f'"m"\napi_key = "{SECRET}"', "Did you mean 'api_key_env'?"),
        ('"m"', f'"m"\napi_key_env = "{SECRET}"', "not the key itself"),
        ("http://", f"http://me:{SECRET}@", "keep keys and queries out of the address"),
        ('"m"', '"m"\ntemperature = 0', "request fields go in params"),
        ('"m"', '"m"\nparams = { temperature = nan }', "nan and inf cannot be sent"),
        ("http://", "", "write a whole address"),
        ('model = "m"', "", "give base_url and model for an endpoint"),
        ('base_url = "http://127.0.0.1:8000/v1"', "batch = true", "'batch' needs an address"),
        ('["naive"]', '["naive"]\nshots = 2', "It goes under [methods.NAME] or [choice.NAME]."),
        ('["naive"]', '["naive"]\ndepths = [2]', "[logic.NAME] as generate = { depths = … }."),
        ('["naive"]', '["naive"]\ntemperature = 0', "request fields go under [models.NAME]"),
        ('["naive"]', '["naive"]\nbudget = 2', "move it above the first [section]"),
        ('["naive"]', '["naive"]\nretry = 2', "unknown key. Choose from "),
        ("models =", "model =", "Did you mean 'models'?"),
        ("[models.big]", "limit = 5\n[models.big]", "line 1: limit: this key does not belong"),
        ('["naive"]', "[]", "the list is empty"),
        ('["naive"]', '["naive"]\nper_scheme = 3', "write 4, an even number"),
        ('["naive"]', '["naive"]\nsource = "C:\\data\\x"', "Write paths with /"),
        ('"m"', "“m”", "curly quotes"),
        ('"m"', "[" * 5000, "nested too deeply"),
    ],
    ids=lambda value: value[:30],
)
def test_a_fault_is_named_with_its_place_and_mend(tmp_path, old, new, message):
    with pytest.raises(UserError) as raised:
        load(tmp_path, GOOD.replace(old, new))
    assert str(raised.value).startswith("proofmill.toml")
    assert message in str(raised.value)
    assert SECRET not in str(raised.value)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp932"])
def test_windows_saves_read_the_same(tmp_path, encoding):
    assert load(tmp_path, GOOD.replace("\n", "\r\n").encode(encoding)) == load(tmp_path, GOOD)


def test_every_commented_entry_of_the_starter_is_valid(tmp_path):
    uncommented = re.sub(r"(?m)^# (?=\[\w+\.\w+\]|\w+ = )", "", starter_config())
    assert set(load(tmp_path, uncommented).models) == {
        *("tiny", "tiny_judge", "tiny_digit", "small", "openai", "gemini", "vllm", "ollama")
    }
