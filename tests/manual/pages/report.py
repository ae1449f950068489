from pathlib import Path


def set_up(page):
    page.add_models("small")
    page.configure('[logic.aac]\nmodels = ["small"]\nmethods = ["naive"]\nlimit = 2')
    page.server.script = lambda body: "True"
    page.shell("proofmill run")
    page.configure("[logic.aac]\nlimit = 4")
    page.shell("proofmill run")


def check(page):
    assert "Accuracy by model and method" in Path("report.html").read_text("utf-8")
