def set_up(page):
    page.add_models("big")
    page.configure('[choice.quiz]\nmodels = "big"\nlimit = 2')


def check(page):
    assert "nothing was sent, 2 from the cache" in page.said["proofmill -C study run --offline"]
