"""The training process. Its one argument is the file that holds its order."""

import os
import sys
from pathlib import Path

from proofmill.errors import UserError
from proofmill.training.protocol import Progress, TrainingOrder


def main() -> None:
    order = TrainingOrder.model_validate_json(Path(sys.argv[1]).read_bytes())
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


if __name__ == "__main__":
    main()
