import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from proofmill.config.settings import Model
from proofmill.llm.identity import ResolvedModel
from proofmill.llm.request import Request
from proofmill.llm.responses.entry import CacheEntry

MODEL = Model(base_url="http://127.0.0.1:1/v1", model="m", params={"max_tokens": 99})
USAGE = {"prompt_tokens": 3, "completion_tokens": 2}


def reply_in(body, context=None):
    entry = CacheEntry(key="", body=body, seconds=1, identity=None, context=context)
    return entry.reply(Request(ResolvedModel("m", MODEL, None), []))


def read(message, finish="stop", usage=USAGE, context=None, **choice):
    body = {"choices": [{"message": message, "finish_reason": finish, **choice}], "usage": usage}
    return reply_in(json.dumps(body), context)


@pytest.mark.parametrize(
    ("message", "text", "reasoning"),
    [
        ({"content": " as it is\n"}, " as it is\n", None),
        ({"content": None}, "", None),
        ({"content": 7, "reasoning": [1]}, "", None),
        ({"content": "a\ud83db"}, "a\ufffdb", None),
        ({"content": [{"type": "text", "text": "a"}, "b", {"type": "image"}]}, "ab", None),
        ({"content": [{"type": "thinking", "thinking": [{"text": "r"}]}, "a"]}, "a", "r"),
        ({"content": [{"type": "reasoning", "text": "r"}]}, "", "r"),
        ({"content": "a", "reasoning": "r", "reasoning_content": "r"}, "a", "r"),
        ({"content": None, "reasoning_content": "r"}, "", "r"),
        ({"content": "<think>r</think>\n\na"}, "a", "r"),
        ({"content": "<think>\n\n</think>a"}, "a", None),
        ({"content": "<think>so True"}, "", "so True"),
        ({"content": "r</think>a"}, "a", "r"),
        ({"content": "<think>r</think>a<think>s</think>b"}, "ab", "r\ns"),
    ],
)
def test_reasoning_is_kept_apart_from_the_answer(message, text, reasoning):
    reply = read(message)
    assert (reply.text, reply.reasoning, reply.status) == (text, reasoning, "ok")


@pytest.mark.parametrize(
    ("message", "finish", "status", "text"),
    [
        ({"content": "a"}, "length", "truncated", "a"),
        ({"content": None, "refusal": "No."}, "stop", "refused", "No."),
        ({"content": [{"type": "refusal", "refusal": "No."}]}, "stop", "refused", "No."),
        (None, "content_filter", "refused", ""),
        ({"content": "a", "refusal": ""}, None, "ok", "a"),
        ({"content": "a"}, "EOS", "ok", "a"),
        ({"content": "a"}, "MAX_TOKENS", "truncated", "a"),
        ({"content": "a"}, "content_filter: RECITATION", "refused", "a"),
    ],
)
def test_status(message, finish, status, text):
    reply = read(message, finish)
    assert (reply.status, reply.text, reply.finish_reason) == (status, text, finish)


@pytest.mark.parametrize("usage", [None, USAGE | {"completion_tokens": 99}])
def test_without_a_finish_reason_it_takes_a_count_below_the_cap_to_be_whole(usage):
    assert read({"content": "a"}, None, usage).status == "truncated"


def test_a_routers_stop_does_not_hide_the_providers_own_reason():
    assert read({"content": "a"}, native_finish_reason="anything").status == "ok"
    assert read({"content": "a"}, native_finish_reason="model_length").status == "truncated"
    assert (
        read({"content": "a"}, provider_specific_fields={"native_finish_reason": "abort"}) is None
    )


@pytest.mark.parametrize(
    ("extra", "cost"),
    [
        ({"cost": 0}, 0),
        ({"cost": {"total_cost": 0.5}}, 0.5),
        ({"cost": 0.5, "is_byok": True, "cost_details": {"upstream_inference_cost": 10}}, 10.5),
        *(({"cost": junk}, None) for junk in ("1", -1, True, float("nan"))),
    ],
)
def test_a_stated_cost(extra, cost):
    assert read({"content": "a"}, usage=USAGE | extra).cost_usd == cost


@pytest.mark.parametrize(
    ("usage", "tokens"),
    [
        (None, (None, None)),
        ({"prompt_tokens": 3, "completion_tokens": 0, "total_tokens": 3}, (3, 0)),
        ({"prompt_tokens": 3, "completion_tokens": 2, "total_tokens": 50}, (3, 47)),
        ({"prompt_tokens": "3", "completion_tokens": True}, (None, None)),
        ({"prompt_tokens": -1, "completion_tokens": 10**30}, (None, None)),
    ],
)
def test_usage(usage, tokens):
    reply = read({"content": "a"}, usage=usage)
    assert (reply.input_tokens, reply.output_tokens) == tokens


@pytest.mark.parametrize(("context", "status"), [(100, "ok"), (99, "truncated")])
def test_outgrowing_a_known_context_is_truncation(context, status):
    usage = {"prompt_tokens": 60, "completion_tokens": 40}
    assert read({"content": "a"}, usage=usage, context=context).status == status


@pytest.mark.parametrize(
    "body",
    [
        "",
        "<html>",
        "[]",
        '{"choices": []}',
        '{"choices": [{}]}',
        '{"choices": [{"message": {"content": ""}}]}',
        '{"error": {"message": "x"}}',
        '{"choices": [{"message": {"content": "a"}, "finish_reason": "error"}]}',
        pytest.param("[" * 100_000, id="deep"),
    ],
)
def test_a_body_without_a_reply(body):
    assert reply_in(body) is None


NAMES = st.sampled_from(["content", "type", "text", "thinking", "refusal", "prompt_tokens"])
JSON = st.recursive(
    st.none() | st.floats() | st.integers() | NAMES | st.text(st.characters(), max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(NAMES, inner, max_size=3),
    max_leaves=8,
)


@given(JSON, JSON, JSON)
def test_any_json_gives_text_that_can_be_stored(content, extra, usage):
    reply = read({"content": content, "refusal": extra, "reasoning": extra}, usage=usage)
    text = reply.text + (reply.reasoning or "")
    assert text.encode().decode() == text
