"""Ctrl-C and SIGTERM as an orderly cancellation."""

import asyncio
import signal
import threading
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager


@contextmanager
def on_interrupt(action: Callable[[], object]) -> Iterator[None]:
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


async def finishes(work: Coroutine[object, object, None]) -> bool:
    """Await `work`, and say whether it ended by itself. A signal cancels it at an `await`.

    Python's own `KeyboardInterrupt` could land between a reply's arrival and its storing.
    """
    loop = asyncio.get_running_loop()
    task = loop.create_task(work)
    with on_interrupt(lambda: loop.call_soon_threadsafe(task.cancel)):
        await asyncio.wait([task])
    if task.cancelled():
        return False
    task.result()
    return True
