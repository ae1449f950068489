import json


def set_up(page):
    page.add_models("big")
    page.write(
        "syllogisms.tsv",
        "ID\tpremises_en\thypothesis_en\tgold\tcontent-type\n"
        "1\tAll cats purr. Tom is a cat.\tTom purrs.\tentailment\tplain\n"
        "2\tNo A is B. C is an A.\tC is a B.\tcontradiction\tsymbolic\n",
    )


def check(page):
    rows = json.loads(page.sql("select value, accuracy from accuracy_by"))
    assert {row["value"]: row["accuracy"] for row in rows} == {"plain": 1, "symbolic": 0}
