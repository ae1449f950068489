"""Turns Ctrl-C and SIGTERM into an orderly cancellation.

Python's own `KeyboardInterrupt` could land between a reply's arrival and its storing. A
cancellation lands only at an `await`.
"""

import asyncio
import signal
import threading
from collections.abc import Callable, Coroutine, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress

_WAKE_SECONDS = 0.1  # Once Polars is loaded, Ctrl-C does not break a wait that has no timeout.


def run_interruptibly(work: Coroutine[object, object, None]) -> None:
    """Run `work` on an event loop in another thread, so the caller may have a loop of its own.

    Whatever interrupts the caller, such as Ctrl-C or a timeout, cancels `work`, and is raised
    once `work` has ended.
    """
    loop = asyncio.new_event_loop()
    task = loop.create_task(work)

    def run_loop() -> None:
        with asyncio.Runner(loop_factory=lambda: loop) as runner:
            runner.run(asyncio.wait([task]))

    def cancel() -> None:
        with suppress(RuntimeError):  # The loop is closed if the work has ended.
            loop.call_soon_threadsafe(task.cancel)

    pool = ThreadPoolExecutor(1)
    try:
        running = pool.submit(run_loop)
        while not running.done():
            wait([running], _WAKE_SECONDS)
    finally:
        with _on_interrupt(cancel):  # A second Ctrl-C must not leave the work running.
            cancel()
            pool.shutdown()
    task.result()


async def finishes(work: Coroutine[object, object, None]) -> bool:
    """Await `work`, and return whether it ended by itself. A signal cancels it."""
    loop = asyncio.get_running_loop()
    task = loop.create_task(work)
    with _on_interrupt(lambda: loop.call_soon_threadsafe(task.cancel)):
        await asyncio.wait([task])
    if task.cancelled():
        return False
    task.result()
    return True


@contextmanager
def _on_interrupt(action: Callable[[], object]) -> Iterator[None]:
    if threading.current_thread() is not threading.main_thread():
        yield  # Only the main thread gets signals.
        return
    signals = (signal.SIGINT, signal.SIGTERM)
    before = {each: signal.signal(each, lambda *_: action()) for each in signals}
    try:
        yield
    finally:
        for each, handler in before.items():
            signal.signal(each, handler)
