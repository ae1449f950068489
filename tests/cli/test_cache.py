import gzip
import json
import os
import random
import shutil
import sqlite3
import subprocess
from contextlib import closing

import duckdb
import pytest

from proofmill.files import digest
from proofmill.llm.cache import transfer
from proofmill.llm.cache.store import ReplyCache
from proofmill.llm.responses.entry import CacheEntry
from proofmill.progress import Reporter
from tests.support.model_server import failure
from tests.support.project import COMMAND, Project

pytestmark = pytest.mark.slow

HEADER = {"kind": "proofmill replies", "format": 1}
TINY = "owner/tiny@main"


def entry(name, text="yes", model="big"):
    return {
        "key": digest(name),
        "body": json.dumps({"choices": [{"message": {"content": text}}]}),
        "seconds": 1.5,
        "time": f"2020-01-{len(name):02}T00:00:00+00:00",
        "identity": {"base_url": "http://127.0.0.1:1/v1", "model": model},
        "context": None,
    }


def opened(project):
    return closing(ReplyCache(project.root / "cache", Reporter()))


def put(project, *entries):
    with opened(project) as cache:
        for each in entries:
            cache.put(CacheEntry(**each))


def held(project):
    with opened(project) as cache:
        return {row.key: row.entry and row.entry.as_json() for row in cache.scan()}


def spoil(project, name):
    with closing(sqlite3.connect(project.root / "cache/replies/cache.db")) as database, database:
        database.execute("update Cache set value = x'00' where key = ?", [digest(name)])


def lines(*values):
    return "".join(f"{v if isinstance(v, str) else json.dumps(v)}\n" for v in values).encode()


def files(project):
    return {path for path in project.root.rglob("*") if path.is_file() and path.name != "lock"}


def prune(project, *options):
    finished = project.call("cache", "prune", *options)
    assert finished.status == 0, finished.err
    return finished


@pytest.fixture
def here(tmp_path):
    return Project(tmp_path / "here")


@pytest.fixture
def there(tmp_path):
    return Project(tmp_path / "there")


@pytest.mark.parametrize("command", ["stats", "verify", "prune"])
def test_a_new_workspace_needs_no_upkeep(here, command):
    assert here.call("cache", command).status == 0


def test_stats_count_each_model_with_its_dates(here):
    put(here, entry("a"), entry("bbb"), entry("cc", model="small\x1b[2J"))
    rows = [line.split() for line in here.call("cache", "stats").out.splitlines()[2:4]]
    assert [(row[0], row[2], *row[4:]) for row in rows] == [
        ("big", "2", "2020-01-01", "2020-01-03"),
        ("small\\x1b[2J", "1", "2020-01-02", "2020-01-02"),
    ]


def test_stats_tell_tuned_models_apart(here):
    put(here, *(entry(name) | {"identity": {"training": name * 32}} for name in "ab"))
    rows = [line.split()[:3] for line in here.call("cache", "stats").out.splitlines()[2:4]]
    assert rows == [["(tuned)", "a" * 12, "1"], ["(tuned)", "b" * 12, "1"]]


def test_a_damaged_reply_is_named_is_not_exported_and_is_mended_by_an_import(here):
    put(here, entry("a"), entry("b"))
    here.call("cache", "export", "backup.gz")
    spoil(here, "a")

    verified, exported = here.call("cache", "verify"), here.call("cache", "export", "rest.gz")

    assert (verified.status, exported.status) == (1, 1)
    assert f"{digest('a')[:12]} is damaged" in verified.out
    assert "1 reply to rest.gz; 1 left out" in exported.out
    assert "Imported 1 reply; 1 already here" in here.call("cache", "import", "backup.gz").out
    assert here.call("cache", "verify").status == 0


def noise(number):
    """Text that does not compress: mostly within one page of the database, at times over many."""
    chance = random.Random(number)
    return chance.randbytes(9000 if number % 50 == 0 else 300).hex()


