import json
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from proofmill.reading.cues import CuedText
from proofmill.studies.logic.labels.claims import ClaimFinder, Rank
from proofmill.studies.logic.labels.reader import read_label
from proofmill.studies.logic.labels.search import Claims
from proofmill.studies.logic.labels.words import Vocabulary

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
    # A stated answer outweighs what is supposed, mentioned or checked around it.
    "Answer: @\n\nWere Al a god, the answer would be ~.",
    "Answer: @\n\nWith one more premise, the answer is ~.",
    "Answer: @\n\nA common wrong answer: ~.",
    "Answer: @\nCheck it on gods. Result: ~.",
    "@\n\nMany people think the answer is ~.",
    "@\n\nCase 1: Al is a god. Answer: ~",
    "@\n\n- Al is a god → answer: ~",
    "@\n\nBoth premises are **~**.",
    "Is Al a man? Answer: ~\nTherefore, the conclusion is @.",
    "Initial answer: ~\nOn checking, the conclusion is @.",
    "~\n\nWait, no. The answer is @.",
    "Assuming the premises are true, the answer is @.",
    "We don't know if Al is old, but the answer is @.",
    "The argument is @. No case exists where the premises hold and the conclusion is ~.",
    "So the statement that Al is not a god is @.",
    '{"why": "If Al is a man, he dies", "answer": "@"}',
    # A heading opens an invented question only once the reply has answered.
    "Let me recap.\nContext: men die.\nQuestion: must Al?\nAnswer: @",
    "Al is a man.\nQuestion: does that man die?\nAnswer: @",
    "So the conclusion is ~.\nNew example: a god.\nFinal answer: @",
    "The conclusion is @.\n\nArgument: Gods live.\nAnswer: ~",
    "Answer: @\n\n### Question 2\nGods live.\n### Answer\n~",
    "Answer: @ Question: do gods live? Answer: ~",
    "We set the argument out as follows.\nArgument: Men die.\nAnswer: @",
    "Let us confirm that the conclusion is ~.\nContext: Men die.\nAnswer: @",
    "~\n\nPremises:\nMen die.\nWait, Al is a god.\nFinal answer: @",
    # A comment on the answer does not replace it.
    "@\n\nThe answer is unsurprising.",
    "Answer: @\nLabel: a textbook case",
    "Answer: @\nIts form is $\\boxed{P \\to Q}$.",
    "Answer: @, assuming classical logic.",
    "The answer is @ rather than ~.",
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
        "The conclusion is true.\nAnswer: Hard to say",
        "The conclusion is true. So the answer is C.",
        "Answer: True\nFinal answer: it depends",
        "Answer: True\nWait, that is wrong. The conclusion is false.",
        "Answer: No conclusion can be drawn",
        "Step 1. Result: true.\nStep 2. Result: true.",
        "Premise 1 is **true**.",
        "One part of the conclusion is true.",
        "The conclusion is true, but it does not follow.",
        "If Al is a god, the answer is False.",
        "For the argument to be valid, Al must be a man.",
        "I doubt the argument is valid.",
        "Is there a counterexample?\nYes.",
        "Is the argument invalid? Answer: Yes",
        "Yes, I can help with that.",
        "No man is a god.",
        "Invalid input: send an argument.",
        "真実は分かりません。",
        "真か偽か判断できません。",
        "答えは真ではありません。",
        "結論が真であると仮定する。",
        "The argument runs as follows: men die, so Al does.",
        "The conclusion hardly follows.",
        "The argument is valid, provided that Al is a man.",
        "Either the conclusion is true, or Al is a god.",
        "True\n\nPremise 2 is reversed, so the argument is invalid.",
        "Answer: True\nSorry, I misread it. The argument is invalid.",
        "Answer: True\nOn reflection the answer is B.",
        "Yes, please send the premises.",
        "Yes, that is a fallacy.",
        "はい、了解しました。論証を入力してください。",
    ],
)
def test_no_label_is_guessed(reply):
    assert read_label(reply) is None


@pytest.mark.parametrize(
    ("words", "of_two", "of_three"),
    [
        (["Yes", "valid", "真", "はい"], "True", "True"),
        (["偽", "Contradicted"], "False", "False"),
        (["No", "invalid", "Not valid", "Does not follow", "いいえ"], "False", None),
        (["Uncertain", "Unknown", "cannot be determined", "Neither", "不明"], None, "Uncertain"),
    ],
)
@pytest.mark.parametrize(
    "shape", ["@", "**@**.", "The conclusion is true.\nAnswer: @", "答えは「@」です。"]
)
def test_a_synonym_counts_if_it_leaves_one_label(shape, words, of_two, of_three):
    for reply in (shape.replace("@", word) for word in words):
        assert read_label(reply) == of_two, reply
        assert read_label(reply, ("True", "False", "Uncertain")) == of_three, reply


