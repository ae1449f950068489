import json
from pathlib import Path

from proofmill.config.loading import load_config
from proofmill.extend.registry import installed_studies


def check(page):
    [run] = json.loads(page.printed["select run_id, requests_sent, cost_usd from runs\n"])
    assert run["requests_sent"] == 4 and run["cost_usd"] > 0

    models = load_config(Path("proofmill.toml"), installed_studies()).models
    assert models["azure"].headers_env and models["lab"].same_as
