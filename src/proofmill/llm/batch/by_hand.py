"""Writes a batch's input for the user to run anywhere, and stores the output that comes back."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from proofmill.config.settings import Model
from proofmill.errors import BadFile, Problem, UserError
from proofmill.files import replacing
from proofmill.llm.batch.files import is_request_line, request_line, response_in
from proofmill.llm.cache.store import ReplyCache
from proofmill.llm.http.credentials import Credentials
from proofmill.llm.request import Request
from proofmill.llm.responses.completion import read_completion
from proofmill.llm.responses.entry import CacheEntry
from proofmill.llm.responses.failures import FailedTry, Response
from proofmill.llm.responses.judging import judge
from proofmill.llm.responses.loose_json import as_object, parse_json
from proofmill.reading.json_items import ItemProblem, json_items

Fate = Literal["stored", "already here", "repeated", "failed", "foreign", "broken"]

# A reply that is already here may be one that the server broke off, and so still be wanted.
_UNJUDGED = ("foreign", "already here")
_FOREIGN = (
    "answers no request of this workspace, or of the experiments that --only names. If a prompt, "
    "a source or the config has changed since the export, change it back and import again."
)
_NOT_OUTPUT = "is not batch output, which has a `custom_id` and a `response` or an `error`."
_TOO_LONG = "Give the model a larger context, or lower its token cap."
_UNPROVEN = "No other prompt was answered, so the account or the config may be at fault."


def write_requests(requests: Iterable[Request], target: Path) -> None:
    """Write a batch's input, in an order that lets a server reuse the start of a prompt."""
    if target.exists() and not _holds_requests(target):
        raise UserError(f"{target} exists, and is not an earlier export. Name a new file.")
    lines = sorted(map(request_line, requests), key=lambda line: line.text.partition(b'"body"')[2])
    with replacing(target.resolve()) as temporary, temporary.open("wb") as file:
        file.writelines(line.text for line in lines)


def _holds_requests(path: Path) -> bool:
    """Only an earlier export may be replaced. The file of its replies may have cost days."""
    if not path.is_file():
        return False
    with path.open(encoding="utf-8", errors="replace") as file:
        return all(is_request_line(as_object(parse_json(line))) for line in file)


@dataclass
class _Line:
    """One line of a batch's output, and what has become of it."""

    file: str
    place: str
    fate: Fate
    message: str = ""
    key: str = ""
    response: Response = Response(None, "")  # noqa: RUF009 (frozen)


class BatchOutput:
    """The lines of some output files. Each is foreign until `store` is shown its request."""

    def __init__(self, paths: Sequence[Path], cache: ReplyCache) -> None:
        self._cache = cache
        self._lines = [line for path in paths for line in _read(path)]
        if not self._lines:
            raise BadFile(str(paths[0]), "", "is empty. See whether its batch has run.")
        self._answering_models: set[str] = set()
        for line in self._lines:
            if line.fate == "foreign" and (entry := cache.get(line.key)):
                line.fate, line.message = "already here", _difference(line, entry)

    def store(self, missing: Iterable[Request]) -> int:
        """Store the answers to these requests, and return how many there were."""
        wanted = {form.key: form for request in missing for form in request.equivalents()}
        judged = [
            (line, request, _judge(line.response, request))
            for line in self._lines
            if line.fate in _UNJUDGED and (request := wanted.get(line.key))
        ]
        self._answering_models.update(
            request.model.name
            for _, request, outcome in judged
            if isinstance(outcome, CacheEntry) and not outcome.turned_away
        )
        entries: dict[str, CacheEntry] = {}
        for line, request, outcome in judged:
            if isinstance(outcome, str):
                line.fate, line.message = "failed", outcome
            elif outcome.turned_away and request.model.name not in self._answering_models:
                line.fate, line.message = "failed", f"{outcome.complaint} {_UNPROVEN}"
            elif (first := entries.setdefault(line.key, outcome)) is outcome:
                line.fate, line.message = "stored", ""
            else:
                line.fate, line.message = "repeated", _difference(line, first)
        for line, _, _ in judged:
            if line.fate == "failed" and line.key in entries:  # Another try went well.
                line.fate, line.message = "repeated", ""
        self._cache.put(*entries.values())
        return len(entries)

    def counts(self) -> Counter[Fate]:
        return Counter(line.fate for line in self._lines)

    def problems(self, fate: Fate) -> list[Problem]:
        """Return what there is to say about the lines that met this fate."""
        lines = (line for line in self._lines if line.fate == fate and line.message)
        return [Problem(line.file, line.place, line.message) for line in lines]


def _read(path: Path) -> list[_Line]:
    try:
        data = path.read_bytes()
    except OSError as error:
        raise BadFile(str(path), "", f"cannot be read: {error.strerror}.") from None
    # A bad byte becomes an escape that JSON lacks, so it spoils its own line and no other.
    text = data.decode(json.detect_encoding(data), errors="backslashreplace")
    return list(_lines_in(str(path), text))


def _lines_in(file: str, text: str) -> Iterator[_Line]:
    for place, fields in json_items(text.replace("\r\n", "\n").replace("\r", "\n")):
        if isinstance(fields, ItemProblem):
            hint = " The file must be UTF-8." if "escape" in fields.message else ""
            yield _Line(file, place, "broken", fields.message + hint)
        elif is_request_line(fields):
            yield _Line(file, place, "broken", "is a request. Import the batch's output instead.")
        elif (found := response_in(fields)) and fields.keys() & {"response", "error"}:
            yield _Line(file, place, "foreign", _FOREIGN, *found)
        else:
            yield _Line(file, place, "broken", _NOT_OUTPUT)


def _judge(response: Response, request: Request) -> CacheEntry | str:
    """Return the entry to store, or else why there is none."""
    credentials = _credentials(request.model.settings)
    if not response.status:
        return credentials.safe_message(FailedTry("rejected", response.body))
    outcome = judge(response, request.model, request.key, request.params, credentials).outcome
    if isinstance(outcome, FailedTry):
        # Other advice is about an address or a key, and neither was used here.
        advice = outcome.advice if outcome.field or outcome.kind == "aborted" else ""
        return credentials.safe_message(FailedTry(outcome.kind, outcome.detail, advice))
    # As in a run, it is not stored, since the limit may be raised.
    return f"{outcome.complaint} {_TOO_LONG}" if outcome.verdict == "too_long" else outcome


def _credentials(model: Model) -> Credentials:
    """An import needs no key. One that is at hand is still hidden, if a server has echoed it."""
    with suppress(UserError):
        return Credentials(model)
    return Credentials(Model(model=model.model))


def _difference(line: _Line, kept: CacheEntry) -> str:
    other = read_completion(line.response.body)
    if other and kept.completion and other.text != kept.completion.text:
        return "answers a request that already has a different reply. The earlier reply is kept."
    return ""
