import json
import sqlite3
import zlib
from contextlib import closing

import diskcache
import pytest

from proofmill.errors import UserError
from proofmill.llm.cache.store import ReplyCache
from proofmill.llm.reply import Reply


def execute(bench, statement, *values):
    with closing(sqlite3.connect(bench.folder / "replies/cache.db")) as database, database:
        return database.execute(statement, values).fetchall()


def test_an_entry_of_the_first_format_stays_readable(bench):
    body = '{"choices": [{"message": {"content": "a"}}], "usage": {"prompt_tokens": 9}}'
    entry = {
        "key": bench.request().key,
        "body": body,
        "seconds": 1.5,
        "time": "2026-12-25T00:00:00+00:00",
        "identity": {"cache_as": "x"},
        "context": 8,
    }
    with diskcache.Cache(bench.folder / "replies") as store:
        store[entry["key"]] = zlib.compress(json.dumps(entry).encode())
    assert bench.ask() == Reply("a", "truncated", input_tokens=9, seconds=1.5, served_model="m")


@pytest.mark.parametrize("damage", ["substr(value, 1, 40)", "'text'", "null", "x''"])
def test_a_damaged_entry_is_warned_of_and_asked_again(bench, damage):
    bench.ask()
    execute(bench, f"update Cache set value = {damage}")
    assert bench.ask() == bench.ask()
    assert len(bench.server.requests) == 2
    [warning] = bench.warnings
    assert "damaged" in warning


def test_an_entry_under_the_wrong_key_is_not_used(bench):
    bench.ask("a")
    execute(bench, "update Cache set key = ?", bench.request("b").key)
    assert bench.ask("b").text == "re: b"


def test_a_pickled_entry_is_never_loaded(bench):
    bench.ask()
    [[packed]] = execute(bench, "select value from Cache")
    with diskcache.Cache(bench.folder / "replies") as store:
        # A bytearray is pickled, and would be a sound entry if it were ever unpickled.
        store[bench.request().key] = bytearray(packed)
    bench.ask()
    assert len(bench.server.requests) == 2


def test_large_replies_stay_in_the_database_and_nothing_is_evicted(bench):
    text = "".join(str(number**3) for number in range(20_000))
    bench.script(text)
    bench.ask("a")
    execute(bench, "update Settings set value = 1 where key = 'size_limit'")
    bench.ask("b")
    assert execute(bench, "select filename from Cache") == [(None,), (None,)]
    assert bench.ask("a").text == text


@pytest.mark.parametrize(
    ("file", "content", "advice"),
    [("format", "2", "Upgrade"), ("format", "", "Remove"), ("cache.db", "junk" * 99, "export")],
)
def test_an_unreadable_cache_is_refused_and_left_alone(bench, file, content, advice):
    path = bench.folder / "replies" / file
    path.parent.mkdir()
    path.write_text(content)
    with pytest.raises(UserError, match=advice):
        bench.ask()
    assert path.read_text() == content
    assert not bench.server.paths


def test_a_full_disk_ends_the_sending(bench):
    with closing(ReplyCache(bench.folder, bench)) as cache:
        cache.put()
    # diskcache applies such a setting as a pragma, and SQLite then reports a full disk.
    execute(bench, "insert into Settings values ('sqlite_max_page_count', 20)")
    bench.script("".join(str(number**3) for number in range(50_000)))

    async def scenario():
        for prompt in "abc":
            with pytest.raises(UserError, match="free space"):
                await bench.fetch(bench.request(prompt))

    bench.play(scenario)
    assert len(bench.server.requests) == 1
