"""The training process. It reads one order, and ends when the run that started it does."""

import os
import sys
import threading

from proofmill.errors import UserError
from proofmill.training.protocol import Order, Progress


def main() -> None:
    order = Order.model_validate_json(sys.stdin.buffer.readline())
    threading.Thread(target=_end_with_the_run, daemon=True).start()
    # Libraries print too, and that must not get between the lines of progress.
    channel = os.fdopen(os.dup(sys.stdout.fileno()), "w", encoding="utf-8")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())

    def tell(progress: Progress) -> None:
        print(progress.model_dump_json(), file=channel, flush=True)

    from proofmill.training.lora import train

    try:
        train(order, tell)
    except (UserError, OSError) as error:
        tell(Progress(fault=str(error)))


def _end_with_the_run() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


if __name__ == "__main__":
    main()
