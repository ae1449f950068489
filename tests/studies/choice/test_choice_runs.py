import json
import re
from pathlib import Path

import pytest

from proofmill.studies.choice.question import Question
from proofmill.studies.choice.shuffle import _refers_to_places
from tests.support.manual import as_config, block_in, config_in
from tests.support.model_server import failure, prompt_of
from tests.support.project import Project, endpoint

pytestmark = pytest.mark.slow

EXAMPLES = Path(__file__).parents[3] / "examples"
PAGE = "how-to/multiple-choice.md"
RIGHT = ("Whale", "Iron", "Zinc")


def knowing(body):
    """The markers of the right choices in the last question that was asked."""
    asked = [each["content"] for each in body["messages"] if "\nA. " in each["content"]][-1]
    choices = re.findall(r"^([A-D])\. (.*)", asked, re.MULTILINE)[-4:]
    return ", ".join(marker for marker, text in choices if text in RIGHT)


@pytest.fixture
def quiz(tmp_path, server):
    server.script = knowing
    project = Project(tmp_path / "quiz", config_in(PAGE) | {"models.big": endpoint(server)})
    project.write("quiz.csv", block_in(PAGE, "csv"))
    return project


def using(project, *methods, **keys):
    project.config["choice.quiz"] |= {"methods": [*methods], **keys}


def example(name, tmp_path, reference_data):
    project = Project(tmp_path, as_config((EXAMPLES / name).read_text("utf-8")))
    (tmp_path / "data").symlink_to(reference_data / "datasets")
    return project


def test_the_manuals_example_gives_accuracy_points_and_positions(quiz, server):
    finished = quiz.run()

    assert quiz.rows(
        "select distinct item_id, answer, correct, points from choice_answers order by 1"
    ) == [
        ("1", "B", True, 1),
        ("2", "A,C", True, 3),
    ]
    assert quiz.rows("select distinct n, overall_accuracy, success_rate from choice_accuracy") == [
        (2, 1, 1)
    ]
    assert quiz.rows("select distinct points, max_points from choice_points") == [(4, 4)]
    assert quiz.rows(
        "select place, n, accuracy, key_share, chosen_share from choice_positions"
    ) == [(place, 3, 1, 0.25, 0.25) for place in (1, 2, 3, 4)]
    assert all(f"choice_{name}:" in finished.out for name in ("accuracy", "points", "positions"))
    assert len(server.requests) == 2 * (1 + 1 + 3), "the first order is the plain request"
    assert quiz.call("report", "--output", quiz.root / "r.html").status == 0
    assert "choice_positions" in (quiz.root / "r.html").read_text()


def test_a_model_that_always_says_b_shows_its_bias(quiz, server):
    server.script = lambda body: "B"
    using(quiz, "zero_shot", "zero_shot+shuffle")
    quiz.run()

    assert quiz.rows("select method, points, points_share from choice_points") == [
        ("zero_shot", 1, 0.25),
        ("zero_shot+shuffle", 0, 0),
    ]
    assert quiz.rows("select place, round(accuracy, 2), chosen_share from choice_positions") == [
        (1, 0, 0),
        (2, 0.33, 1),
        (3, 0, 0),
        (4, 0, 0),
    ]
    assert quiz.rows("""
        select answer, correct, detail from choice_answers
        where item_id = '1' and detail is not null
    """) == [("A", False, "Answers in 4 orders: B; A; D; C.")]


def test_an_unreadable_order_is_wrong_and_a_failed_one_is_in_no_figure(quiz, server):
    def script(body):
        if "D. Whale" in prompt_of(body):
            return "Hm"
        return failure(400) if "D. Iron" in prompt_of(body) else knowing(body)

    server.script = script
    using(quiz, "zero_shot+shuffle")
    quiz.call("run")

    assert quiz.rows("select status, correct, points from choice_answers order by item_id") == [
        ("unparsed", False, 0),
        ("error", None, None),
    ]
    assert quiz.rows("select n, errors, points, max_points from choice_points") == [(1, 1, 0, 1)]
    assert quiz.rows("select accuracy from choice_positions") == [(1,), (1,), (1,), (0,)]


