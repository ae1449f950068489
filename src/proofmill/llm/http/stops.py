"""What may not be sent for the rest of a run: anything to a model, or one field of a request."""

import asyncio
import json
from collections import defaultdict
from contextlib import suppress

from proofmill.llm.cell import Call
from proofmill.llm.http.traffic import Traffic
from proofmill.llm.reply import RequestFailed
from proofmill.llm.request import Request
from proofmill.llm.responses.failures import Failure

# A server may quote the prompt in its error, so one prompt's error may read like anything. A model
# or a field is stopped only if this many items agree, and nothing has been answered yet.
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
        self._accusers: defaultdict[_Scope, dict[str, str]] = defaultdict(dict)
        """The message that each item drew."""
        self._answered: set[_Scope] = set()
        self.traffic: defaultdict[str, Traffic] = defaultdict(Traffic)
        self._stopped: defaultdict[str, asyncio.Event] = defaultdict(asyncio.Event)

    def check(self, request: Request) -> None:
        """Raise if `request` may not be sent."""
        model = request.model
        if reason := self._reason_for_all or self._models.get(model.name) or model.fault:
            raise ModelStopped(reason)
        for field in request.params if self._fields else ():
            if reason := self._fields.get(_scope(request, field)):
                raise FieldRejected(reason, field)

    async def wait_for_turn(self, request: Request) -> None:
        """Like `check`. While a model stands accused, tries wait for those on the wire."""
        traffic = self.traffic[request.model.name]
        while reason := self._accusation(_scope(request, None)):
            if not traffic.tries:
                raise ModelStopped(reason)
            await traffic.next_landing()
        self.check(request)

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
        own = request.model.settings.params
        self._answered.add(_scope(request, None))
        self._answered.update(_scope(request, each) for each in request.params if each not in own)

    def weigh(self, call: Call, error: Rejected) -> RequestFailed:
        """The error to raise for `error`, having stopped whatever it proves to be hopeless."""
        failure, request, message = error.failure, call.request, str(error)
        if failure.kind != "stop":
            return error
        # A field of the model's own is in all its requests.
        field = None if failure.field in request.model.settings.params else failure.field
        scope = _scope(request, field)
        if not call.failed_before:
            self._accusers[scope][call.item_id] = message
        if field is None:
            is_quiet = not self.traffic[request.model.name].tries
            proven = failure.certain or (is_quiet and self._accusation(scope))
            return ModelStopped(message) if proven else error
        if self._accusation(scope):
            self._fields[scope] = message
        return FieldRejected(message, field)

    def _accusation(self, scope: _Scope) -> str | None:
        if scope in self._answered or len(self._accusers[scope]) < ITEMS_TO_AGREE:
            return None
        return next(reversed(self._accusers[scope].values()))


def _scope(request: Request, field: str | None) -> _Scope:
    value = json.dumps(request.params[field], sort_keys=True) if field else None
    return request.model.name, field, value
