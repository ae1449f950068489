"""Made-up results of twelve models, whose names of 50 characters share a long start or end."""

from tests.support import made_up_results as made_up
from tests.support.filled_workspace import FilledWorkspace

MODELS = [
    *(f"some-laboratory-Maverick-17B-128E-Instruct-fp8-v{n:02}" for n in range(6)),
    *(f"{n}B-another_laboratory_WIDE_MODEL_instruct_20260131" for n in range(5)),
    "法律のモデル\x01\x1b-some-laboratory-Maverick-17B-Instruct-fp8",
]
PARTIAL = MODELS[3]


def fill(root, logic_methods, exam_methods):
    """Publish two nights. In the second, some of one model's requests fail."""
    workspace = FilledWorkspace(root, {model: -n / 40 for n, model in enumerate(MODELS)})
    samples = made_up.logic_samples(2)[::12]
    workspace.samples = [each | {"depth": 2 ** (n % 3)} for n, each in enumerate(samples)]
    ids = [{"item_id": each["sample_id"]} for each in samples]
    values = [f"{'民法の総則と物権' * 4}{n}" for n in "甲乙"]
    ingested = {
        "logic_samples": workspace.samples,
        "_breakdowns": [{"field": "topic"}],
        "_targets": [each | {"cluster": each["item_id"]} for each in ids],
        "item_fields": [
            each | {"field": "topic", "value": values[n % 2]} for n, each in enumerate(ids)
        ],
    }
    workspace.put(("logic.ingest", "aac"), ingested)

    def logic_cell(model, method, failing=0):
        skill = workspace.skills[model]
        tables = made_up.logic_cell(root, workspace.samples, model, method, skill, failing)
        scores = [
            {"repeat": 1, "status": row["status"], "correct": row.get("correct")} | item
            for item, row in zip(ids, tables["logic_answers"], strict=True)
        ]
        workspace.put(("logic.check", "aac", model, method), tables | {"_scores": scores})

    exam = made_up.exam_source()
    workspace.put(("exam.ingest", "bar"), exam)
    for model, skill in workspace.skills.items():
        for method in logic_methods:
            logic_cell(model, method)
        for method in exam_methods:
            tables = made_up.exam_cell(exam, model, method, skill, repeats=1)
            workspace.put(("exam.check", "bar", model, method), tables)
    workspace.publish(days_ago=1, marts=False)
    logic_cell(PARTIAL, logic_methods[0], failing=2)
    workspace.publish()
    return workspace
