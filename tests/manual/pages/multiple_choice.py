from tests.manual.material import printed_rows


def set_up(page):
    page.add_models("big")
    page.server.script = lambda body: "A"


def check(page):
    assert [row["chosen_share"] for row in printed_rows(page, "choice_positions")] == [1, 0, 0, 0]
