import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from proofmill.llm.responses.failures import Response, classify


def error(message="x", **fields):
    return {"error": {"message": message, **fields}}


def judge(status, body="", headers=None):
    text = body if isinstance(body, str) else json.dumps(body)
    return classify(Response(status, text, headers or {}), {"temperature": 0, "max_tokens": 1000})


def gemini_quota(quota):
    details = [{"violations": [{"quotaId": quota}]}, {"retryDelay": "7s"}]
    return [error("You exceeded your current quota, check billing.", code=429, details=details)]


@pytest.mark.parametrize(
    ("status", "body", "kind"),
    [
        *((status, "", "lost") for status in (None, 200)),
        *((status, "", "server_error") for status in (408, 409, 500)),
        *((status, "", "unavailable") for status in (502, 503, 504, 529)),
        *((status, "", "stop") for status in (301, 401, 402, 404, 405)),
        *((status, "", "rejected") for status in (400, 403, 413, 422)),
        (200, "<html>Sign in to the network</html>", "server_error"),
        (200, {"choices": [], "usage": {"prompt_tokens": 5, "completion_tokens": 5}}, "aborted"),
        (429, error("Tokens per day (TPD) used up. Please try again in 4m2.5s."), "rate_limit"),
        (429, error("Tokens per day (TPD) used up. Please try again in 1h4m."), "stop"),
        (403, error("Blocked, as against our usage policies."), "rejected"),
        (403, error("This organization has been disabled by the content policy team."), "stop"),
        (403, error("Flagged by moderation.", flagged_input="My account is banned."), "refused"),
        (400, error("Your plan's max tokens quota was reached."), "rejected"),
        (500, error("The max_tokens in flight were reached."), "server_error"),
        (500, error("Context size has been exceeded."), "server_error"),
        (500, error("5000 tokens exceed the context of 4096."), "too_long"),
        (400, error("Throttled: too many tokens."), "rate_limit"),
        (400, error("The guardrail is unreachable."), "server_error"),
        (403, error("Access blocked.", code="content_policy_violation"), "refused"),
        (429, error("Over the limit per minute. You have 60, and 9000 per day."), "rate_limit"),
        (400, error("The monthly token limit was reached."), "rejected"),
        (400, error("Bad output.", failed_generation="invalid_api_key"), "unparsed"),
        (400, error("Maximum context length is 1000 tokens; you sent 1500."), "too_long"),
        (400, error("Maximum context length is 4096: 4000 in, 1000 for completion."), "too_long"),
        (400, error("Maximum context length is 1,024: 90 in, 1,000 for completion."), "stop"),
        (400, error("The model is only supported in v1/responses."), "stop"),
        (429, error(code="rate_limit_exceeded"), "rate_limit"),
        (429, gemini_quota("GenerateRequestsPerMinutePerProject"), "rate_limit"),
        (429, gemini_quota("GenerateRequestsPerDayPerProject"), "stop"),
        (429, error("Rate limit reached on requests per day (RPD)"), "stop"),
        (429, error("Request too large for m on tokens per min"), "rejected"),
        (429, error(type="insufficient_quota"), "stop"),
        (429, error(code="credit_balance_exhausted"), "stop"),
        (429, error(code="project_spend_limit_exceeded"), "stop"),
        (429, error(code="billing_not_active"), "stop"),
        (200, error(code=429), "rate_limit"),
        (200, error(code=401), "stop"),
        (400, [error("API key not valid. Please pass a valid API key.")], "stop"),
        (400, error("The model `x` does not exist."), "stop"),
        (400, {"error": "model 'x' not found"}, "stop"),
        (400, error(code="context_length_exceeded", param="messages"), "too_long"),
        (
            400,
            {"message": "This model's maximum context length is 9; lower max_tokens"},
            "too_long",
        ),
        (400, error("the request exceeds the available context size"), "too_long"),
        (400, [error("The input token count exceeds the maximum number of tokens")], "too_long"),
        (400, error(code="content_policy_violation"), "refused"),
        (400, error(code="content_filter"), "refused"),
        (400, error("Invalid value for 'messages'", param="messages"), "rejected"),
    ],
)
def test_kind(status, body, kind):
    assert judge(status, body).kind == kind


@pytest.mark.parametrize(
    ("body", "name"),
    [
        (error(param="temperature"), "temperature"),
        (error("Unsupported parameter: 'max_tokens', unlike temperature"), "max_tokens"),
        ([error('Invalid JSON payload received. Unknown name "temperature"')], "temperature"),
    ],
)
def test_a_rejected_parameter_is_named_in_the_mend(body, name):
    failure = judge(400, body)
    assert failure.kind == "stop"
    assert f'omit = ["{name}"]' in failure.advice


@pytest.mark.parametrize(
    ("headers", "body", "wait"),
    [
        ({"retry-after-ms": "250", "retry-after": "1"}, "", 0.25),
        ({"retry-after": "1.5"}, "", 1.5),
        ({"retry-after": "Wed, 21 Oct 2015 07:28:00 GMT"}, "", 0),
        ({}, gemini_quota("PerMinute"), 7),
        ({}, error("Please try again in 1m30.5s. See the docs."), 90.5),
        ({}, error("Please retry after 20 seconds."), 20),
        ({}, error("Try again in a moment."), None),
        *(({"retry-after": junk}, "", None) for junk in ("soon", "nan", "inf", "-1")),
    ],
)
def test_the_servers_wait(headers, body, wait):
    assert judge(429, body, headers).wait == wait


@pytest.mark.parametrize("after", ["901", "Fri, 01 Jan 2999 00:00:00 GMT"])
def test_a_very_long_wait_stops_the_model(after):
    assert judge(429, "", {"retry-after": after}).kind == "stop"


NAMES = st.sampled_from(["error", "message", "code", "param", "metadata", "raw", "usage", "detail"])
JSON = st.recursive(
    st.none() | st.floats() | st.integers() | NAMES | st.text(st.characters(), max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(NAMES, inner, max_size=3),
    max_leaves=10,
)


@given(st.sampled_from([200, 400, 403, 429, 500]), JSON)
def test_any_body_gives_a_failure_that_can_be_stored(status, body):
    detail = judge(status, json.dumps(body)).detail
    assert f"HTTP {status}" in detail.encode().decode()
