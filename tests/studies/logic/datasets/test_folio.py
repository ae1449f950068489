"""FOLIO and real models' replies to it. Expected verdicts come from the outside files."""

import json
import re
from contextlib import suppress

import polars as pl
import pytest

from proofmill.extend import Item, Unparsed
from proofmill.reading.sources import find_sources
from proofmill.studies.logic import readers
from proofmill.studies.logic.datasets.samples import LABELS
from proofmill.studies.logic.fol.jsonfol import Malformed
from proofmill.studies.logic.fol.notation.formulas import show
from proofmill.studies.logic.fol.notation.listing import read_listing, write_listing
from proofmill.studies.logic.fol.solver import Prover
from proofmill.studies.logic.labels.reader import read_label
from tests.support.model_server import prompt_of
from tests.support.project import endpoint
from tests.support.samples import load_samples

VERDICTS = {
    "True": "entailed",
    "False": "contradicted",
    "Uncertain": "undetermined",
    "Inconsistent": "inconsistent",
    "ParseError": None,
}
LATER_RELEASE = {
    "story_id": 1,
    "premises": "All newts swim.\nOtto swims.",
    "premises-FOL": "∀x (Newt(x) → Swims(x))\nSwims(otto)",
    "conclusion": "Otto is a newt.",
    "conclusion-FOL": "Newt(otto)",
    "label": "Unknown",
}


