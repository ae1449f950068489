"""Whole pipelines, from the config to the tables, that need no Prefect server and no download.

They are part of `make quick`, so they stay small and avoid the `project` fixture and its server.
"""

import json

from tests.support.model_server import failure, prompt_of
from tests.support.project import Project, endpoint
from tests.support.samples import load

ARGUMENTS = """\
text,label
All owls fly. So some owls fly.,true
Some owls fly. So all owls fly.,false
No cats fly. So no fliers are cats.,true
All cats purr. So all that purrs is a cat.,false
"""


def study(folder, server, section, **keys):
    return Project(folder, {"models.a": endpoint(server), section: {"models": ["a"], **keys}})


def test_a_night_is_planned_run_reused_and_extended(tmp_path, server):
    project = study(tmp_path, server, "logic.own", source="own.csv", methods=["naive"])
    project.write("own.csv", ARGUMENTS)
    assert json.loads(project.call("plan", "--format", "json").out)["requests"] == 4

    assert "logic_accuracy" in project.run().out
    assert project.rows("select n, overall_accuracy from logic_accuracy") == [(4, 0.5)]
    assert "Up to date" in project.run().err

    project.write("own.csv", ARGUMENTS + "All bats fly. So all bats fly.,true\n")
    project.run()
    assert project.rows("select n, overall_accuracy from logic_accuracy") == [(5, 0.6)]
    assert len(server.requests) == 5


def test_a_failed_request_leaves_a_partial_run_that_the_next_one_finishes(tmp_path, server):
    project = study(tmp_path, server, "logic.own", source="own.csv", methods=["cot"])
    project.write("own.csv", ARGUMENTS)
    server.script = lambda body: failure(400) if "purr" in prompt_of(body) else "Answer: True"
    project.run(status=1)

    server.script = lambda body: "Answer: False"
    project.run()

    runs = project.rows("select status, requests_sent from runs order by run_id")
    assert runs == [("partial", 4), ("complete", 1)]
    assert project.rows("select n, overall_accuracy from logic_accuracy") == [(4, 0.75)]


def test_z3_finds_faithful_translations_right(tmp_path, server):
    samples, _ = load(limit=6)
    server.script = lambda body: next(s.formulas for s in samples if s.text in prompt_of(body))
    project = study(tmp_path, server, "logic.aac", methods=["jsonfol"], limit=6)

    project.run()

    assert project.rows("select n, overall_accuracy from logic_accuracy") == [(6, 1.0)]


def test_an_exam_is_answered_and_reviewed(tmp_path, server):
    server.script = lambda body: "1"
    # These four questions have an answer of one digit.
    project = study(tmp_path, server, "exam.mock", methods=["zero_shot+verify"], limit=4, seed=92)

    assert "exam_results" in project.run().out

    assert len(server.requests) == 8
    assert project.rows("select answer, count(*) from exam_answers group by all") == [("1", 4)]
