"""Records the batches that may be running, so that no run pays for one twice.

Creating a batch has no idempotency key. So a batch is recorded before it is created, with a token
by which it can be found on the server.
"""

import uuid
from pathlib import Path

from pydantic import BaseModel, Field, JsonValue, ValidationError

from proofmill.config.settings import Model, Price
from proofmill.errors import UserError
from proofmill.files import write_atomically


class BatchOrder(BaseModel):
    """The record of one batch. Fields may be added with a default, but never renamed or removed.

    It names no key variable, so a cache from someone else cannot send a key anywhere.
    """

    token: str = Field(default_factory=lambda: uuid.uuid4().hex, pattern=r"^[0-9a-f]{32}$")
    """It is sent in the batch's metadata, so the batch can be found if its id was never saved."""
    model_name: str
    address: str
    identity: JsonValue
    price: Price | None
    requests: dict[str, tuple[int, int]]
    """The most tokens that each may read and write, by cache key."""
    file_id: str = ""
    ordered_at: float = 0
    """When creation was last tried, in seconds since 1970."""
    batch_id: str | None = None


def address_of(model: Model) -> str:
    return model.cache_as or model.base_url or ""


class Journal:
    """The folder that holds a file for each batch that has not been collected yet."""

    def __init__(self, cache_dir: Path) -> None:
        self._folder = cache_dir / "batches"

    def path(self, order: BatchOrder) -> Path:
        return self._folder / f"{order.token}.json"

    def orders(self) -> list[BatchOrder]:
        return [_read(path) for path in sorted(self._folder.glob(f"{'[0-9a-f]' * 32}.json"))]

    def save(self, order: BatchOrder) -> None:
        try:
            write_atomically(self.path(order), order.model_dump_json())
        except OSError as error:
            raise UserError(
                f"Cannot record a batch in {self._folder} ({error}). Check the disk's free "
                "space and the folder's permissions, then run again."
            ) from error

    def remove(self, order: BatchOrder) -> None:
        self.path(order).unlink(missing_ok=True)


def _read(path: Path) -> BatchOrder:
    try:
        return BatchOrder.model_validate_json(path.read_bytes())
    except ValidationError:
        raise UserError(
            f"{path} is damaged. It records a batch that may be paid for. Restore it from a "
            "backup, or remove it to send those requests again."
        ) from None
