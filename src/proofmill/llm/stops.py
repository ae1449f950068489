"""What may not be sent for the rest of a run: anything to a model, or one field of a request."""

import asyncio
import json
from collections import defaultdict
from contextlib import suppress

from proofmill.llm.cell import Call
from proofmill.llm.failures import Failure
from proofmill.llm.reply import RequestFailed
from proofmill.llm.request import Request

# A server may quote the prompt in its error, so one prompt's error may read like anything.
ITEMS_TO_AGREE = 3

_Scope = tuple[str, str | None, str | None]
"""A model's name, and a field with its value unless the whole model is meant."""


class ModelStopped(RequestFailed):
    """No request to this model can succeed in this run."""


class FieldRejected(RequestFailed):
    """The server does not take a field that the method set."""

    def __init__(self, message: str, field: str) -> None:
        super().__init__(message)
        self.field = field


class Rejected(RequestFailed):
    """This request failed for good. It takes a `Stops` to say how far that reaches."""

    def __init__(self, message: str, failure: Failure) -> None:
        super().__init__(message)
        self.failure = failure


class Stops:
    def __init__(self) -> None:
        self._reason_for_all: str | None = None
        self._models: dict[str, str] = {}
        self._fields: dict[_Scope, str] = {}
        self._accusers: dict[_Scope, set[str]] = {}
        self._stopped: defaultdict[str, asyncio.Event] = defaultdict(asyncio.Event)

    def check(self, request: Request) -> None:
        """Raise if `request` may not be sent."""
        model = request.model
        if reason := self._reason_for_all or self._models.get(model.name) or model.fault:
            raise ModelStopped(reason)
        for field in request.params if self._fields else ():
            if reason := self._fields.get(_scope(request, field)):
                raise FieldRejected(reason, field)

    def has_stopped(self, name: str) -> bool:
        return bool(self._reason_for_all) or name in self._models

    def stop(self, name: str, reason: str) -> None:
        """End every request that is waiting. Those on the wire are paid for, and may finish."""
        self._models.setdefault(name, reason)
        self._stopped[name].set()

    def stop_all(self, reason: str) -> None:
        self._reason_for_all = reason
        for event in self._stopped.values():
            event.set()

    async def sleep(self, request: Request, seconds: float) -> None:
        """A stop of the request's model cuts it short."""
        self.check(request)
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._stopped[request.model.name].wait()

    def answered(self, request: Request) -> None:
        for field in (None, *request.params) if self._accusers else ():
            self._accusers.pop(_scope(request, field), None)

    def weigh(self, call: Call, error: Rejected) -> RequestFailed:
        """The error to raise for `error`, having stopped whatever it proves to be hopeless."""
        failure, request, message = error.failure, call.request, str(error)
        if failure.kind != "stop":
            return error
        # A field of the model's own is in all its requests.
        field = None if failure.field in request.model.settings.params else failure.field
        accusers = self._accusers.setdefault(_scope(request, field), set())
        if not call.failed_before:
            accusers.add(call.item_id)
        proven = failure.certain or len(accusers) >= ITEMS_TO_AGREE
        if field is None:
            return ModelStopped(message) if proven else error
        if proven:
            self._fields[_scope(request, field)] = message
        return FieldRejected(message, field)


def _scope(request: Request, field: str | None) -> _Scope:
    value = json.dumps(request.params[field], sort_keys=True) if field else None
    return request.model.name, field, value
