import json

import pytest

from proofmill.llm.failures import Response, classify


def error(message="x", **fields):
    return {"error": {"message": message, **fields}}


def judge(status, body="", headers=None):
    text = body if isinstance(body, str) else json.dumps(body)
    return classify(Response(status, text, headers or {}), ["temperature", "max_tokens"])


def gemini_quota(quota):
    details = [{"violations": [{"quotaId": quota}]}, {"retryDelay": "7s"}]
    return [error("You exceeded your current quota, check billing.", code=429, details=details)]


@pytest.mark.parametrize(
    ("status", "body", "action"),
    [
        *((status, "", "retry") for status in (None, 200, 408, 409, 500, 503, 529)),
        *((status, "", "stop") for status in (301, 401, 402, 403, 404, 405)),
        *((status, "", "skip") for status in (400, 413, 422)),
        (429, error(code="rate_limit_exceeded"), "rate_limit"),
        (429, gemini_quota("GenerateRequestsPerMinutePerProject"), "rate_limit"),
        (429, gemini_quota("GenerateRequestsPerDayPerProject"), "stop"),
        (429, error("Rate limit reached on requests per day (RPD)"), "stop"),
        (429, error("Request too large for m on tokens per min"), "skip"),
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
        (400, error("Invalid value for 'messages'", param="messages"), "skip"),
    ],
)
def test_action(status, body, action):
    assert judge(status, body).action == action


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
    assert failure.action == "stop"
    assert f'omit = ["{name}"]' in failure.mend


@pytest.mark.parametrize(
    ("headers", "body", "wait"),
    [
        ({"retry-after-ms": "250", "retry-after": "1"}, "", 0.25),
        ({"retry-after": "1.5"}, "", 1.5),
        ({"retry-after": "Wed, 21 Oct 2015 07:28:00 GMT"}, "", 0),
        ({}, gemini_quota("PerMinute"), 7),
        *(({"retry-after": junk}, "", None) for junk in ("soon", "nan", "inf", "-1")),
    ],
)
def test_the_servers_wait(headers, body, wait):
    assert judge(429, body, headers).wait == wait


@pytest.mark.parametrize("after", ["901", "Fri, 01 Jan 2999 00:00:00 GMT"])
def test_a_very_long_wait_stops_the_model(after):
    assert judge(429, "", {"retry-after": after}).action == "stop"
