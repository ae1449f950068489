import json
from pathlib import Path

from tests.manual.material import rows
from tests.support.dataset_hub import OLD, dataset_hub
from tests.support.workbooks import workbook


def set_up(page):
    page.add_models("big")
    page.write(
        "syllogisms.tsv",
        "ID\tpremises_en\thypothesis_en\tgold\tcontent-type\n"
        "1\tAll cats purr. Tom is a cat.\tTom purrs.\tentailment\tplain\n"
        "2\tNo A is B. C is an A.\tC is a B.\tcontradiction\tsymbolic\n",
    )
    header = ["No.", "Premises", "Hypothesis", "Follows?"]
    sheet = [["Arguments"], [], header, [1, "All As are Bs. It is an A.", "It is a B.", "yes"]]
    Path("arguments.xlsx").write_bytes(workbook({"Notes": [["Draft"]], "Test": sheet}))
    hub = page.stack.enter_context(dataset_hub(page.monkeypatch, Path.cwd().parent / "home"))
    record = {"context": "All cats nap. Tam is a cat.", "question": "Tam naps.", "answer": False}
    hub.files[OLD]["data/test.jsonl"] = json.dumps(record).encode()


def check(page):
    assert rows(page, "select value, accuracy from accuracy_by") == [("plain", 1), ("symbolic", 0)]
    assert rows(page, "select experiment, n, overall_accuracy from logic_accuracy order by 1") == [
        ("hub", 1, 0),
        ("sheet", 1, 1),
        ("syllogisms", 2, 0.5),
    ]
