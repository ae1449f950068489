import os
from dataclasses import replace

import pytest

from proofmill.engine.workers import shards
from proofmill.errors import Problem
from proofmill.extend.job import Job
from proofmill.llm.prompts import Prompts
from proofmill.warehouse.frames import store_rows
from proofmill.warehouse.manifest import StageId
from proofmill.warehouse.schema import INTEGER, REPEAT, TEXT, Column, Table
from proofmill.warehouse.store import Store

ID = Column("id", TEXT, "")
ITEMS = Table("items", "", (ID, Column("size", INTEGER, "")), key=("id",))
DRAWS = Table("draws", "", (REPEAT, ID), key=("repeat", "id"))
SIZES = Table("sizes", "", (REPEAT, *ITEMS.columns), key=("repeat", "id"))
STAGE = StageId(stage="sizes")


def job_of(folder, items, repeats):
    store, ids = Store(folder), [f"item {n}" for n in range(items)]
    rows = {
        ITEMS: [{"id": each, "size": size} for size, each in enumerate(ids)],
        DRAWS: [{"repeat": repeat, "id": each} for repeat in range(repeats) for each in ids],
    }
    inputs = {t: [store.path(t.name, store_rows(store, t, STAGE, rows[t]))] for t in rows}
    return Job(STAGE, folder, inputs, [SIZES], [], Prompts({}))


def sizes(job):
    if job.read(ITEMS)["size"].eq(1).any():
        job.report([Problem("", "", "Only one.")])
        job.missing += 1
    return job.store({SIZES: job.read(DRAWS).join(job.read(ITEMS), on="id")})


@pytest.fixture(autouse=True)
def small_shards(monkeypatch):
    monkeypatch.setattr(shards, "ROWS", 10)


@pytest.mark.parametrize(("items", "repeats", "count"), [(0, 1, 1), (10, 1, 1), (6, 2, 2)])
def test_the_longest_input_decides_the_count(tmp_path, items, repeats, count):
    assert shards.count(job_of(tmp_path, items, repeats)) == count


@pytest.mark.parametrize(("items", "repeats"), [(40, 2), (2, 30)], ids=["even", "empty shards"])
def test_joined_shards_are_the_bytes_of_the_whole(tmp_path, items, repeats):
    job = job_of(tmp_path / "it's [a]=1", items, repeats)
    whole = sizes(replace(job, problems=[]))

    with shards.scratch_folder(job.warehouse) as folder:
        parts = [sizes(each) for each in shards.split(job, "id", folder)]
        assert shards.join(job, parts, folder) == whole
    assert not folder.exists()


def test_an_item_goes_to_the_same_shard_in_every_version(tmp_path):
    jobs = shards.split(job_of(tmp_path, 6, 5), "id", tmp_path)
    assert [list(each.read(ITEMS)["size"]) for each in jobs] == [[2, 3, 5], [0, 1, 4], []]


def test_only_what_a_killed_run_left_long_ago_is_cleared(tmp_path):
    old, young = tmp_path / "shards/old", tmp_path / "shards/young"
    for each in (old, young):
        each.mkdir(parents=True)
    os.utime(old, (0, 0))
    with shards.scratch_folder(tmp_path):
        assert (old.exists(), young.exists()) == (False, True)
