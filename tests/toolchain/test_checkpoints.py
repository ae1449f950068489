import json

import pytest

from proofmill.errors import UserError
from proofmill.toolchain.checkpoints import stage


def staged_config(tmp_path, config):
    for name in ("model", "staged"):
        (tmp_path / name).mkdir()
    (tmp_path / "model/model.safetensors").touch()
    (tmp_path / "model/config.json").write_text(config)
    stage(tmp_path / "model", tmp_path / "staged")
    assert (tmp_path / "model/config.json").read_text() == config
    return json.loads((tmp_path / "staged/config.json").read_text())


def test_nested_rope_settings_are_lifted(tmp_path):
    rope = {"rope_type": "llama3", "rope_theta": 5, "factor": 8}
    config = staged_config(tmp_path, json.dumps({"rope_parameters": rope}))
    assert config["rope_theta"] == 5
    assert config["rope_scaling"] == {"type": "llama3", "rope_type": "llama3", "factor": 8}


@pytest.mark.parametrize(
    ("config", "message"),
    [('{"rope_parameters": {"full_attention": {}}}', "differ by layer"), ("{", "not a JSON")],
)
def test_settings_that_ollama_would_misread_are_refused(tmp_path, config, message):
    with pytest.raises(UserError, match=message):
        staged_config(tmp_path, config)
