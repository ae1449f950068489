def set_up(page):
    page.write("arguments.csv", "number,english,japanese,valid\n1,A. So A.,A。ゆえにA。,True\n")


def check(page):
    assert "big@temperature=0.5" in page.printed["proofmill compare big"]
