import asyncio

import pytest

from proofmill.engine.workers.semaphore import MemorySemaphore


def peaks_of(room, memory, meanwhile=None):
    running, peaks = set(), []

    async def stage(name):
        async with room.taken(memory):
            running.add(name)
            await asyncio.sleep(0.01)
            peaks.append(len(running))
            running.remove(name)

    async def stages():
        await asyncio.gather(*map(stage, range(9)), *([meanwhile()] if meanwhile else []))

    asyncio.run(stages())
    return len(peaks), max(peaks)


@pytest.mark.parametrize(("memory", "side_by_side"), [(0, 4), (4, 2), (99, 1)])
def test_stages_run_side_by_side_as_far_as_cpus_and_memory_go(memory, side_by_side):
    assert peaks_of(MemorySemaphore(4, memory=14), memory) == (9, side_by_side)


def test_stages_that_wait_begin_when_workers_join():
    room = MemorySemaphore(1)
    assert peaks_of(room, 0, lambda: room.resize(9)) == (9, 9)


def test_a_stage_that_is_cancelled_as_its_turn_comes_passes_the_turn_on():
    async def stages():
        room = MemorySemaphore(1)

        async def stage():
            async with room.taken(0):
                return "ran"

        async with room.taken(0):
            first, second = asyncio.create_task(stage()), asyncio.create_task(stage())
            await asyncio.sleep(0)
        first.cancel()
        return await asyncio.wait_for(second, 30)

    assert asyncio.run(stages()) == "ran"
