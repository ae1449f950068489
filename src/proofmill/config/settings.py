"""The tables of `proofmill.toml` that do not belong to one study."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, Literal, Self, TypeVar
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    JsonValue,
    ValidationInfo,
    field_validator,
    model_validator,
)

from proofmill.reading.text import codec_name

T = TypeVar("T")


def _as_list(value: object) -> object:
    return value if isinstance(value, list) else [value]


def _without_repeats(values: list[T]) -> list[T]:
    return list(dict.fromkeys(values))


def _check_variable_name(name: str) -> str:
    # The value is never quoted back, since it may well be the key.
    looks_like_key = len(name) > 30 and not name.isupper()
    if looks_like_key or not re.fullmatch(r"[A-Za-z_]\w*", name):
        raise ValueError("give the name of an environment variable, not the key itself")
    return name


def _as_base_url(url: str) -> str:
    return url.strip().rstrip("/").removesuffix("/chat/completions")


def _check_request_fields(params: dict[str, JsonValue]) -> dict[str, JsonValue]:
    for name in _SET_BY_PROOFMILL:
        if name in params:
            raise ValueError(f"'{name}' is set by Proofmill; remove it")
    try:
        json.dumps(params, allow_nan=False)
    except ValueError:
        raise ValueError("nan and inf cannot be sent; write a number") from None
    if params.get("n", 1) != 1:
        raise ValueError("remove 'n'; for several replies to an item, set `repeats`")
    return params


def check_column_names(columns: Mapping[str, object], ours: Sequence[str]) -> None:
    for name in columns:
        if name not in ours:
            advice = f"put one of {', '.join(ours)} on the left, and the file's column on the right"
            raise ValueError(f"'{name}' cannot be mapped; {advice if ours else 'remove the key'}")


Encoding = Annotated[str, AfterValidator(codec_name)]
RequestFields = Annotated[dict[str, JsonValue], AfterValidator(_check_request_fields)]
Variable = Annotated[str, AfterValidator(_check_variable_name)]
OneOrMore = Annotated[
    list[T], BeforeValidator(_as_list), Field(min_length=1), AfterValidator(_without_repeats)
]
"""The type of a config key that takes one value or a list, as in `OneOrMore[str]`."""
Refresh = Literal["never", "daily", "weekly"]
Count = Annotated[int, Field(ge=1)]
Amount = Annotated[float, Field(ge=0, allow_inf_nan=False)]

_SET_BY_PROOFMILL = ("model", "messages", "stream", "stream_options")
_ENDPOINT_KEYS = (
    *("base_url", "model", "api_key_env", "cache_as", "same_as", "batch", "finish_reasons"),
    *("headers", "headers_env", "query", "query_env"),
)
_SENDING_KEYS = ("api_key_env", "batch", "headers", "headers_env", "query", "query_env", "refresh")
_SECRET_NAME = re.compile(r"authorization|(^|[-_]|api)(key|token|secret|password)$", re.IGNORECASE)
_RECORDED_KEYS = ("replies", "columns", "records", "encoding")
_LOCAL_KEYS = ("revision", "context", "quantize", "template", "threads")


class Settings(BaseModel):
    """The base of every table of the config. An unknown key is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


class ClusterSettings(Settings):
    """`[cluster]`: the Dask cluster that heavy stages run on."""

    scheduler: str
    """The Dask scheduler's address, such as `tcp://127.0.0.1:8786`."""

    @field_validator("scheduler")
    @classmethod
    def _check_address(cls, address: str) -> str:
        match = re.fullmatch(r"(?:tcp|tls)://(?:[\w.-]+|\[[\w:.]+\]):([0-9]{1,5})", address.strip())
        if not (match and 0 < int(match[1]) < 1 << 16):
            raise ValueError("write tcp://HOST:PORT or tls://HOST:PORT, as the scheduler prints it")
        return match[0]


class Notify(Settings):
    """`[notify]`: who gets a message about each run."""

    urls: OneOrMore[str] = Field(default_factory=list, repr=False)
    """Apprise URLs, such as `json://127.0.0.1:8080/hook`."""
    urls_env: OneOrMore[Variable] = Field(default_factory=list)
    """Environment variables that hold such URLs, for those with a password or token. One variable
    may hold several, with spaces between."""
    on: Literal["trouble", "always"] = "trouble"
    """`trouble` is a failure, a stopped budget or a significant regression, even without `gate`."""

    @model_validator(mode="before")
    @classmethod
    def _check_keys(cls, table: object) -> object:
        # An unknown key is quoted in its message, and an address must never be.
        if isinstance(table, dict) and any("://" in key for key in table):
            raise ValueError('list the addresses as urls = ["…"], or name a variable in urls_env')
        return table

    @model_validator(mode="after")
    def _check_addresses(self) -> Self:
        if not (self.urls or self.urls_env):
            raise ValueError("there is no address; give urls or urls_env")
        return self


