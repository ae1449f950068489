from pathlib import Path

_RAN_LATER = "from stage_runs where not reused and run_id > (select min(run_id) from runs)"


def set_up(page):
    page.add_models("big")
    page.configure('[logic.aac]\nmodels = ["big"]\nmethods = ["cot"]\nlimit = 4')
    page.shell("proofmill run")


def check(page):
    table = Path("accuracy.tex").read_text("utf-8")
    assert "Big 70B & CoT & 4 &" in table and r"\label{tab:logic-accuracy:aac}" in table
    page.shell("proofmill run")
    assert page.sql(_RAN_LATER) == "[]\n", "display names make nothing stale"
