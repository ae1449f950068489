import json
from contextlib import closing

import pytest

from proofmill.config.settings import Model
from proofmill.errors import UserError
from proofmill.llm.batch.by_hand import BatchOutput, write_requests
from proofmill.llm.cache.store import ReplyCache
from proofmill.llm.identity import resolve
from proofmill.llm.reply import user
from proofmill.llm.request import Request
from proofmill.progress import Reporter

LONG = "This model's maximum context length is 2048 tokens. However, your prompt has 3000."
FILTERED = {"status_code": 400, "body": {"error": {"code": "content_filter", "message": "No"}}}


@pytest.fixture
def cache(tmp_path):
    with closing(ReplyCache(tmp_path / "cache", Reporter())) as opened:
        yield opened


@pytest.fixture
def asked(tmp_path):
    model = resolve("a", Model(model="m"), tmp_path, tmp_path / "cache", None)
    return [Request(model, user(text), {"seed": 1}) for text in ("One?", "Two?")]


@pytest.fixture
def take_in(tmp_path, cache, asked):
    def store(text, encoding="utf-8"):
        path = tmp_path / "out.jsonl"
        path.write_bytes(text if isinstance(text, bytes) else text.encode(encoding))
        output = BatchOutput([path], cache)
        output.store(each for each in asked if not cache.get(each.key))
        return output

    return store


def completed(text="Café ∀", finish="stop"):
    choice = {"message": {"content": text}, "finish_reason": finish}
    return {"status_code": 200, "body": {"choices": [choice]}}


def line(request, response, error=None, **layout):
    fields = {"custom_id": request.key, "response": response, "error": error}
    return json.dumps(fields, ensure_ascii=False, **layout) + "\n"


def test_the_key_of_a_model_without_an_address_never_changes(asked):
    assert asked[0].model.identity == {"cache_as": "offline", "model": "m"}


@pytest.mark.parametrize(
    ("response", "status"),
    [(completed(), "ok"), (completed(finish="length"), "truncated"), (FILTERED, "refused")],
)
def test_the_models_own_failure_is_an_answer(take_in, cache, asked, response, status):
    output = take_in(line(asked[0], response) + line(asked[1], completed()))
    assert output.counts() == {"stored": 2}
    assert cache.get(asked[0].key).reply(asked[0]).status == status


@pytest.mark.parametrize(
    ("response", "error", "said"),
    [
        (completed(finish="abort"), None, "broke off"),
        (completed(finish="done"), None, "`finish_reasons`"),
        ({"status_code": 400, "body": None}, {"error": {"message": LONG}}, "larger context"),
        (
            {"status_code": 400, "body": None},
            {"object": "error", "message": LONG},
            "larger context",
        ),
        ({"status_code": 400, "body": None}, "Engine died", "HTTP 400: Engine died."),
        ({"status_code": 400, "body": None}, "Unsupported: seed", 'omit = ["seed"]'),
        ({"status_code": 200, "body": None}, None, "no reply"),
        (None, {"code": "batch_expired", "message": "Too late"}, "Too late."),
        (None, "Out of memory", "Out of memory."),
        (FILTERED, None, "No other prompt was answered"),
    ],
)
def test_any_other_failure_is_told_and_not_stored(take_in, cache, asked, response, error, said):
    [problem] = take_in(line(asked[0], response, error)).problems("failed")
    assert said in problem.message
    assert cache.get(asked[0].key) is None


def test_the_first_answer_stays_whatever_comes_before_or_after(take_in, cache, asked):
    tries = [None, completed("First"), completed("Second"), None]
    assert take_in("".join(line(asked[0], each) for each in tries)).counts() == {
        "stored": 1,
        "repeated": 3,
    }
    again = take_in(line(asked[0], completed("First")) + line(asked[0], completed("Third")))
    assert again.counts() == {"already here": 2}
    assert [each.place for each in again.problems("already here")] == ["line 2"]
    assert cache.get(asked[0].key).completion.text == "First"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("indent", [None, 2])
def test_a_file_may_be_saved_by_windows_or_jq(take_in, cache, asked, encoding, indent):
    text = "".join(line(each, completed("Café\u2028∀"), indent=indent) for each in asked)
    assert take_in(text.replace("\n", "\r\n"), encoding).counts() == {"stored": 2}
    assert cache.get(asked[1].key).completion.text == "Café\u2028∀"


def test_a_bad_byte_spoils_only_its_own_line(take_in, asked):
    mangled = line(asked[1], completed("Café")).encode("cp1252")
    cut = line(asked[1], completed()).encode().partition(b"\x88")[0]
    output = take_in(mangled + line(asked[0], completed()).encode() + cut)
    assert output.counts() == {"stored": 1, "broken": 2}
    assert "UTF-8" in output.problems("broken")[0].message


def test_the_input_is_not_taken_for_the_output(take_in, asked, tmp_path):
    write_requests(asked, tmp_path / "in.jsonl")
    problems = take_in((tmp_path / "in.jsonl").read_bytes()).problems("broken")
    assert [each.message for each in problems] == [
        "is a request. Import the batch's output instead."
    ] * 2


@pytest.mark.parametrize("status", [200.0, "200"])
def test_a_status_may_have_been_through_a_data_frame(take_in, asked, status):
    assert take_in(line(asked[0], completed() | {"status_code": status})).counts() == {"stored": 1}


def test_a_reply_with_a_declared_finish_reason_is_known_again(take_in, asked, tmp_path):
    settings = Model(model="m", finish_reasons={"done": "stop"})
    asked[0] = Request(resolve("a", settings, tmp_path, tmp_path, None), user("One?"))
    text = line(asked[0], completed(finish="done"))
    assert [take_in(text).counts() for _ in range(2)] == [{"stored": 1}, {"already here": 1}]


def test_an_empty_file_is_no_success(take_in):
    with pytest.raises(UserError, match="is empty"):
        take_in("\n")


def test_a_file_that_is_not_there_is_named(tmp_path, cache):
    with pytest.raises(UserError, match=r"none\.jsonl: cannot be read"):
        BatchOutput([tmp_path / "none.jsonl"], cache)
