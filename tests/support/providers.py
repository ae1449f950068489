"""Responses in the manner of real providers, and ways to deal them out."""

import itertools

from tests.support.model_server import failure, prompt_of

PRICE = {"input": 2.0, "output": 8.0}
KEY = "ab/cd+ef" * 4


def answer(text="True", finish="stop", read=100, written=10, **usage):
    choice = {"message": {"role": "assistant", "content": text}, "finish_reason": finish}
    counts = {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
    return failure(200, {"choices": [choice], "usage": counts | usage})


def error(status, message, headers=None, **fields):
    return failure(status, {"error": {"message": message, **fields}}, headers)


_ESCAPED_KEY = KEY.replace("/", "\\/").replace("+", "\\u002B")

RESPONSES = {
    "out_of_resources": answer("It looks true, given", "insufficient_system_resource"),
    "aborted": answer("True, if we", "abort"),
    "unknown_finish": answer("True, if we", "node_drained"),
    "context_ran_out": answer("It looks true, given", "model_length"),
    "repetition_guard": answer("True" + " ." * 30, None, 0, 0),
    "cap_as_400": error(400, "Unfinished, as max_tokens or model output limit was reached."),
    "schema_not_met": error(400, "Bad JSON.", code="json_validate_failed", failed_generation="{"),
    "cap_fills_window": error(
        400, "The maximum context length is 4096, so max_tokens cannot be 32000 after 90 of input."
    ),
    "over_length": error(400, "Input of 9000 tokens is longer than the model's context length."),
    "account_suspended": error(403, "Your account was suspended for breaking our usage policies."),
    "firewall": failure(403, "<html><title>Denied</title>Ask about your API key.</html>"),
    "guardrail": error(403, "A guardrail stopped this request.", code=403),
    "poison_rows": error(500, "Something went wrong."),
    "credit_in_flight": error(402, "Open requests hold your credit.", {"Retry-After": "1"}),
    "rolling_daily_limit": error(429, "Too many requests per day (RPD). Try again in 900ms."),
    "outage": error(503, "Busy."),
    "schema_rejected": error(400, "'minLength' is not permitted here.", param="response_format"),
    "spend_limit_as_400": error(400, "You are at your API usage limits until March."),
    "cause_in_metadata": error(
        400, "Upstream error", metadata={"raw": '{"error": {"message": "Recursive schemas fail."}}'}
    ),
    "cap_not_honoured": answer(
        written=2, total_tokens=8102, completion_tokens_details={"reasoning_tokens": 8000}
    ),
    "billed_but_empty": failure(
        200, {"choices": [], "usage": {"prompt_tokens": 100, "completion_tokens": 1000}}
    ),
    "slower_than_timeout": answer(written=4000),
    "cached_input": answer(read=2000, prompt_tokens_details={"cached_tokens": 1920}),
    "cache_writes": answer(read=2000, prompt_tokens_details={"cache_write_tokens": 2000}),
    "cost_given": answer(cost=0.001),
    "batch_price": answer(),
    "batch_not_yet_visible": error(404, "That batch is unknown."),
    "batch_queue_limit": failure(
        200,
        {
            "status": "failed",
            "errors": {
                "data": [{"code": "token_limit_exceeded", "message": "Full. Limit: 90,000 tokens."}]
            },
        },
    ),
    "escaped_key_echo": failure(
        200, f'{{"choices":[{{"finish_reason":"stop","message":{{"content":"{_ESCAPED_KEY}"}}}}]}}'
    ),
}


def for_some_prompts(response, chosen, otherwise="True"):
    """A script that gives `response`, every time, to the prompts whose number is `chosen`.

    Prompts are numbered from 0 as they first arrive.
    """
    numbers = {}

    def script(body):
        number = numbers.setdefault(prompt_of(body), len(numbers))
        return response if chosen(number) else otherwise

    return script


def for_some_tries(response, chosen):
    serial = itertools.count()
    return lambda body: response if chosen(next(serial)) else "True"


def statuses(project, table="logic_answers"):
    return dict(project.rows(f"select status, count(*) from {table} group by all"))


def last_cost(project):
    return project.value("select cost_usd from runs order by run_id desc limit 1")


def sent_by(project, server, *arguments, status=0):
    """How many tries one run makes."""
    before = len(server.requests)
    project.run(*arguments, status=status)
    return len(server.requests) - before