def test_other_modifiers_work_within_each_order(quiz, server):
    server.script = lambda body: knowing(body) if len(body["messages"]) > 1 else "Hm"
    methods = ["cot+shuffle+repair", "cot+shuffle+verify", "cot+vote+shuffle+verify+repair"]
    using(quiz, *methods, votes=2)
    quiz.run()

    assert quiz.rows("""
        select method, answer, correct, first_answer, verification from choice_answers
        where item_id = '2' order by all
    """) == [
        (methods[0], "A,C", True, None, None),
        (methods[1], "A,C", True, None, "mended"),
        (methods[2], "A,C", True, "A,C", "kept"),
    ]


def test_choices_that_refer_to_places_are_not_moved(quiz, server):
    rows = ["1,Mammal?,Trout,Whale,Newt,None of the above,B", "2,Fish?,Whale,Cod,Eel,B and C,D"]
    quiz.write("quiz.csv", "\n".join(["number,text,A,B,C,D,key", *rows]))
    using(quiz, "zero_shot+shuffle")
    finished = quiz.run()

    assert len(server.requests) == 2
    assert quiz.value("select count(*) from choice_answers where detail like '%one order%'") == 2
    assert "choice_positions" not in finished.out and "choice_points" not in finished.out


def test_the_prompt_does_not_depend_on_the_key(quiz, server):
    quiz.run()
    sent = len(server.requests)
    quiz.write("quiz.csv", block_in(PAGE, "csv").replace('"A,C"', "A"))
    quiz.run()

    assert len(server.requests) == sent
    assert quiz.rows("select distinct overall_accuracy from choice_accuracy") == [(0.5,)]


def test_few_shot_needs_examples_and_never_shows_a_test_item(quiz, server):
    using(quiz, "few_shot", shots=1, limit=1)
    assert 'add examples = "FILE"' in quiz.run(status=2).err
    rows = [
        "1,Which is a bird?,Trout,Seal,Newt,Crow,D",
        "8,Which is a  mammal?,Whale,Trout,Newt,Crow,A",
        "9,Which two are metals?,Iron,Neon,Zinc,Argon,AC",
    ]
    quiz.write("solved.csv", "\n".join(["number,text,A,B,C,D,key", *rows]))
    using(quiz, "few_shot", examples="solved.csv")
    finished = quiz.run()

    assert "solved.csv, line 3: is a test item too" in finished.err
    [(messages,)] = quiz.rows("select messages from llm_calls")
    assert "D. Crow\\nAnswer: D" in str(messages)
    assert quiz.value("select overall_accuracy from choice_accuracy") == 1
    using(quiz, "few_shot", shots=2)
    assert "only 1 example can be shown" in quiz.call("run").err


def test_a_method_from_the_config_has_shots_columns_and_a_pattern_and_is_shuffled(quiz, server):
    seen = []

    def script(body):
        seen.append([each["content"] for each in body["messages"]])
        return f"Answer: D <<{knowing(body)}>>"

    server.script = script
    quiz.write("mine.txt", "No. {{ number }}: {{ question }}\n{{ choices }}")
    quiz.write("solved.csv", "number,text,A,B,C,D,key\n9,Bird?,Trout,Seal,Newt,Crow,D")
    quiz.config["methods.mine"] = {
        "like": "cot",
        "prompt": "mine.txt",
        "shots": 1,
        "examples": "solved.csv",
        "answer_pattern": "<<(.*)>>",
    }
    using(quiz, "mine+shuffle")
    quiz.run()

    assert quiz.value("select overall_accuracy from choice_accuracy") == 1
    assert [
        "No. 9: Bird?\nA. Trout\nB. Seal\nC. Newt\nD. Crow",
        "Answer: D",
        "No. 1: Which is a mammal?\nA. Crow\nB. Trout\nC. Whale\nD. Newt",
    ] in seen


