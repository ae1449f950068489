"""Separates a reply's answer from its reasoning and from the tokens of its chat template.

Reasoning is stored separately, and no study scores it. It is recognised in these forms:

- a field called `reasoning` or `reasoning_content`;
- tags such as `<think>`, `<thought>`, `<reasoning>` and `[THINK]`, even if the tag is never closed
  or was opened by the prompt;
- the channels of gpt-oss, with or without their special tokens.

The answer ends at an end token, such as `</s>`, `<|im_end|>` or `<|eot_id|>`, or where the model
invents a user's turn. A reply with none of these is kept byte for byte. A later turn, such as that
of `+repair` or `+verify`, quotes only the answer.
"""

import re

from proofmill.reading.cues import CuedText, matches_at

_TAG = r"(?i:(?:\w{1,8}:)?think(?:ing)?|thoughts?|reasoning)"
# gpt-oss writes messages in channels, and only the one named `final` is its answer.
_NEXT_MESSAGE = r"(?:<\|end\|>\s{0,4})?(?:<\|start\|>)?(?:assistant)?"
_HEADER_END = r"[^<\n]{0,80}+(?:<\|constrain\|>[^<\n]{0,20}+)?<\|message\|>"

_TOKEN = re.compile(
    rf"""
    (?P<open>
        <{_TAG}> | \[THINK\] | ◁think▷ | <\|channel>thought
      | <\|(?:begin_of_thought|START_THINKING|inner_prefix|thinking)\|>
      | {_NEXT_MESSAGE}<\|channel\|>(?:analysis|commentary)(?:{_HEADER_END})?
      | \A\s*+(?:assistant)?analysis(?:(?=[A-Z])|(?=(?s:.*)assistantfinal))  # tokens stripped
    )
  | (?P<close>
        </{_TAG}> | \[/THINK\] | ◁/think▷ | <channel\|> | \[BEGIN\ FINAL\ RESPONSE\]
      | <\|(?:end_of_thought|END_THINKING|inner_suffix|/thinking)\|>
      | {_NEXT_MESSAGE}<\|channel\|>final(?:{_HEADER_END})?
      | assistantfinal | \A\s*+final(?=True|False|Uncertain|Answer:|[0-9{{])
    )
  | (?P<struck><s>[^<\n]{{1,200}}+</s>(?=\s{{0,4}}[^\s<\[]))  # HTML, not the end of a turn
  | (?P<user>
        <\|(?:user|system|USER_TOKEN)\|> | <｜User｜> | \[INST\]
      | (?:<\|(?:im_start|start|start_header_id)\|>|<start_of_turn>|<\|turn>)\s?(?:user|system)
    )
  | (?P<end>
        </s> | \[/INST\] | <eos> | <end_of_turn> | <turn\|> | <seed:eos> | <｜end▁of▁sentence｜>
      | <\|(?:im_end|eo[tm]_id|eot|eos|end|end_?of_?(?:text|turn)|return|call|assistant_end)\|>
      | <\|(?:END_OF_TURN_TOKEN|EOT)\|> | \[\|endofturn\|\] | \[END\ FINAL\ RESPONSE\]
    )
  | (?P<wrapper>
        <\|(?:(?:begin|end)_of_(?:solution|box)|(?:START|END)_RESPONSE|assistant|im_sep)\|>
      | <\|im_start\|>(?:assistant)? | <\|start_header_id\|>assistant<\|end_header_id\|>
      | <start_of_turn>model | <｜Assistant｜> | \A\s*+<s> | <pad>
    )
    """,
    re.VERBOSE,
)
# A token begins with one of these, unless it opens the text.
_TOKEN_CUES = ("<", "[", "◁", "assistant")
_GRANITE = re.compile(
    r"\s*+Here(?: is|'s) my thought process:(.*?)Here(?: is|'s) my response:", re.DOTALL
)


def split_reasoning(content: str) -> tuple[str, str]:
    """Return the answer and the reasoning. What follows the end of the model's turn is in neither.

    Content with no token comes back unchanged, since later prompts and their cache keys hold it.
    """
    if thought := _GRANITE.match(content):
        content = f"<think>{thought[1]}</think>{content[thought.end() :]}"
    answer, reasoning = list[str](), list[str]()
    thinking = answered = False
    start, end = 0, len(content)
    for token in matches_at(_TOKEN, content, [0, *CuedText(content).find(_TOKEN_CUES)]):
        kind = token.lastgroup
        if kind == "struck":
            continue
        text, start = content[start : token.start()], token.end()
        (reasoning if thinking else answer).append(text)
        answered = answered or (not thinking and bool(text.strip()))
        if not thinking and (kind == "user" or (kind == "end" and answered)):
            end = start
            break
        if kind == "close" and not thinking:
            # Some chat templates put the opening tag in the prompt.
            reasoning += answer
            answer, answered = [], False
        if kind in ("open", "close"):
            thinking = kind == "open"
    if not start:
        return content, ""
    (reasoning if thinking else answer).append(content[start:end])
    return "".join(answer).strip(), "\n".join(filter(None, map(str.strip, reasoning)))
