"""What the scripted endpoint says. The prompt decides the form of a reply, and its label.

With the method `naive`, the reply is the label alone. With `cot`, 8 kB of made-up reasoning come
first: a number that is unique to the reply, and one of 4,096 texts. At temperature 0, all
contenders get the same reply to a prompt. Above 0, each request gets a different one.
"""

import hashlib
import json
from functools import cache

from benchmarks.long_replies import long_reply

MODEL = "scripted"
_TEXTS = 4_096  # So many that compression seldom meets one twice.


def fingerprint(model: str, messages: list[dict[str, str]]) -> int:
    """A number for one request. A sum of these does not depend on the order."""
    text = json.dumps([model, [(each["role"], each["content"]) for each in messages]])
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:8])


def label_of(request_fingerprint: int) -> str:
    return "True" if request_fingerprint % 2 else "False"


def reply_to(prompt: str, request_fingerprint: int, draw: int) -> str:
    """One word if that is asked for, or else 8 kB, which differ for each `draw`."""
    label = label_of(request_fingerprint)
    if "Answer with one word" in prompt:
        return label
    case = request_fingerprint + draw
    reasoning = f"Call this case {case}. {_reasoning(case % _TEXTS)}"
    if '"Answer: True"' in prompt:
        return f"{reasoning}Answer: {label}"
    # The Lean study quotes a reply in later prompts, so there the reasoning is set apart.
    said = "Verdict: correct" if '"Verdict:"' in prompt else f"Add {request_fingerprint} to it."
    return f"<think>{reasoning}</think>{said}"


@cache
def _reasoning(seed: int) -> str:
    return long_reply(seed, "").removesuffix("Answer: ")
