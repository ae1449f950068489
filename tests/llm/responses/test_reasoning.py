import pytest
from hypothesis import given
from hypothesis import strategies as st

from proofmill.llm.responses.reasoning import split_reasoning

PAIRS = [
    ("<think>", "</think>"),
    ("<Thinking>", "</Thinking>"),
    ("<thought>", "</thought>"),
    ("<reasoning>", "</reasoning>"),
    ("<seed:think>", "</seed:think>"),
    ("[THINK]", "[/THINK]"),
    ("◁think▷", "◁/think▷"),
    ("<|begin_of_thought|>", "<|end_of_thought|>\n<|begin_of_solution|>"),
    ("<|START_THINKING|>", "<|END_THINKING|><|START_RESPONSE|>"),
    ("<|channel>thought\n", "<channel|>"),
    ("<think>", "[BEGIN FINAL RESPONSE]"),
    ("<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"),
    ("<|channel|>analysis<|message|>", "<|channel|>final <|constrain|>json<|message|>"),
    ("analysis", "assistantfinal"),
]


@pytest.mark.parametrize(("opening", "closing"), PAIRS)
def test_reasoning_may_be_closed_unclosed_or_opened_in_the_prompt(opening, closing):
    assert split_reasoning(f"{opening}Maybe 2.{closing}\n4") == ("4", "Maybe 2.")
    assert split_reasoning(f"{opening}Maybe 2.") == ("", "Maybe 2.")
    assert split_reasoning(f"Maybe 2.{closing}4") == ("4", "Maybe 2.")


@pytest.mark.parametrize(
    "content",
    [
        "analysis二番かassistantfinal4",
        "Here is my thought process: 二番か\nHere is my response: 4",
        "<think>二番か<|im_end|></think>4",
    ],
)
def test_other_layouts(content):
    assert split_reasoning(content) == ("4", "二番か")


@pytest.mark.parametrize(
    "token",
    [
        *["</s>", "<|im_end|>", "<|eot_id|>", "<end_of_turn>", "<|endoftext|>", "<|return|>"],
        *["<｜end▁of▁sentence｜>", "<|user|>", "<|im_start|>user", "[INST]"],
    ],
)
def test_the_answer_ends_with_the_turn(token):
    assert split_reasoning(f"4{token}") == ("4", "")
    assert split_reasoning(f"4 {token}\nNext one?<think>Hm.</think>2") == ("4", "")


def test_a_header_before_the_answer_is_dropped():
    assert split_reasoning("</s><|im_start|>assistant\n4") == ("4", "")


@pytest.mark.parametrize(
    "content",
    [
        "analysis of the premises shows a gap.\n",
        " Analysis: none is needed.",
        "analysisの結果は4",
        "finally, 4 ",
        "Here is my thought process: it follows. ",
        "<think about it> [think] `a <|> b` and `f <| x |> g` ",
        "<s>2</s> 4\n",
    ],
)
def test_an_ordinary_reply_is_kept_byte_for_byte(content):
    assert split_reasoning(content) == (content, "")


@given(st.text(st.characters(exclude_characters="<[◁")))
def test_text_without_tokens_is_unchanged(content):
    assert split_reasoning(content) == (content, "")
