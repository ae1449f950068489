"""The commands that train are run by tests/training/test_lora.py, under the marker `train`.

Here they are only planned, for a base that merely looks like a model.
"""

import json
from pathlib import Path

from tests.support.manual import block_in


def set_up(page):
    page.write("base/config.json", "{}")
    page.write("base/model.safetensors", "weights")
    page.replacements = {
        "HuggingFaceTB/SmolLM2-135M-Instruct": "base",
        'methods = ["jsonfol"]': 'methods = ["jsonfol"]\nper_scheme = 2\ntrain_per_scheme = 1',
        block_in("how-to/finetune.md", "sh"): "proofmill plan",
    }


def check(page):
    assert "finetune.train" in page.printed["proofmill plan"]
    examples = [json.loads(line) for line in Path("set.jsonl").read_text("utf-8").splitlines()]
    assert len(examples) == 71
    assert "premises" in json.loads(examples[0]["messages"][-1]["content"])
