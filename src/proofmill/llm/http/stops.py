"""Stops requests that cannot succeed in this run: all to a model, or all that send some field.

A model is stopped with one message, while the other models go on. It is stopped at once by a bad
key, an account without credit, an exhausted daily quota, a demand to wait too long, or an address
that never connects.

Some errors could also be caused by a single prompt: an unknown model, a model without a chat
endpoint, a closed account, a rejected parameter, or a token cap that fills the context. These stop
the model only when several items have met the error and none has been answered.

If the server rejects a field that a method adds, such as the schema of `+schema`, only the requests
with that field are stopped. A schema is first tried again without `minLength` and similar bounds.
"""

import asyncio
import json
from collections import defaultdict
from contextlib import suppress

from proofmill.llm.cell import Call
from proofmill.llm.http.credentials import Credentials
from proofmill.llm.http.traffic import TriesInFlight
from proofmill.llm.reply import RequestFailed
from proofmill.llm.request import Request
from proofmill.llm.responses.failures import FailedTry

# A server may quote the prompt in its error, so one prompt's error may read like anything. A model
# or a field is stopped only if this many items agree, and nothing has been answered yet.
ITEMS_TO_AGREE = 3
"""Items that must meet such an error before the model or the field is stopped."""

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
    """This request failed for good. `Stops.escalate` decides whether others will fail too."""

    def __init__(self, failure: FailedTry, credentials: Credentials) -> None:
        super().__init__(credentials.safe_message(failure))
        self.failure = failure


class Stops:
    """The models and request fields that a run has given up on, and the evidence against others."""

    def __init__(self) -> None:
        self.reason_for_all: str | None = None
        self._models: dict[str, str] = {}
        self._fields: dict[_Scope, str] = {}
        self._complaints: defaultdict[_Scope, dict[str, str]] = defaultdict(dict)
        """The message that each item drew."""
        self._answered: set[_Scope] = set()
        self.traffic: defaultdict[str, TriesInFlight] = defaultdict(TriesInFlight)
        self._stopped: defaultdict[str, asyncio.Event] = defaultdict(asyncio.Event)

    def check(self, request: Request) -> None:
        """Raise `ModelStopped` or `FieldRejected` if `request` may not be sent."""
        model = request.model
        if reason := self.reason_for_all or self._models.get(model.name) or model.fault:
            raise ModelStopped(reason)
        for field in request.params if self._fields else ():
            if reason := self._fields.get(_scope(request, field)):
                raise FieldRejected(reason, field)

    async def wait_for_turn(self, request: Request) -> None:
        """Like `check`, but if the model may have to stop, first wait for the tries in flight."""
        traffic = self.traffic[request.model.name]
        while reason := self._agreed_complaint(_scope(request, None)):
            if not traffic.count:
                raise ModelStopped(reason)
            await traffic.wait_for_one()
        self.check(request)

    def has_stopped(self, name: str) -> bool:
        return bool(self.reason_for_all) or name in self._models

    def stop(self, name: str, reason: str) -> None:
        """End the model's waiting requests. Those in flight are paid for, and may finish."""
        self._models.setdefault(name, reason)
        self._stopped[name].set()

    def stop_all(self, reason: str) -> None:
        self.reason_for_all = reason
        for event in self._stopped.values():
            event.set()

    async def sleep(self, request: Request, seconds: float) -> None:
        """Sleep for `seconds`, or until the request's model is stopped."""
        self.check(request)
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._stopped[request.model.name].wait()

    def answered(self, request: Request) -> None:
        """Note that the request's model and fields work, so that no later error stops them."""
        own = request.model.settings.params
        self._answered.add(_scope(request, None))
        self._answered.update(_scope(request, each) for each in request.params if each not in own)

    def escalate(self, call: Call, error: Rejected) -> RequestFailed:
        """Stop whatever `error` shows to be hopeless, and return the error to raise for it."""
        failure, request, message = error.failure, call.request, str(error)
        if failure.kind != "stop":
            return error
        # A field of the model's own is in all its requests.
        field = None if failure.field in request.model.settings.params else failure.field
        scope = _scope(request, field)
        if not call.failed_before:
            self._complaints[scope][call.item_id] = message
        if field is None:
            is_quiet = not self.traffic[request.model.name].count
            proven = failure.certain or (is_quiet and self._agreed_complaint(scope))
            return ModelStopped(message) if proven else error
        if self._agreed_complaint(scope):
            self._fields[scope] = message
        return FieldRejected(message, field)

    def _agreed_complaint(self, scope: _Scope) -> str | None:
        """Return the last error message, if enough items got one and nothing was answered."""
        if scope in self._answered or len(self._complaints[scope]) < ITEMS_TO_AGREE:
            return None
        return next(reversed(self._complaints[scope].values()))


def _scope(request: Request, field: str | None) -> _Scope:
    value = json.dumps(request.params[field], sort_keys=True) if field else None
    return request.model.name, field, value
