from pathlib import Path

from tests.manual.material import TAUTOLOGY, add_experiment, printed_rows
from tests.support.model_server import prompt_of


def script(body):
    """It doubts every argument, except for one reply that gives no answer."""
    prompt = prompt_of(body)
    if '"premises"' in prompt:
        return TAUTOLOGY
    return "Hmm." if "step by step" in prompt and "street" in prompt else "False"


def set_up(page):
    page.server.script = script
    page.add_models("big")
    add_experiment(page, "mine", ["big"], ["naive", "cot", "jsonfol"])
    page.shell("proofmill run")


def check(page):
    means = printed_rows(page, "clustered_mean")
    naive = {row["label"]: row["mean"] for row in means if row["method"] == "naive"}
    assert naive == {"False": 1, "True": 0}
    assert [row["sample_id"] for row in printed_rows(page, "solved")] == ["rain-1"]
    assert [row["reply"] for row in printed_rows(page, "unparsed")] == ["Hmm."]
    assert [row["overall_accuracy"] for row in printed_rows(page, "history.")] == [0.5] * 3
    hard = page.printed['proofmill sql "from hard_samples"']
    assert "rain-1" in hard and "rain-2" not in hard
    assert Path("answers.parquet").exists()