@pytest.mark.parametrize("where", [0, 0.01, 0.25, 0.5, 0.9])
def test_an_export_saves_every_sound_reply_of_a_damaged_database(here, where):
    entries = [entry("a", noise(number)) | {"key": digest(number)} for number in range(600)]
    put(here, *entries)
    path = here.root / "cache/replies/cache.db"
    with closing(sqlite3.connect(path)) as database:
        values = database.execute("select key, value from Cache").fetchall()
    content = bytearray(path.read_bytes())
    start = int(len(content) * where)
    content[start : start + 8192] = bytes(8192)
    path.write_bytes(content)
    surely_sound = {key for key, value in values if value in content}

    finished = here.call("cache", "export", "saved.gz")

    assert finished.status == 1
    assert "cache import saved.gz" in finished.err
    path.parent.rename(here.root / "aside")
    assert here.call("cache", "import", "saved.gz").status == 0
    saved = held(here)
    assert len(saved) >= 600 - 20
    assert surely_sound <= saved.keys()
    assert all(saved.get(each["key"], each) == each for each in entries)
    assert sum(each["key"] in saved for each in entries[::50]) >= 10


@pytest.mark.parametrize("killed", [False, True])
def test_an_export_reads_a_workspace_that_it_may_not_write_to(here, there, killed):
    with opened(there) as cache:
        cache.put(CacheEntry(**entry("a")), CacheEntry(**entry("b")))
        if not killed:
            cache.close()
        shutil.copytree(
            there.root / "cache", here.root / "cache", ignore=lambda *_: ["cache.db-shm"]
        )
    here.save()
    for path in (here.root, *here.root.rglob("*")):
        path.chmod(path.stat().st_mode & ~0o222)
    before = files(here)
    # Root may write anywhere, unless it gives that up.
    unprivileged = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    command = [*unprivileged, COMMAND, "-C", here.root, "cache", "export", "../all.gz"]
    finished = subprocess.run(command, capture_output=True, text=True)
    assert (finished.returncode, finished.stdout) == (0, "Wrote 2 replies to ../all.gz.\n")
    assert files(here) == before


def test_a_reply_of_any_size_can_be_exported_and_imported(here, there):
    put(here, entry("a", "憲" * 6_000_000))
    assert here.call("cache", "export", "../all.gz").status == 0
    assert there.call("cache", "import", "../all.gz").status == 0
    assert held(there) == held(here)


def test_an_import_adds_replies_and_revisions_and_replaces_neither(here, there):
    put(here, entry("a", "憲法\u2028\n"), entry("b", "theirs"))
    put(there, entry("b", "ours"))
    record = {TINY: ["", "a" * 40], "owner/other@main": ["", "b" * 40], "/my/file": ["s", "d"]}
    here.write("cache/local-models.json", json.dumps(record))
    own = there.write("cache/local-models.json", json.dumps({TINY: ["", "c" * 40]}))
    assert here.call("cache", "export", "../all.gz").status == 0
    assert "already exists" in here.call("cache", "export", "../all.gz").err

    finished = there.call("cache", "import", "../all.gz")

    assert finished.status == 0
    assert f'revision = "{"a" * 40}"' in finished.err
    assert list(held(there).values()) == [entry("b", "ours"), entry("a", "憲法\u2028\n")]
    assert json.loads(own.read_text()) == {TINY: ["", "c" * 40], "owner/other@main": ["", "b" * 40]}


def test_bad_lines_are_named_and_the_rest_is_imported(here, monkeypatch):
    monkeypatch.setattr(transfer, "MAX_LINE", 1000)
    changes = [{"key": "../x"}, {"body": "{}"}, {"time": "noon"}, {"seconds": float("nan")}]
    bad = ["{", "[]", entry("long", "x" * 5000), *(entry("c") | each for each in changes)]
    text = lines(HEADER, entry("a"), *bad, "", entry("b")).replace(b"\n", b"\r\n")
    here.write("unpacked.jsonl", b"\xef\xbb\xbf" + text)

    finished = here.call("cache", "import", "unpacked.jsonl")

    assert finished.status == 2
    assert "7 bad lines" in finished.out
    assert all(f"unpacked.jsonl, line {number}: " in finished.err for number in range(3, 10))
    assert list(held(here)) == [digest("a"), digest("b")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "not written by"),
        (b"\x80\x04\x95", "not written by"),
        (lines(HEADER | {"format": 2}, entry("a")), "Upgrade Proofmill"),
        (lines(HEADER | {"revisions": {TINY: "../x"}}, entry("a")), "revisions are damaged"),
        (gzip.compress(lines(HEADER, entry("a"), entry("b")))[:-12], "cut short"),
        (gzip.compress(lines(HEADER, entry("a")), 0).replace(b"yes", b"yet"), "damaged"),
    ],
    ids=["empty", "binary", "newer", "revision", "cut", "altered"],
)
def test_a_file_that_cannot_be_trusted_imports_nothing(here, content, message):
    here.write("in.gz", content)
    finished = here.call("cache", "import", "in.gz")
    assert (finished.status, message in finished.err, held(here)) == (2, True, {})


