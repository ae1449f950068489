import json
import time
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from proofmill.extend import Item, Unparsed
from proofmill.studies.choice.choices import ALPHABETS
from proofmill.studies.choice.question import Question
from proofmill.studies.choice.reader import read_answer

CITIES = ["Paris", "Rome", "New York", "York", "A small town"]
seeded = settings(derandomize=True, deadline=None, max_examples=200, database=None)


def read(reply, choices=CITIES, markers="ABCDE", text="Which city is it?"):
    question = Question(text, [*markers][: len(choices)], choices)
    try:
        return question.answer(read_answer(reply, Item("x", "", fields=question.fields)))
    except Unparsed:
        return None


@pytest.mark.parametrize(
    "reply",
    [
        *("B", "b", "(b)", "B.", "[B]", "**B**", "Ｂ", "（ｂ）", " B\n", "Option B", "B) Rome"),
        *("Rome", "rome.", '"Rome"', "B. Rome", "B (Rome)", "B - Rome", "b: Rome", "B is correct."),
        *("Answer: B", "answer:b", "**Answer:** B", "The answer is (B).", "The answer is Rome."),
        *("The correct option is: B", "I would choose B.", "$\\boxed{\\text{B}}$", "It's B."),
        *(
            "正解はbです。",
            "答え：ｂ",
            "bです",
            "【解答】b",
            "よって、bが正解です。",
            "正解は「b」",
        ),
        *('{"answer": "B"}', "<answer>B</answer>", "## Answer\nB", "Final Answer:\n\nB. Rome"),
        *("Ans: B", "Answer - B", "I think it's B.", "正解はbのRomeです。"),
        "The answer is B as it is on the Tiber.",
        "Since Paris is not on the Tiber the answer is B.",
        "The correct answer is **B. Rome**.\n\nThe others:\n- A. Paris: no\n- C. New York: no",
        "B\nWhat is 2+2?\nA. 4\nB. 5\nAnswer: A",
        "Question: what is the place?\nA. Paris\nB. Rome\nAnswer: B",
        "B, because a river runs through it.",
        "Answer: B, a city on the Tiber.",
        "Answer: B, not C.",
        "B. It lies on the Tiber.",
        "A city on the Tiber is wanted. So B is the correct answer.",
        "It lies on the Tiber.\n\nB",
        "It lies on the Tiber.\nTherefore, B. Rome",
        "A. Paris\nIt is on the Seine.\nB. Rome\nIt is on the Tiber.\nAnswer: B",
        "A. Paris: no\nB. Rome: yes\nC. New York: no\nAnswer: B",
        "B\n\nA. Paris is on the Seine.\nC. New York is on the Hudson.",
        "Answer: B\nC. New York: it is on the Hudson.",
        "If the answer is A, the river is the Seine.\nAnswer: B",
        "The answer is A. Wait, that is on the Seine. The answer is B.",
        "The answer is A or B.\nThe Tiber decides it.\nAnswer: B",
        "Answer: A\nOn checking, the river differs.\nFinal answer: B",
        "Answer: Let us see.\nIt is on the Tiber.\nAnswer: B",
        "B\n\nQuestion: Which is a fruit?\nA. Pear\nB. Leek\nAnswer: A",
        "B\n------\nContext:\nAll cats purr.\nThe correct option is: C",
        "正解：b\n\n問題：次のうち果物はどれか。\n正解：a",
        "Question: Which city is it?\nA. Paris\nB. Rome\nAnswer: B",
        "**Question:** we need the city.\nIt is on the Tiber.\nAnswer: B",
    ],
)
def test_one_choice_is_read(reply):
    assert read(reply) == "B"


@pytest.mark.parametrize(
    "reply",
    [
        *("be", "BE", "B, E", "E,B", "b e", "(b)(e)", "ｂ、ｅ", "Answer: B and E", "正解はbとe"),
        *("The answers are B & E.", "正解はb、eの2つです。", "Both B and E are correct."),
        "Answer:\n- B. Rome\n- E. A small town",
        "B. Rome\nE. A small town",
        "Answer: B (Rome) and E (A small town)",
        "Rome and a small town",
        "正解は、b（Rome）と、e（A small town）です。",
    ],
)
def test_several_choices_are_read(reply):
    assert read(reply) == "B,E"


@pytest.mark.parametrize(
    "reply",
    [
        *("", "$}}%", "bad", "Bad.", "Be", "F", "2", "Answer: F", "Answer: B, F", "e.g. this"),
        *("A city is wanted.", "The answer is a city.", "Answer: A big one", "Be careful."),
        *("B or C", "Answer: B/C", "Answer: B?", "Answer: B, or C", "Answer: B and maybe C"),
        *("正解はbかc", "正解はbではない", "不正解はb", "正解はbかもしれません", "正解はbですか"),
        *("Not B", "The answer is not B.", "B is wrong.", "(B) is wrong.", "B: incorrect"),
        *("B. Paris", "Answer: B (Paris)", "B\nC", "Rome is not it.", "Rome or Paris"),
        "A: B",
        "Answer: B (old) and E (small)",
        "Answer: B. The old one and E. The small one",
        "Answer: B; E as well",
        "A is correct. B is correct. C is wrong.",
        "Maybe the answer is B.",
        "Many think the answer is A, but it is really B.",
        "At first glance, the answer is A. However, the river differs, so it has to be B.",
        "The answer is A. No, that is on the Seine. B.",
        "A is correct, as it is on the Seine. The false statement is C.",
        "Paris. That is on the Seine, so we rule it out.",
        "B is correct, and so is D.",
        "正解はBです。Dも該当します。",
        "I don't think the answer is B.",
        "The wrong answer is B.",
        "Answer: B, but C is also possible.",
        "Answer: B. It could be C.",
        "Answer: B\nIt could also be C.",
        "Answer: B\nAnswer: C",
        "B\nThe answer is C.",
        "Final answer: B\nFinal answer: C",
        "Answer: B. Actually, no.",
        "The answer is B.\nFinal answer: none of them",
        "Answer:\nB. Rome: it is old.\nE. A small town: so is this.",
        "A. Paris\nB. Rome\nC. New York\nD. York\nE. A small town",
        "A. Paris\nIt is on the Seine.\nB. Rome",
        "These can be ruled out:\nB",
        "I cannot tell.\nQuestion: Which is a fruit?\nA. Pear\nB. Leek\nAnswer: A",
    ],
)
def test_what_is_no_answer_or_is_in_doubt_is_unparsed(reply):
    assert read(reply) is None


