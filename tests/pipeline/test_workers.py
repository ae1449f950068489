import asyncio

import pytest

from proofmill.pipeline import workers


@pytest.mark.parametrize(("memory", "side_by_side"), [(0, 4), (4, 2), (99, 1)])
def test_stages_run_side_by_side_as_far_as_cpus_and_memory_go(monkeypatch, memory, side_by_side):
    monkeypatch.setattr(workers, "_usable_memory", lambda: 10)
    monkeypatch.setattr(workers.loky, "cpu_count", lambda: 4)
    running, peaks = set(), []

    async def stage(pool, name):
        async with pool.room_for(memory):
            running.add(name)
            await asyncio.sleep(0.01)
            peaks.append(len(running))
            running.remove(name)

    async def stages():
        pool = workers.Workers()
        await asyncio.gather(*(stage(pool, name) for name in range(9)))

    asyncio.run(stages())
    assert (len(peaks), max(peaks)) == (9, side_by_side)