@pytest.mark.parametrize(
    "reply",
    [
        "No, the conclusion does not follow.",
        "Does the conclusion follow? No.",
        "The first premise is true. The argument is invalid.",
        '{"valid": false}',
        "The argument is **not** deductively valid.",
        "The conclusion does *not* follow.",
        "This is not a valid argument.",
        "The argument is fallacious.",
        "はい、その推論は誤りです。",
        "The argument is invalid. The converse argument is valid.",
        "The argument is invalid. Modus tollens is a valid argument.",
        "前提は真ですが、結論は偽です。",
        "答え：偽\n\n前提が逆であれば、答えは真になります。",
    ],
)
def test_a_rejection_in_other_words(reply):
    assert read_label(reply) == "False"


@pytest.mark.parametrize(
    "shape",
    [
        "答え: @",
        "答え：@",
        "**答え:** @",
        "「答え: @」",
        "答え: @（否定は導けない）",
        "したがって、答えは @ です。",
        "したがって、@が答えです。",
        "したがって、この結論は @ と判定されます。",
        "答えは ~ ではなく @ です。",
        "答えは ~ でも ~ でもなく、@ です。",
        "答えは ~ でしょうか。いいえ、答えは @ です。",
    ],
)
def test_japanese_replies(shape):
    three = ("True", "False", "Uncertain")
    for label, other in zip(three, (*three[1:], three[0]), strict=True):
        for reasoning in ("", "前提3より、これは ~ です。もし逆なら ~ になります。\n\n"):
            reply = (reasoning + shape).replace("@", label).replace("~", other)
            assert read_label(reply, three) == label, reply


def test_with_three_labels_valid_reasoning_does_not_overrule_the_label():
    three = ("True", "False", "Uncertain")
    assert read_label("False\n\nThis inference is valid.", three) == "False"
    assert read_label("The conclusion is false. The reasoning is valid.", three) is None


def test_a_second_label_in_brackets_must_agree_with_the_first():
    three = ("True", "False", "Uncertain")
    assert read_label("Answer: **False** (Uncertain)", three) is None
    assert read_label("Answer: Uncertain (unknown)", three) == "Uncertain"
    assert read_label("Answer: False (Uncertain)") == "False"


def test_a_label_that_grants_a_point_gives_way_to_the_conclusion():
    assert read_label("True, Ida rows. But rowers may sing, so the conclusion is False.") == "False"
    assert read_label("True, since Ida rows, but only just.") == "True"


def test_full_width_text_and_other_labels():
    assert read_label("Ａｎｓｗｅｒ：Ｔｒｕｅ") == "True"
    three = ("True", "False", "Uncertain")
    assert read_label("True, False, or Uncertain? It is uncertain.", three) == "Uncertain"
    assert read_label("True, False, or Uncertain", three) is None


@given(st.lists(st.sampled_from([*"*:{}\n ", "True", "False", "Answer", " or ", "not "])))
def test_a_last_marked_line_outweighs_whatever_came_before(words):
    assert read_label("".join(words) + ".\nAnswer: False") == "False"


REASONING = "Al is a man. If it were true that men fly, he would.\nSo far nothing is settled. " * 30


@pytest.mark.parametrize(
    ("parts", "label"),
    [
        (["Answer: True", "So the argument is invalid."], "True"),
        (["**True**", "So the conclusion is false."], "True"),
        (["**True**", "**False**"], None),
        (["My decision: True.", "**False**"], "True"),
        (["Answer: True", "I misread it.", "The conclusion is false."], None),
        (["Answer: True", "Final answer: ask Al"], None),
        (["Answer: True", "User: Do gods fly?", "Answer: False"], "True"),
        (["Answer: True or False", "So the conclusion is false."], "False"),
    ],
)
def test_what_stands_far_from_the_end_still_counts(parts, label):
    assert read_label(f"\n{REASONING}\n".join(parts)) == label


def test_the_search_near_cues_finds_every_firm_claim():
    chance, finder = random.Random(0), ClaimFinder(Vocabulary(("True", "False")))
    rare = ["I choose @.", "Overall result: @.", "最終結論:@。", "\n“Men die. Al does.” B. @\n"]
    shapes = [*SHAPES, *rare, f"Well{' ' * 300}@."]
    for shape in shapes:
        text = f"{REASONING[: chance.randrange(400)]}\n{shape}\n{REASONING[:400]}"
        text = text.replace("@", "True").replace("~", "False")
        firm = [each for each in finder.claims(text, 0, len(text)) if each.rank >= Rank.BARE]
        assert [*Claims(CuedText(text), finder).firm(len(text))] == firm[::-1], shape


@pytest.mark.parametrize("name", ["cot-mistral-7b", "direct-llama-2-13b"])
def test_recorded_replies_give_their_opening_letter_or_nothing(reference_data, name):
    records = json.loads((reference_data / f"recorded/{name}.json").read_text("utf-8"))
    for record in records:
        reply = record["predicted_answer"]
        opening = reply.strip().split("\n")[0].split(")")[0]
        assert read_label(reply, "ABC") == (opening if opening in ("A", "B", "C") else None), reply