def test_another_workspace_runs_on_imported_replies(project, there, server):
    project.run()
    assert "Warehouse: 1 run from" in project.call("cache", "stats").out
    project.call("cache", "export", "../all.gz")
    there.config = project.config
    there.call("cache", "import", "../all.gz")
    there.run()
    assert len(server.requests) == 6
    assert there.sql("from llm_calls") == project.sql("from llm_calls")


def test_prune_says_first_and_then_removes_only_what_no_kept_run_needs(project, server):
    for limit in (8, 6, 4):
        project.config["logic.aac"]["limit"] = limit
        project.run()
    strangers = ["labels/human/1.json", "data/llm_calls/mine.parquet", "stages/notes.json", "a.tmp"]
    strangers = {project.write(f"warehouse/{name}", "mine") for name in strangers}
    strangers |= {project.write("cache/batches/a.json", "{}"), *project.root.rglob("empty-*")}
    litter = {project.write(f"warehouse/{name}", "") for name in (f".{'0' * 32}.tmp", "damaged/x")}
    for path in strangers | litter:
        os.utime(path, (0, 0))
    before = files(project)

    listed = prune(project, "--keep-runs", 1, "--replies")
    assert files(project) == before
    assert {("runs", "2"), ("replies", "4")} <= {
        (*line.split()[:2],) for line in listed.out.splitlines()
    }
    prune(project, "--keep-runs", 1, "--older-than", 1, "--yes")
    assert before - files(project) == litter

    (project.root / "warehouse/data/llm_calls/mine.parquet").unlink()
    strangers = {path for path in strangers if path.name != "mine.parquet"}
    with duckdb.connect(str(project.root / "warehouse/proofmill.duckdb")) as session:
        history = "select n from history.logic_accuracy order by run_id"
        assert session.sql(history).fetchall() == [(8,), (6,), (4,)]
        prune(project, "--keep-runs", 2, "--replies", "--yes")
        assert (session.sql(history).fetchall(), len(held(project))) == ([(6,), (4,)], 6)
        prune(project, "--older-than", 0, "--yes")
        assert (session.sql(history).fetchall(), len(held(project))) == ([(4,)], 6)
    assert strangers <= files(project)
    assert len(list(project.root.glob("warehouse/data/logic_answers/*"))) == 2
    assert project.call("cache", "verify").status == 0
    assert "Up to date" in project.run().err
    assert len(server.requests) == 8


@pytest.mark.parametrize("content", ["", "text,label\n"])
def test_a_source_that_is_empty_for_one_run_loses_no_replies(project, server, content):
    for name in "ab":
        project.write(f"own/{name}.csv", f"text,label\nCase {name}.,true\n")
    project.config["logic.aac"]["source"] = "own"
    project.run()
    whole = (project.root / "own/b.csv").read_text()
    project.write("own/b.csv", content)
    assert "partial" in project.run(status=2).err

    prune(project, "--replies", "--yes")
    refused = project.call("cache", "prune", "--replies", "--keep-runs", 1, "--yes")

    assert (refused.status, "'aac' on whole sources" in refused.err) == (2, True)
    project.write("own/b.csv", whole)
    project.run("--force")
    assert len(server.requests) == 2


def test_prune_keeps_replies_that_no_run_has_had_the_chance_to_use(project, server):
    project.config["logic.other"] = {"models": "a", "methods": "cot", "limit": 2}
    put(project, entry("unused"))
    project.run("--only", "aac")
    assert "'other'" in project.call("cache", "prune", "--replies", "--yes").err
    server.script = lambda body: "True" if len(server.requests) == 7 else failure(400)
    project.run(status=1)
    put(project, entry("imported, or paid for by a killed run of the other experiment"))
    project.run("--only", "aac")
    before = held(project).keys()

    prune(project, "--replies", "--yes")

    assert before - held(project).keys() == {digest("unused")}
    prune(project, "--keep-runs", 1, "--yes")
    assert project.rows("select experiment, n from logic_accuracy") == [("aac", 6), ("other", 1)]