class Nightly(Settings):
    """The keys that hold for the whole run. They stand above every section."""

    budget: Amount | None = None
    """USD that one run may spend. `run --budget` overrides it."""
    gate: bool = False
    """Exit with 1 if a run's results are significantly worse than the previous ones."""
    cluster: ClusterSettings | None = None
    """The section `[cluster]`, which moves the work of Lean, Z3 and the PDF reader to a Dask
    cluster."""
    notify: Notify | None = None
    """A table of its own, `[notify]`. With it, a run sends a message by mail, chat or webhook."""


class Price(Settings):
    """What a model costs, in USD per million tokens."""

    input: Amount
    """USD per million input tokens."""
    output: Amount
    """USD per million output tokens, reasoning included."""
    cached_input: Amount | None = None
    """The price of input that is read from the provider's prompt cache. Left out: `input`."""
    cache_write: Amount | None = None
    """The price of input that is written to that cache. Left out: `input`."""


class Model(Settings):
    """`[models.NAME]`: an OpenAI-compatible endpoint, a local model, or a file of replies."""

    base_url: str | None = None
    """The endpoint's address, usually ending in `/v1`. Left out, nothing is sent, and the model's
    replies come from `requests import`."""
    model: str | None = None
    """The model's name on that server."""
    api_key_env: Variable | None = None
    """The environment variable that holds the API key. Left out, no key is sent."""
    cache_as: str | None = None
    """A name that replaces `base_url` in cache keys. Set it if the server's address changes, or if
    two checkpoints without an address share a `model` name."""
    same_as: OneOrMore[str] = Field(default_factory=list)
    """Earlier values of `base_url` or `cache_as`. Replies that were cached under them are reused.
    Write `offline` to reuse those that were imported while the model had neither."""
    headers: dict[str, str] = Field(default_factory=dict)
    """More HTTP headers for every request."""
    headers_env: dict[str, Variable] = Field(default_factory=dict)
    """Secret headers, each with the environment variable that holds its value."""
    query: dict[str, str] = Field(default_factory=dict)
    """Query parameters for every request, such as `api-version`."""
    query_env: dict[str, Variable] = Field(default_factory=dict)
    """Secret query parameters, each with the environment variable that holds its value."""
    finish_reasons: dict[str, Literal["stop", "length", "content_filter"]] = Field(
        default_factory=dict
    )
    """Maps a server's unusual finish reasons to standard ones, as in `{ done = "stop" }`. The key
    `null` matches a reply with no finish reason."""

    local: str | None = None
    """A model to serve on this machine: a Hugging Face id, `owner/repo/file.gguf`, a folder of
    safetensors or a GGUF file. It writes at most 1,024 tokens unless `params` sets `max_tokens`. To
    download through a mirror, set `HF_ENDPOINT`; a mirror must serve the revision's files, but need
    not list them."""
    revision: str | None = None
    """The Hugging Face revision of a `local` model. Left out: the newest. The commit that it names
    at first use is pinned in `cache/local-models.json`."""
    context: Count = 8192
    """The context size of a `local` model, in tokens. A longer prompt gets the status `too_long`,
    and is never cut."""
    quantize: Literal["q8_0", "q4_K_M", "q4_K_S"] | None = None
    """Quantizes a `local` model when it is imported."""
    template: str | None = None
    """An Ollama chat template, for a `local` model whose own is not recognised."""
    threads: Count | None = None
    """CPU threads for a `local` model. Left out: one for each core, leaving one CPU free, since a
    model that shares a CPU with other work is many times slower."""

    replies: OneOrMore[str] | None = None
    """Files of replies that were made elsewhere, each with its item's id. Nothing is sent. An id
    that the source lacks gets a warning. If an id has two different replies, the second is reported
    and left out. Reasoning in `<think>` tags is set aside. No reply counts as cut off, and its
    prompt, tokens and cost are null in `llm_calls`."""
    columns: dict[str, OneOrMore[str]] = Field(default_factory=dict)
    """The columns of `replies`, if they are not called `id` and `reply`, as in `{ id = "number",
    reply = "output" }`. A list of reply columns gives that many repeats."""
    records: str | None = None
    """The key under which a JSON file of `replies` keeps its list, or the sheet of a workbook."""
    encoding: Encoding | None = None
    """The encoding of `replies`, if it is not UTF-8. Left out: it is guessed."""

    params: RequestFields = Field(default_factory=dict)
    """Request fields, sent as written. They override a method's defaults."""
    sweep: dict[str, Annotated[list[JsonValue], Field(min_length=1)]] = Field(default_factory=dict)
    """Request fields, each with a list of values to try. Each combination becomes a model, up to
    256, and they share `concurrency` and the rate limits. A `judge`, a role or a `base` must name a
    single combination. A method's `params` may not set a swept field."""
    omit: list[str] = Field(default_factory=list)
    """Request fields that are never sent, such as a method's default `temperature`."""
    refresh: Refresh = "never"
    """Ask again each UTC day or ISO week, to catch drift. If some requests fail, later runs first
    finish that day's or week's requests. They give up on those once a run after the period gains no
    further reply."""

    concurrency: Annotated[Count, Field(le=4096)] | None = None
    """How many requests may be in flight, over all experiments. Left out: 16, or 1 for a `local`
    model."""
    requests_per_minute: Count | None = None
    """Requests are spaced evenly to stay under this rate."""
    tokens_per_minute: Count | None = None
    """Requests are spaced to keep input and output tokens together under this rate."""
    timeout: Annotated[Amount, Field(gt=0)] = 600
    """Seconds to wait for one reply."""
    retries: Annotated[int, Field(ge=0)] = 8
    """How often a request is retried after a server error or a lost connection. A timeout or an
    aborted reply is retried at most twice. With 0, a rate limit or an outage also fails the request
    at once."""
    price: Price | None = None
    """USD per million tokens, as `{ input = 2.0, output = 8.0 }`."""
    batch: bool = False
    """Send through the Batch API, at half the price and with answers within a day."""

    @property
    def slots(self) -> int:
        """How many requests may be in flight at once."""
        return self.concurrency or (1 if self.local else 16)

    @property
    def is_offline(self) -> bool:
        """Whether it has a name and no address, so that its replies can only be imported."""
        return bool(self.model and not self.base_url)

    @field_validator("base_url")
    @classmethod
    def _check_base_url(cls, url: str) -> str:
        parts = urlsplit(url.strip())
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError("write a whole address, such as http://127.0.0.1:8000/v1")
        if parts.username or parts.password or parts.query:
            raise ValueError("keep keys and queries out of the address; use api_key_env or query")
        return _as_base_url(parts.geturl())

    @field_validator("same_as")
    @classmethod
    def _tidy_earlier_addresses(cls, names: list[str]) -> list[str]:
        return [_as_base_url(name) if "://" in name else name for name in names]

    @field_validator("headers", "headers_env")
    @classmethod
    def _check_headers(cls, headers: dict[str, str]) -> dict[str, str]:
        for name, value in headers.items():
            if not (
                re.fullmatch(r"[A-Za-z0-9_-]+", name) and value.isascii() and value.isprintable()
            ):
                raise ValueError(f"write the header '{name}' and its value in ASCII, on one line")
            if name.lower() in ("host", "content-length", "content-type", "transfer-encoding"):
                raise ValueError(f"'{name}' is set by Proofmill; remove it")
        return headers

    @field_validator("headers", "query")
    @classmethod
    def _refuse_secrets(cls, fields: dict[str, str], info: ValidationInfo) -> dict[str, str]:
        if name := next(filter(_SECRET_NAME.search, fields), None):
            raise ValueError(f"'{name}' is a secret; name its variable in {info.field_name}_env")
        return fields

    @field_validator("finish_reasons")
    @classmethod
    def _lower_case(cls, reasons: dict[str, str]) -> dict[str, str]:
        return {word.lower(): meaning for word, meaning in reasons.items()}

    @model_validator(mode="after")
    def _check_kind(self) -> Self:
        given = self.model_fields_set
        if self.replies:
            check_column_names(self.columns, ("id", "reply"))
            if others := sorted(given.difference(_RECORDED_KEYS)):
                raise ValueError(f"'{others[0]}' does not apply to a file of replies; remove it")
            return self
        if others := sorted(given.intersection(_RECORDED_KEYS)):
            raise ValueError(f"'{others[0]}' applies only to a file of replies; remove it")
        if not (self.local or self.model):
            raise ValueError(
                "say where the replies come from: give base_url and model for an endpoint, "
                "local for a local model, replies for a file, or model alone to export requests"
            )
        if self.is_offline and not self.local and (keys := given.intersection(_SENDING_KEYS)):
            raise ValueError(f"'{min(keys)}' needs an address; give base_url, or remove it")
        for key in _ENDPOINT_KEYS if self.local else _LOCAL_KEYS:
            if key in self.model_fields_set:
                kind = "an endpoint" if self.local else "a local model"
                raise ValueError(f"'{key}' applies only to {kind}; remove it")
        return self


class Experiment(Settings):
    """`[STUDY.NAME]`: the keys that every study has."""

    source: OneOrMore[str] | None = None
    """A file, folder or glob, or a list of them. Left out: the built-in samples."""
    models: OneOrMore[str]
    """The models to ask, by their names under `[models]`."""
    methods: OneOrMore[str]
    """The methods to try. Every model is tried with every method."""
    repeats: Count = 1
    """How many times each item is asked. Each repeat is a request of its own."""
    limit: Count | None = None
    """Use only this many items, for a trial. Raising it keeps those items and adds others."""
    encoding: Encoding | None = None
    """The encoding of the experiment's text files that are not UTF-8, such as `cp932`. Left out: it
    is guessed."""

    def model_references(self) -> Iterator[tuple[str, str]]:
        """Each model name that this experiment uses, after the key that holds it."""
        for name in self.models:
            yield "models", name
