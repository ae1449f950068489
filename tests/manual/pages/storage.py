import json
import shutil


def set_up(page):
    page.add_models("big")
    page.configure('[logic.trial]\nmodels = ["big"]\nmethods = ["naive"]\nlimit = 4')
    page.shell("proofmill run")
    page.before["cache import"] = lambda: shutil.rmtree("cache")


def check(page):
    shutil.rmtree("warehouse")
    page.shell("proofmill plan --format json")
    assert json.loads(page.printed["proofmill plan --format json"])["requests"] == 0
