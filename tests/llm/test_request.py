import hashlib
from datetime import datetime
from pathlib import Path

import pytest

from proofmill.config.settings import Model
from proofmill.llm.identity import ResolvedModel, current_period, resolve
from proofmill.llm.reply import user
from proofmill.llm.request import Request

URL = "http://127.0.0.1:8000/v1"


def request(prompt="hi", defaults=None, repeat=1, sample=0, name="m", period=None, **settings):
    model = Model(**{"base_url": URL, "model": "served", **settings})
    resolved = resolve(name, model, Path(), Path(), period)
    return Request(resolved, user(prompt), defaults, repeat, sample)


def test_the_key_never_changes():
    canonical = (
        rb'{"messages":[{"content":"\u61b2","role":"user"}],'
        rb'"model":{"base_url":"http://127.0.0.1:8000/v1","model":"served"},'
        rb'"params":{"temperature":0,"top_p":0.5},"period":"2026-W52","repeat":2,"sample":3}'
    )
    key = request("憲", {"top_p": 0.5, "temperature": 0.0}, 2, 3, period="2026-W52").key
    assert key == hashlib.sha256(canonical).hexdigest()


@pytest.mark.parametrize(
    "change",
    [
        {"prompt": "hi "},
        {"repeat": 2},
        {"sample": 1},
        {"period": "2026-W52"},
        {"model": "other"},
        {"base_url": "http://127.0.0.1:8001/v1"},
        {"params": {"temperature": 0}},
        {"defaults": {"seed": 1}},
    ],
)
def test_what_can_change_a_reply_changes_the_key(change):
    assert request(**change).key != request().key


@pytest.mark.parametrize(
    "change",
    [
        {"name": "renamed"},
        {"concurrency": 3, "timeout": 1, "retries": 0, "requests_per_minute": 5},
        {"api_key_env": "KEY", "headers": {"X-Team": "a"}, "query": {"api-version": "1"}},
        {"base_url": URL + "/"},
    ],
)
def test_other_settings_change_neither_key_nor_fingerprint(change):
    assert request(**change).key == request().key
    assert request(**change).model.fingerprint() == request().model.fingerprint()


@pytest.mark.parametrize("change", [{"params": {"seed": 1}}, {"omit": ["stop"]}, {"period": "x"}])
def test_fingerprint_follows_params_omit_and_period(change):
    assert request(**change).model.fingerprint() != request().model.fingerprint()


def test_cache_as_stands_for_the_address_but_never_for_the_model():
    moved = request(cache_as="a", base_url="http://127.0.0.1:1/v1")
    assert moved.key != request(cache_as="a", model="other").key
    assert moved.key == request(cache_as="a").key != request(cache_as="b").key


@pytest.mark.parametrize(
    ("settings", "sent"),
    [
        ({}, {"temperature": 0.4, "max_tokens": 9}),
        ({"params": {"temperature": 0}}, {"temperature": 0, "max_tokens": 9}),
        ({"omit": ["temperature"]}, {"max_tokens": 9}),
        (
            {"params": {"max_completion_tokens": 5}},
            {"temperature": 0.4, "max_completion_tokens": 5},
        ),
    ],
)
def test_a_models_params_win_over_defaults(settings, sent):
    assert request(defaults={"temperature": 0.4, "max_tokens": 9}, **settings).params == sent


@pytest.mark.parametrize(
    ("defaults", "params", "cap"),
    [({}, {}, 1024), ({"max_tokens": 9}, {}, 9), ({}, {"max_completion_tokens": 5}, 5)],
)
def test_a_local_model_always_has_a_cap_that_its_server_knows(defaults, params, cap):
    model = ResolvedModel("m", Model(local="x", params=params), "x")
    assert Request(model, user("hi"), defaults).params == {"max_tokens": cap}


def test_an_unresolvable_local_model_carries_its_fault(tmp_path):
    model = resolve("m", Model(local="./missing.gguf"), tmp_path, tmp_path, None)
    assert "missing.gguf" in model.fault


@pytest.mark.parametrize(
    ("refresh", "now", "period"),
    [
        ("never", "2026-12-25T12:00Z", None),
        ("daily", "2026-12-26T03:00+09:00", "2026-12-25"),
        ("weekly", "2026-12-25T12:00Z", "2026-W52"),
        ("weekly", "2027-01-01T12:00Z", "2026-W53"),
        ("weekly", "2027-01-04T00:00Z", "2027-W01"),
    ],
)
def test_periods_are_utc_days_and_iso_weeks(refresh, now, period):
    assert current_period(refresh, datetime.fromisoformat(now)) == period
