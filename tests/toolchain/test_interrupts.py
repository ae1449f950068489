import asyncio
import subprocess
import sys

import pytest

from proofmill.toolchain.interrupts import run_interruptibly

CTRL_C = """
import asyncio, os, signal
import polars  # It installs a handler of Ctrl-C that no endless wait notices.
from proofmill.toolchain.interrupts import run_interruptibly

async def work():
    try:
        await asyncio.sleep(0.2)
        os.kill(os.getpid(), signal.SIGINT)
        await asyncio.sleep(10)
    except asyncio.CancelledError:
        await asyncio.sleep(0.2)
        print("wound down")
        raise

try:
    run_interruptibly(work())
except KeyboardInterrupt:
    print("interrupted")
"""


def test_ctrl_c_cancels_the_work_and_is_raised_once_it_has_wound_down():
    printed = subprocess.check_output([sys.executable, "-c", CTRL_C], text=True)
    assert printed == "wound down\ninterrupted\n"


def test_a_caller_may_have_an_event_loop_and_gets_the_error_of_the_work():
    async def work():
        raise ValueError("from the work")

    async def caller():
        run_interruptibly(work())

    with pytest.raises(ValueError, match="from the work"):
        asyncio.run(caller())
