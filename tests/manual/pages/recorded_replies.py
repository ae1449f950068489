from tests.manual.material import ARGUMENTS, rows


def set_up(page):
    page.write("test.csv", ARGUMENTS)
    page.write("outputs.jsonl", '{"number": 2, "output": "False"}\n{"number": 1, "output": "True"}')


def check(page):
    assert rows(page, "select n, overall_accuracy from logic_accuracy") == [(2, 1)]