@pytest.mark.parametrize(("column", "method"), [("A", "mine+shuffle"), ("key", "mine")])
def test_a_prompt_cannot_show_the_key_or_choices_that_do_not_move(quiz, server, column, method):
    quiz.write("mine.txt", f"{{{{ question }}}} {{{{ {column} }}}}")
    quiz.config["methods.mine"] = {"like": "zero_shot", "prompt": "mine.txt"}
    using(quiz, method)

    assert f"mine.txt: '{column}' is undefined" in quiz.run(status=2).err
    assert not server.requests


def test_the_built_in_questions_serve_every_method(tmp_path, server):
    server.script = lambda body: "A"
    trial = {"models": ["a"], "methods": ["zero_shot", "few_shot", "cot"]}
    project = Project(tmp_path, {"models.a": endpoint(server), "choice.x": trial})
    assert project.call("plan").status == 0
    project.run()

    assert project.rows("select n, overall_accuracy from choice_accuracy") == [(8, 0.25)] * 3
    assert project.value("select count(*) from input_problems") == 0
    project.run()
    assert project.ran() == {}


def test_qwens_recorded_answers_get_309_of_391(tmp_path, reference_data):
    project = example("medical-119.toml", tmp_path, reference_data)
    project.run()

    assert project.rows("""
        select count(*), count(*) filter (status = 'ok'), count(*) filter (correct)
        from choice_answers
    """) == [(391, 391, 309)]
    assert project.rows("select place, warning from input_problems") == [("line 140", True)]


def test_lawqa_gives_140_items_with_their_keys(tmp_path, reference_data, server):
    server.script = lambda body: "正解はｃです。"
    project = example("lawqa.toml", tmp_path, reference_data)
    project.config["models.mine"] = endpoint(server)
    project.run()

    assert project.rows("select method, n, round(n * overall_accuracy) from choice_accuracy") == [
        ("zero_shot", 140, 48),
        ("zero_shot+shuffle", 140, 0),
    ]
    fields = [json.loads(each) for (each,) in project.rows("select fields from choice_items")]
    assert {"".join(each["markers"]) for each in fields} == {"abcd"}
    assert project.value("select count(distinct cluster) from choice_items") == 114


@pytest.mark.parametrize(
    ("choice", "stays"),
    [
        *((each, True) for each in ("Both A and B are true", "A and B but not C", "AおよびB")),
        *(
            (each, True)
            for each in ("None of above", "All of the previous", "以上のすべて", "Only B")
        ),
        *((each, False) for each in ("A bat", "Above the sea", "Vitamin B", "Cod and eel")),
    ],
)
def test_a_choice_that_names_other_places_is_known(choice, stays):
    assert _refers_to_places(Question("Which?", "ABC", ["Iron", "Zinc", choice])) == stays


def test_a_choices_first_word_is_kept_and_no_other_key_is_a_variable(quiz, server):
    rows = [
        {"question": "Which type?", "choices": ["A major", "B minor"], "gold": "B minor"},
        {"question": "Which germ?", "choices": ["A. niger", "B. cereus"], "gold": "A. niger"},
        *({"question": f"{n}?", "choices": ["Yes", "No"], "gold": "No"} for n in range(2)),
    ]
    quiz.write("quiz.csv", "\n".join(json.dumps(row | {"answer": "B"}) for row in rows))
    quiz.config["choice.quiz"] |= {"columns": {"answer_text": "gold"}, "methods": ["zero_shot"]}
    quiz.run()
    inputs = [text for (text,) in quiz.rows("select input from choice_items")]
    assert {"Which type?\n\nA. A major\nB. B minor", "Which germ?\n\nA. A. niger\nB. B. cereus"} < {
        *inputs
    }

    quiz.write("own.txt", "{{ input }} {{ answer }}")
    quiz.config["methods.own"] = {"like": "zero_shot", "prompt": "own.txt"}
    quiz.config["choice.quiz"]["methods"] = ["own"]
    assert "'answer' is undefined" in quiz.run(status=2).err
