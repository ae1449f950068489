from tests.manual.material import add_experiment


def set_up(page):
    page.add_models("big", "small")
    add_experiment(page, "mine", ["big", "small"], ["cot"])
    page.shell("proofmill run")


def check(page):
    doubted = page.printed['proofmill sql "from agreed_against_label"']
    assert "rain-2" in doubted and "rain-1" not in doubted
    assert "small · cot: wrong" in page.printed["proofmill show rain-2"]
