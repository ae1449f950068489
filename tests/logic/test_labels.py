import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from proofmill.logic.labels import read_label

SHAPES = [
    "@",
    "@.",
    "@\r\n\r\nIt is plain.",
    "@, because of the second premise.",
    "@ (see above)",
    "Let me think.\n@",
    "Answer: @",
    "Answer: @ with no doubt",
    "**Final Answer:** @",
    "final_answer = @",
    "ANSWER: $@$",
    "Answer:\n\n- @",
    "### Answer\n@",
    "Conclusion: @",
    "<answer>@</answer>",
    "Since it does not hold, the answer is @.",
    "The correct option is: A) @",
    r"\[ \boxed{\text{@}} \]",
    "{Answer: @}",
    '{"why": "it is ~.", "answer": @}',
    "Answer: ~. Wait, no. Answer: @",
    "Answer: @\nIf the answer is ~, I erred.",
    "Answer: @. It is not **~**.",
    "True or False? Answer: @",
    "I would say **@** on balance.",
    "Step one is **~**.\n\n**@**",
    "The conclusion is @.",
    "The conclusion does not hang on that. Therefore, @.",
    "We ask whether the conclusion is ~. The argument is therefore @.",
    "Argument: All men die.\nQuestion: Is Al dead?\nAnswer: @",
    "Take the premises.\n\n**Question:** Does the conclusion follow?\n\nAnswer: @",
    "@\n------\nContext:\nAll men die.\nAnswer: ~",
    "Answer: @\n\nArgument: All men die.\nAnswer: ~",
]


@pytest.mark.parametrize("shape", SHAPES)
def test_the_label_is_read_in_any_case(shape):
    for label, other in [("True", "False"), ("False", "True")]:
        for case in (str, str.lower, str.upper):
            assert read_label(shape.replace("@", case(label)).replace("~", case(other))) == label


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "$}}%",
        "True or False",
        "Answer: True/False",
        "Answer: **True** or **False**",
        'End with "Answer: True" or "Answer: False".',
        "Answer True if it follows, and False otherwise.",
        "The answer is not true.",
        "The conclusion is not true.",
        "It isn't **true**.",
        "We cannot say that the conclusion is true.",
        "It is true that men die.",
        "True friends are rare.",
        "Answer: untrue",
        "Answer: True if it follows",
        "Conclusion: True friends are rare.",
        "True\nFalse",
        "It is **true**. It is **false**.",
        "The conclusion is true. The conclusion is false.",
        "Hmm.\n\nQuestion: Do pigs fly?\nAnswer: False",
    ],
)
def test_no_label_is_guessed(reply):
    assert read_label(reply) is None


def test_full_width_text_and_other_labels():
    assert read_label("Ａｎｓｗｅｒ：Ｔｒｕｅ") == "True"
    three = ("True", "False", "Uncertain")
    assert read_label("True, False, or Uncertain? It is uncertain.", three) == "Uncertain"
    assert read_label("True, False, or Uncertain", three) is None


@given(st.lists(st.sampled_from([*"*:{}\n ", "True", "False", "Answer", " or ", "not "])))
def test_a_last_marked_line_outweighs_whatever_came_before(words):
    assert read_label("".join(words) + ".\nAnswer: False") == "False"


@pytest.mark.parametrize("name", ["cot-mistral-7b", "direct-llama-2-13b"])
def test_recorded_replies_give_their_opening_letter_or_nothing(reference_data, name):
    records = json.loads((reference_data / f"recorded/{name}.json").read_text("utf-8"))
    for record in records:
        reply = record["predicted_answer"]
        opening = reply.strip().split("\n")[0].split(")")[0]
        assert read_label(reply, "ABC") == (opening if opening in ("A", "B", "C") else None), reply
