"""`columns`, `labels`, `records` and `by`, on tables of our own and on public ones."""

import json
from pathlib import Path

import pytest

from tests.support.manual import as_config, config_in
from tests.support.model_server import prompt_of
from tests.support.project import endpoint

EXAMPLES = Path(__file__).parents[2] / "examples"
SYLLOGISMS = """\
ID\tpremises_en\thypothesis_en\tgold\tContent-Type\ttext
1\tAll owls fly.\tOwls fly.\tentailment\tplain\tnot this
2\tAll owls fly.\tNo owl flies.\tContradiction\tplain\tnot this
3\tAll owls fly.\tBats fly.\tneutral\todd\tnot this
4\tAll owls fly.\tOwls fly.\tentailment\todd\tnot this
"""


@pytest.fixture
def experiment(project, server):
    project.write("syllogisms.tsv", SYLLOGISMS)
    project.config = {"models.big": endpoint(server), **config_in("how-to/your-data.md")}
    return project.config["logic.syllogisms"]


def use_example(project, server, reference_data, name):
    text = (EXAMPLES / name).read_text().replace('"data/recorded', f'"{reference_data}/recorded')
    project.config = as_config(text.replace('"data/', f'"{reference_data}/datasets/'))
    if "models.mine" in project.config:
        project.config["models.mine"] = endpoint(server)


def test_the_manuals_table_is_mapped_kept_and_broken_down(project, server, experiment):
    assert "accuracy_by" in project.run().out
    assert project.rows("select sample_id, label, label_count from logic_samples") == [
        ("1", "True", 3),
        ("2", "False", 3),
        ("3", "Uncertain", 3),
        ("4", "True", 3),
    ]
    assert len(server.requests) == 3  # Two ids have one text.
    assert not any("not this" in prompt_of(body) for body in server.requests)
    assert project.rows("select field, value, n, accuracy from accuracy_by") == [
        ("Content-Type", "odd", 2, 0.5),
        ("Content-Type", "plain", 2, 0.5),
    ]
    assert project.rows("select field from item_fields where item_id = '1' and is_target") == [
        ("gold",)
    ]

    experiment["by"] = ["gold"]
    project.run()
    assert not any(name.startswith(("logic.generate", "logic.check")) for name in project.ran())


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"columns": {"premises": "premises_en", "conclusion": "hypothesis_en"}},
         'columns = { premises = "premises_en", conclusion = "hypothesis_en", label = "…" }'),
        ({"columns": {"text": "premise_en", "label": "gold"}}, "Did you mean 'premises_en'?"),
        ({"columns": {"gold": "label"}}, "the file's column on the right"),
        ({"labels": {"True": "entailment"}}, "put the file's label on the left"),
        ({"labels": {"entailment": "True"}}, "line 3: the label 'Contradiction' is not in"),
        ({"by": ["content"]}, "Did you mean 'Content-Type'?"),
    ],
)  # fmt: skip
def test_a_wrong_mapping_is_explained(project, experiment, change, message):
    experiment |= change
    finished = project.call("plan")
    assert finished.status == 2
    assert message in finished.err


def test_labels_decide_how_many_there_are_and_numbers_are_never_guessed(project, experiment):
    project.write("syllogisms.tsv", SYLLOGISMS.replace("entailment", "0").replace("neutral", "1"))
    experiment["labels"] = {"0": True, "1": "false", "contradiction": "False"}
    project.run()
    assert project.rows("select label, label_count from logic_samples") == [
        (label, 2) for label in ("True", "False", "False", "True")
    ]