def lines_of(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def recorded(reference_data, name):
    return json.loads((reference_data / f"recorded/{name}.json").read_text("utf-8"))


def by_line(project):
    return project.rows(r"""
        select status, verdict, correct
        from logic_answers inner join logic_samples using (experiment, sample_id)
        order by regexp_extract(origin, 'line (\d+)$', 1)::int
    """)


def as_expected(path):
    return [
        (
            "ok" if VERDICTS[each["verdict"]] else "unparsed",
            VERDICTS[each["verdict"]],
            each["agrees"],
        )
        for each in lines_of(path)
    ]


def parsed_and_right(answers):
    return sum(status == "ok" for status, _, _ in answers), sum(right for _, _, right in answers)


@pytest.mark.slow
def test_gold_agrees_line_for_line_and_needs_no_model(project, reference_data):
    source = reference_data / "folio/folio-validation.jsonl"
    project.config = {"logic.folio": {"source": source, "methods": ["gold"]}}
    project.run()
    answers = by_line(project)
    assert answers == as_expected(source.with_suffix(".expected.jsonl"))
    assert parsed_and_right(answers) == (199, 191)
    assert project.rows("select model, method, n from logic_accuracy") == [("dataset", "gold", 204)]
    assert project.value("select sum(answers)::int from logic_confusion") == 204
    assert project.value("select count(*) from logic_answers where fault_path like '%column%'") == 5


@pytest.mark.slow
def test_gpt_4s_formulas_get_the_expected_verdicts(project, server, reference_data):
    source = reference_data / "folio/folio-validation.jsonl"
    replies = {
        "\n".join([*map(str.strip, record["premises"]), "Conclusion: "])
        + record["conclusion"].strip(): reply["raw_logic_programs"][0]
        for record, reply in zip(
            lines_of(source), recorded(reference_data, "logic-lm-gpt-4"), strict=True
        )
    }
    server.script = lambda body: replies[
        prompt_of(body).rpartition("Argument: ")[2].removesuffix("\nTranslation:")
    ]
    project.config = {
        "models.a": endpoint(server),
        "logic.folio": {"source": source, "models": ["a"], "methods": ["fol"]},
    }
    project.run()
    answers = by_line(project)
    assert answers == as_expected(reference_data / "recorded/logic-lm-gpt-4.expected.jsonl")
    assert parsed_and_right(answers) == (193, 144)
    translations, judged = project.rows("select count(*), count(faithful) from logic_translations")[
        0
    ]
    assert translations == 188  # The other five have gold formulas that cannot be read.
    assert 175 <= judged < translations


def test_one_more_is_right_with_free_variables_closed_universally(reference_data):
    expected = lines_of(reference_data / "recorded/logic-lm-gpt-4.expected.jsonl")
    prover, right = Prover(), 0
    for reply, each in zip(recorded(reference_data, "logic-lm-gpt-4"), expected, strict=True):
        with suppress(Malformed):
            argument = read_listing(reply["raw_logic_programs"][0])
            formulas = (*argument.premises, argument.conclusion)
            *premises, conclusion = (f"∀x ∀y ({show(formula)})" for formula in formulas)
            closed = read_listing(write_listing(premises, conclusion))
            right += prover.decide(closed).verdict == VERDICTS[each["label"]]
    assert right == 145


def test_a_dot_changes_gpt_4s_formulas_only_where_it_binds_a_free_variable(reference_data):
    read, changed = 0, []
    for number, reply in enumerate(recorded(reference_data, "logic-lm-gpt-4"), start=1):
        [text] = reply["raw_logic_programs"]
        try:
            argument = read_listing(text)
        except Malformed:
            continue
        read += 1
        dotted = read_listing(re.sub(r"([∀∃]\w) ?", r"\1. ", text))
        if dotted != argument:
            assert "x is a free variable" in " ".join(Prover().decide(argument).notes)
            if Prover().decide(dotted).verdict != Prover().decide(argument).verdict:
                changed.append(number)
    assert (read, changed) == (193, [167])


@pytest.mark.parametrize("name", ["cot-mistral-7b", "direct-llama-2-13b"])
def test_untidy_replies_never_take_their_label_from_an_invented_question(reference_data, name):
    run_on = 0
    for record in recorded(reference_data, name):
        for reply in (record["predicted_reasoning"], record["predicted_answer"]):
            for reader in (readers.label, readers.jsonfol, readers.fol):
                with suppress(Unparsed):
                    reader(reply, Item("", "", fields={"label_count": 3}))
            own, *invented = re.split(r"\n(?:Context|Question):", reply)
            run_on += bool(invented)
            for labels in (LABELS, "ABC"):
                assert read_label(reply, labels) == read_label(own, labels), reply
            marked = f"Answer: True\nNo. Answer: False\n{reply[len(own) :]}"
            assert read_label(marked, LABELS) == "False"
    assert run_on or name == "cot-mistral-7b"


@pytest.mark.slow
def test_each_sample_is_asked_with_its_own_labels_beside_one_gold_cell(project, server):
    project.write("data/folio.jsonl", json.dumps(LATER_RELEASE))
    project.write("data/own.csv", "text,label\nIt rains. So it snows.,false\n")
    server.script = lambda body: "Uncertain" if "Uncertain" in prompt_of(body) else "False"
    project.config = {
        "models.a": endpoint(server),
        "models.b": endpoint(server),
        "logic.mixed": {"source": "data", "models": ["a", "b"], "methods": ["gold", "cot"]},
    }
    project.run()
    assert project.rows("select model, n, success_rate, overall_accuracy from logic_accuracy") == [
        ("a", 2, 1, 1),
        ("b", 2, 1, 1),
        ("dataset", 2, 0.5, 0.5),
    ]


def load(path, per_scheme=None):
    files = find_sources([path.name], path.parent, [path.suffix])
    return load_samples(files, per_scheme=per_scheme, limit=None, seed=0)


@pytest.mark.parametrize("kind", ["ndjson", "json", "csv", "parquet"])
def test_the_later_release_in_any_container_survives_per_scheme(tmp_path, kind):
    path = tmp_path / f"data.{kind}"
    getattr(pl.DataFrame([LATER_RELEASE]), f"write_{kind}")(path)
    [sample], [warning] = load(path, per_scheme=2)
    assert sample.text == "All newts swim.\nOtto swims.\nConclusion: Otto is a newt."
    assert (sample.label, sample.label_count) == ("Uncertain", 3)
    assert len(json.loads(sample.formulas)["premises"]) == 2
    assert warning.warning


def test_bad_records_are_named_and_bad_formulas_are_kept(tmp_path):
    changes = [{"conclusion-FOL": "Newt("}, {"label": "maybe"}, {"premises": [1]}, {"premises": []}]
    path = tmp_path / "data.jsonl"
    path.write_text("\n".join(json.dumps(LATER_RELEASE | change) for change in changes))
    [sample], problems = load(path)
    assert (sample.formulas, sample.origin) == (None, "data.jsonl, line 1")
    assert sample.gold_text.endswith("Conclusion:\nNewt(")
    assert [problem.place for problem in problems] == ["line 2", "line 3", "line 4"]


def clusters_of(tmp_path, records):
    (tmp_path / "own.jsonl").write_text("\n".join(map(json.dumps, records)))
    files = find_sources(["own.jsonl"], tmp_path, [".jsonl"])
    samples, _ = load_samples(files, per_scheme=None, limit=None, seed=0)
    by_cluster = {}
    for sample in samples:
        by_cluster.setdefault(sample.cluster_id, []).append(sample.text.split()[-1])
    return sorted(map(sorted, by_cluster.values()))


def test_arguments_from_the_same_premises_are_one_cluster_in_any_order(tmp_path):
    records = [
        LATER_RELEASE | {"conclusion": "a"},
        LATER_RELEASE | {"conclusion": "b", "premises": ["Otto swims. ", "All newts swim."]},
        LATER_RELEASE | {"conclusion": "c", "premises": "All newts swim."},
    ]
    assert clusters_of(tmp_path, records) == [["a", "b"], ["c"]]


@pytest.mark.parametrize("column", ["text", "conclusion"])
def test_a_source_may_declare_its_clusters(tmp_path, column):
    base = {"label": "True"} if column == "text" else LATER_RELEASE
    declared = {"a": 7, "b": "７.0", "c": "Newts", "d": " newts", "e": ""}
    records = [base | {column: text, "Cluster": name} for text, name in declared.items()]
    assert clusters_of(tmp_path, records) == [["a", "b"], ["c", "d"], ["e"]]


def test_folio_has_73_clusters(reference_data):
    files = find_sources(["folio/folio-validation.jsonl"], reference_data, [".jsonl"])
    samples, _ = load_samples(files, per_scheme=None, limit=None, seed=0)
    assert len({sample.cluster_id for sample in samples}) == 73
