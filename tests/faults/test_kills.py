"""`kill -9` at seeded moments of the work. PROOFMILL_TEST_KILLS sets how many times."""

import asyncio
import os
import random
import sqlite3
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import pytest

from proofmill.progress import Reporter
from proofmill.workspace import Workspace
from tests.support.faults import PATIENCE, tables_of, twin_of, wait_until

pytestmark = pytest.mark.slow

KILLS = int(os.environ.get("PROOFMILL_TEST_KILLS", "3"))
ACROSS_THE_STUDIES = """
    select
        (select count(*) from llm_calls),
        (select count(*) from logic_answers),
        (select sum(n) from logic_accuracy),
        (select count(*) from informal_proofs),
        (select count(*) from exam_answers),
        (select sum(max_points) from subject_points)
"""


def look(project):
    [row] = Workspace(project.root, Reporter()).snapshot().query(ACROSS_THE_STUDIES).rows
    return row


@contextmanager
def reading(project):
    seen, done = Counter(), threading.Event()

    def read():
        while not done.wait(0.25):
            seen[look(project)] += 1

    with ThreadPoolExecutor() as pool:
        reader = pool.submit(read)
        try:
            yield seen
        finally:
            done.set()
        reader.result()


def replies(project):
    with closing(sqlite3.connect(project.root / "cache/replies/cache.db")) as database:
        return database.execute("select count(*) from Cache").fetchone()[0]


def records(project):
    return {path.stat().st_mtime_ns for path in project.root.glob("warehouse/stages/*.json")}


def test_kills_lose_nothing_and_readers_see_only_whole_runs(studies, server, record_property):
    project, chance, answer = studies, random.Random(9), server.script
    in_flight = project.config["models.a"]["concurrency"]

    async def slowly(body):
        await asyncio.sleep(0.03)
        return answer(body)

    sections = [keys for name, keys in project.config.items() if name != "models.a"]
    limits = [keys.get("limit", 12) for keys in sections]
    for keys in sections:
        keys["limit"] = 2
    project.run()
    for keys, limit in zip(sections, limits, strict=True):
        keys["limit"] = limit
    before, old_replies, old_records = look(project), replies(project), len(records(project))
    twin = twin_of(project)
    twin.run()
    needed, stages = replies(twin) - old_replies, len(records(twin)) - old_records
    server.script = slowly
    server.requests.clear()
    sent_twice = []

    def kill_at(moment):
        """`moment` runs from 0 to 1, half by requests and half by stages."""
        had, sent, written = replies(project), len(server.requests), records(project)

        def due():
            asked, now = len(server.requests) - sent, records(project)
            progress = (had - old_replies + asked) / needed + (len(now) - old_records) / stages
            return (asked or now != written) and progress / 2 >= moment

        # Once every stage is stored, only a forced run has work to be killed in.
        force = ["--force"] if len(written) - old_records == stages else []
        with project.start("run", *force) as process:
            try:
                wait_until(due, process)
                time.sleep(chance.uniform(0, 0.05))
            finally:
                process.kill()
            process.communicate(timeout=PATIENCE)
        sent_twice.append(len(server.requests) - sent - (replies(project) - had))

    with reading(project) as seen:
        for part in range(KILLS):
            kill_at((part + chance.random()) / KILLS)
        project.run()

    assert tables_of(project) == tables_of(twin)
    assert before in seen
    assert set(seen) <= {before, look(twin)}
    assert max(sent_twice) <= in_flight
    assert len(server.requests) == needed + sum(sent_twice)
    statuses = Counter(status for (status,) in project.rows("select status from runs"))
    assert statuses["interrupted"] + statuses["complete"] == statuses.total() == KILLS + 2
    assert statuses["interrupted"] > KILLS / 2
    assert project.call("cache", "verify").status == 0
    figures = {"needed": needed, "sent_twice": sent_twice, "reads": seen.total(), **statuses}
    record_property("figures", figures)