@pytest.mark.parametrize(
    ("reply", "choices", "markers", "answer"),
    [
        ("New York", CITIES, "ABCDE", "C"),
        ("A small town", CITIES, "ABCDE", "E"),
        ("E. coli", ["E. coli", "Yeast", "Mould", "Algae", "Moss"], "ABCDE", "A"),
        ("E. coli", ["Escherichia coli", "Yeast", "Mould", "Algae", "Moss"], "ABCDE", None),
        ("A", ["O", "A", "B", "AB"], "ABCD", "A"),
        ("B. A", ["O", "A", "B", "AB"], "ABCD", "B"),
        ("AB", ["O", "A", "B", "AB"], "ABCD", "D"),
        ("12", ["4", "12", "12.5"], "abc", "b"),
        ("12.5", ["4", "12", "12.5"], "abc", "c"),
        ("Answer: 4,000", ["4", "12"], "ab", None),
        ("Same", ["Same", "Same", "Other"], "ABC", None),
        ("B. Same", ["Same", "Same", "Other"], "ABC", "B"),
        ("Co", ["CO", "Co"], "AB", "B"),
        ("②", CITIES, "12345", "2"),
        ("13", CITIES, "12345", "1,3"),
        ("2.5", CITIES, "12345", None),
        ("1. Think of the river.", CITIES, "12345", None),
        ("1. Think of the river.\n2. It is the Tiber.\nAnswer: 2", CITIES, "12345", "2"),
        ("12", [f"city {n}" for n in range(12)], ALPHABETS[2], "12"),
        ("正解はイとエです。", CITIES, "アイウエオ", "イ,エ"),
        ("正解はアメリカです。", CITIES, "アイウエオ", None),
    ],
)
def test_markers_and_texts_are_told_apart(reply, choices, markers, answer):
    assert read(reply, choices, markers) == answer


@seeded
@given(
    markers=st.sampled_from(ALPHABETS),
    places=st.sets(st.integers(0, 4), min_size=1, max_size=3),
    joiner=st.sampled_from([",", ", ", " and ", "と", "、"]),
    marker_form=st.sampled_from(["{}", "({})", "**{}**"]),
    form=st.sampled_from(["{}", "Answer: {}", "The answer is {}.", "正解は{}です。"]),
    before=st.sampled_from(["", "A bad guess would be unwise.\n", "川を考える。\n\n"]),
    after=st.sampled_from(["", "\n", "\n\nQuestion: Why?\nAnswer: A, 1"]),
)
def test_an_answer_is_read_however_it_is_written(
    markers, places, joiner, marker_form, form, before, after
):
    names = [markers[place] for place in sorted(places)]
    reply = before + form.format(joiner.join(map(marker_form.format, names))) + after
    assert read(reply, markers=markers) == ",".join(names)


PIECES = [*"ABab12 .,:()\n", "Answer: ", " or ", " and ", "Rome", "正解は", "Question:", "wait"]


@seeded
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=20).map("".join))
def test_any_reply_is_unparsed_or_gives_choices_that_it_names(reply):
    named = {"A": "aａ", "B": "bｂ"}
    for marker in filter(None, (read(reply, ["Rome", "Oslo"]) or "").split(",")):
        assert any(each in reply.lower() for each in [*named[marker], "rome", "oslo"])


@pytest.mark.parametrize(
    "piece",
    ["Answer: ", "Answer: B ", "B, ", "B\n", "B. Rome\n", " ", "(", "a", "Q:\n", "not ", "\u0301"],
)
def test_reading_takes_linear_time(piece):
    def seconds(length):
        start = time.process_time()
        read(piece * (length // len(piece)))
        return time.process_time() - start

    assert seconds(40_000) < 24 * seconds(5_000) + 0.1


@pytest.mark.parametrize(("name", "count"), [("cot-mistral-7b", 125), ("direct-llama-2-13b", 26)])
def test_real_replies_are_read_by_the_letter_that_opens_them(reference_data, name, count):
    """The others are junk, or reasoning that never comes to an answer."""
    readings = Counter()
    for record in json.loads((reference_data / f"recorded/{name}.json").read_text("utf-8")):
        reply = record["predicted_answer"]
        first_line = reply.partition("\n")[0]
        answer = read(reply, ["True", "False", "Uncertain"], text=record["question"])
        assert answer == (first_line if first_line in ("A", "B", "C") else None), reply
        readings[answer is not None] += 1
    assert readings[True] == count


def test_what_is_called_right_or_wrong_is_the_answer_only_if_that_was_asked():
    replies = ("正しいのはBです。", "誤っているものはCです。")
    assert [read(each, text="正しいものはどれか。") for each in replies] == ["B", None]
    assert [read(each, text="誤っているのはどれか。") for each in replies] == [None, "C"]