def test_records_clusters_and_gold_formulas_are_mapped(project, experiment):
    rows = [
        {"n": 1.0, "p": ["It rains.", "If so, it is wet."], "c": "It is wet.", "y": "yes"},
        {"n": 2, "p": ["It rains."], "c": "It is wet.", "y": "no"},
    ]
    rows[0] |= {"pf": ["R", "R → W"], "cf": "W"}
    rows[1] |= {"pf": ["R"], "cf": "W"}
    project.write("set.json", json.dumps({"story": "rain", "items": rows}, indent=1))
    columns = {"id": ["story", "n"], "premises": "p", "conclusion": "c", "label": "y"}
    columns |= {"cluster": "story", "premises_fol": "pf", "conclusion_fol": "cf"}
    experiment |= {"source": "set.json", "columns": columns, "by": "story", "methods": ["gold"]}
    experiment["labels"] = {"yes": "True", "no": "False"}
    assert 'records = "items"' in project.call("plan").err

    experiment["records"] = "items"
    project.run()
    assert project.rows("""
        select sample_id, cluster_id, verdict, correct
        from logic_answers join logic_samples using (sample_id) order by 1
    """) == [("rain/1", "rain", "entailed", True), ("rain/2", "rain", "undetermined", True)]
    assert project.rows("select model, value, accuracy from accuracy_by") == [
        ("dataset", "rain", 1)
    ]


def test_an_exam_table_is_mapped_too(project, server):
    project.write(
        "q.csv", "本文,key,w,law,y,level\n甲か。,○,2,民法,2024,易\n乙か。,×,2,民法,2024,難\n"
    )
    columns = {"question": "本文", "answer": "key", "points": "w", "subject": "law", "year": "y"}
    exam = {"source": "q.csv", "columns": columns, "labels": {"○": 1, "×": 2}, "by": "level"}
    project.config = {"models.a": endpoint(server), "exam.x": exam | {"models": ["a"]}}
    server.script = lambda body: "1"
    project.run()
    assert dict(project.rows("select value, accuracy from accuracy_by")) == {"易": 1, "難": 0}


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("neubaroco.toml", {"True": 2 * 254, "False": 2 * 188, "Uncertain": 2 * 348}),
        ("proofwriter.toml", {"True": 200, "False": 200, "Uncertain": 200}),
        ("prontoqa.toml", 500),
        ("multi-logieval.toml", 15),
    ],
)
def test_public_files_run_unchanged(project, server, reference_data, name, counts):
    use_example(project, server, reference_data, name)
    project.run()
    found = dict(project.rows("select label, count(*) from logic_samples group by all"))
    assert counts in (found, sum(found.values()))
    assert project.value("select sum(n) from logic_accuracy") == sum(found.values())
    assert project.value("select count(*) from input_problems") == 0


def test_without_ids_equal_texts_are_kept_once(project, server, reference_data):
    use_example(project, server, reference_data, "neubaroco.toml")
    for name in ("logic.japanese", "logic.english"):
        del project.config[name]["columns"]["id"]
    project.run()
    counts = dict(project.rows("select experiment, n from logic_accuracy"))
    # Of the 786 distinct Japanese texts, three differ from another only by a trailing space.
    assert counts == {"japanese": 783, "english": 780}


def test_recorded_replies_to_folio_are_scored_from_the_config(project, server, reference_data):
    use_example(project, server, reference_data, "folio-recorded.toml")
    project.run()
    expected = (reference_data / "recorded/logic-lm-gpt-4.expected.jsonl").read_text()
    right = {each["id"] for each in map(json.loads, expected.splitlines()) if each.get("agrees")}
    formulas = "from logic_answers where model = 'gpt4' and"
    assert {each for (each,) in project.rows(f"select sample_id {formulas} correct")} == right
    assert (len(right), project.value(f"select count(*) {formulas} status = 'ok'")) == (144, 193)

    labels = {"A": "True", "B": "False", "C": "Uncertain"}
    for model, name in (("mistral", "cot-mistral-7b"), ("llama", "direct-llama-2-13b")):
        read = dict(
            project.rows(f"select sample_id, predicted from logic_answers where model = '{model}'")
        )
        replies = json.loads((reference_data / f"recorded/{name}.json").read_text())
        first_lines = {each["id"]: each["predicted_answer"].partition("\n")[0] for each in replies}
        lettered = {key: labels[line] for key, line in first_lines.items() if line in labels}
        assert len(lettered) > 20
        assert {key: read[key] for key in lettered} == lettered
    assert project.rows("select status, requests_sent from runs") == [("complete", 0)]
