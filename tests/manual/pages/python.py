import json

from proofmill.api import workspace


def set_up(page):
    # The process of its own would start Prefect. tests/api tries that.
    page.monkeypatch.setattr(workspace, "call_in_child", lambda function: function())
    page.add_models("big")
    page.configure(
        "[models.big]\nprice = { input = 1, output = 1 }\n"
        '[logic.aac]\nmodels = ["big"]\nmethods = ["naive", "cot"]\nlimit = 4\nby = "label"'
    )
    page.server.script = lambda body: "True" if "step" in str(body) else "False"


def check(page):
    assert page.names["accuracy"]["n"].tolist() == [4, 4]
    assert page.names["chart"].to_dict()["$schema"]
    page.shell("proofmill compare naive cot --format json")
    printed = json.loads(page.printed["proofmill compare naive cot --format json"])
    assert printed[0]["flips"] and printed[0]["breakdown"]
    assert page.names["differences"].to_dicts() == printed
    assert len(page.names["differences"].to_pandas()) == len(printed)
