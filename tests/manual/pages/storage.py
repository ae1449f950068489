import gzip
import shutil
from pathlib import Path


def lines_of(name):
    return gzip.decompress(Path(name).read_bytes()).splitlines()


def set_up(page):
    page.add_models("big")
    page.configure('[logic.trial]\nmodels = ["big"]\nmethods = ["naive"]\nlimit = 4')
    page.shell("proofmill run")
    page.before["cache import"] = lambda: shutil.rmtree("cache")


def check(page):
    page.shell("proofmill cache export again.jsonl.gz")
    before, after = lines_of("replies.jsonl.gz"), lines_of("again.jsonl.gz")
    assert sorted(after[1:]) == sorted(before[1:]) and len(after) == 1 + 4
