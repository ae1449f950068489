from tests.manual.material import TAUTOLOGY, add_experiment, rows
from tests.support.model_server import prompt_of


def set_up(page):
    """Two runs, between which `big` changes its mind."""

    def script(body):
        if '"premises"' in prompt_of(body):
            return TAUTOLOGY
        return str("temperature" not in body or body["temperature"] != 0.9)

    page.server.script = script
    page.add_models("big", "small")
    add_experiment(page, "en", ["big", "small"], ["naive", "cot", "jsonfol"])
    add_experiment(page, "ja", ["small"], ["naive"])
    page.shell("proofmill run")
    [(page.replacements["20270104"],)] = rows(page, "select run_id from runs")
    page.configure("[models.big]\nparams = { temperature = 0.9 }")
    page.shell("proofmill run")


def check(page):
    latest = page.printed["proofmill compare"]
    assert "unclear" in latest and "rain-1" in latest
    assert latest == page.printed["proofmill compare previous latest"]
