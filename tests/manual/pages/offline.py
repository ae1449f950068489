import json
from pathlib import Path

from tests.manual.material import rows
from tests.support.manual import block_in

FORMULAS = "Premises:\nOwl(ada)\nConclusion:\nOwl(ada)"


def set_up(page):
    def vllm(*arguments):
        """Answers each request with the shortest line that the page allows."""
        given, wanted = (Path(arguments[arguments.index(flag) + 1]) for flag in ("-i", "-o"))
        lines = []
        for request in map(json.loads, given.read_text("utf-8").splitlines()):
            line = json.loads(block_in("how-to/offline.md", "json"))
            if "step by step" not in request["body"]["messages"][-1]["content"]:
                line["response"]["body"]["choices"][0]["message"]["content"] = FORMULAS
            lines.append(json.dumps(line | {"custom_id": request["custom_id"]}) + "\n")
        wanted.write_text("".join(lines), "utf-8")

    page.programs["vllm"] = vllm


def check(page):
    assert rows(page, "select n, success_rate from logic_accuracy") == [(30, 1), (30, 1)]
