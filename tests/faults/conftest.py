import json

import pytest

from proofmill.files import digest
from tests.support.model_server import prompt_of
from tests.support.project import endpoint

TRANSLATION = {
    "premises": [{"predicate": "p", "args": []}],
    "conclusion": {"predicate": "p", "args": []},
}


def answer_anything(body):
    """A reply that depends on the request alone, so that one in the wrong place shows."""
    mark, prompt = digest(body["messages"]), prompt_of(body)
    number = int(mark, 16)
    if "# 問題" in prompt:
        return str(number % 4 + 1)
    if '"premises"' in prompt:
        return json.dumps(TRANSLATION)
    return f"It holds for reason {mark[:8]}.\nAnswer: {number % 2 == 0}"


@pytest.fixture
def studies(project, server):
    """All three studies. Lean's proofs come as a trace, which needs no toolchain."""
    theorems = [
        {
            "file_path": "A.lean",
            "full_name": f"t{n}",
            "traced_tactics": [
                {"tactic": f"rw [h{k}]", "state_before": f"⊢ {n} ≤ {k}", "state_after": "no goals"}
                for k in range(3)
            ],
        }
        for n in range(12)
    ]
    project.write("trace.json", json.dumps(theorems))
    server.script = answer_anything
    project.config = {
        "models.a": endpoint(server, concurrency=4),
        "logic.aac": {"models": "a", "methods": ["naive", "jsonfol"], "limit": 30},
        "lean.book": {"models": "a", "source": "trace.json"},
        "exam.mock": {"models": "a", "methods": "zero_shot+verify", "limit": 20},
    }
    return project
