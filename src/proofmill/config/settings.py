"""The tables of `proofmill.toml` that do not belong to one study."""

import json
import re
from collections.abc import Iterator
from typing import Annotated, Literal, Self, TypeVar
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    JsonValue,
    field_validator,
    model_validator,
)

T = TypeVar("T")


def _as_list(value: object) -> object:
    return value if isinstance(value, list) else [value]


def _without_repeats(values: list[T]) -> list[T]:
    return list(dict.fromkeys(values))


OneOrMore = Annotated[
    list[T], BeforeValidator(_as_list), Field(min_length=1), AfterValidator(_without_repeats)
]
Refresh = Literal["never", "daily", "weekly"]
Count = Annotated[int, Field(ge=1)]
Amount = Annotated[float, Field(ge=0, allow_inf_nan=False)]

_BATCH_DISCOUNT = 0.5
_SET_BY_PROOFMILL = ("model", "messages", "stream", "stream_options")
_ENDPOINT_KEYS = ("base_url", "model", "api_key_env", "cache_as", "batch")
_LOCAL_KEYS = ("revision", "context", "quantize", "template", "threads")


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True)


class Cluster(Settings):
    scheduler: str
    """The Dask scheduler's address, such as `tcp://127.0.0.1:8786`."""

    @field_validator("scheduler")
    @classmethod
    def _whole_address(cls, address: str) -> str:
        match = re.fullmatch(r"(?:tcp|tls)://(?:[\w.-]+|\[[\w:.]+\]):([0-9]{1,5})", address.strip())
        if not (match and 0 < int(match[1]) < 1 << 16):
            raise ValueError("write tcp://HOST:PORT or tls://HOST:PORT, as the scheduler prints it")
        return match[0]


class Nightly(Settings):
    """The keys that hold for the whole run. They stand above every section."""

    budget: Amount | None = None
    """USD that one run may spend. `run --budget` overrides it."""
    gate: bool = False
    """Exit with 1 if a run is significantly worse than the results before it."""
    cluster: Cluster | None = None
    """A table of its own, `[cluster]`. With it, Lean, Z3 and PDFs are worked on by a Dask
    cluster."""


class Price(Settings):
    input: Amount
    """USD per million input tokens."""
    output: Amount
    """USD per million output tokens, reasoning included."""

    def of(self, input_tokens: int, output_tokens: int) -> float:
        return (input_tokens * self.input + output_tokens * self.output) / 1e6


class Model(Settings):
    """`[models.NAME]`: an OpenAI-compatible endpoint, or a model for the embedded server."""

    base_url: str | None = None
    """The endpoint's address, usually ending in `/v1`."""
    model: str | None = None
    """The model's name on that server."""
    api_key_env: str | None = None
    """The environment variable that holds the API key. Left out, no key is sent."""
    cache_as: str | None = None
    """Stands for `base_url` in cache keys, for a server whose address changes."""

    local: str | None = None
    """A Hugging Face id, `owner/repo/file.gguf`, a folder of safetensors or a GGUF file."""
    revision: str | None = None
    """The Hugging Face revision of a `local` model. Left out, the newest at first use is kept, in
    `cache/local-models.json`."""
    context: Count = 8192
    """The context size of a `local` model, in tokens. A longer prompt is `too_long`, never cut."""
    quantize: Literal["q8_0", "q4_K_M", "q4_K_S"] | None = None
    """Shrinks a `local` model as it is imported."""
    template: str | None = None
    """An Ollama chat template, for a `local` model whose own is not recognised."""
    threads: Count | None = None
    """CPU threads for a `local` model. Left out: every core, but one CPU stays free, since sharing
    a CPU with other work slows a model many times over."""

    params: dict[str, JsonValue] = Field(default_factory=dict)
    """Request fields, sent as written. They win over a method's defaults."""
    omit: list[str] = Field(default_factory=list)
    """Request fields that are never sent, such as a method's default `temperature`."""
    refresh: Refresh = "never"
    """Ask again each UTC day or ISO week, to catch drift. A cell with failed requests stays in its
    period until it completes, or until a run after that period gets it no further."""

    concurrency: Annotated[Count, Field(le=4096)] | None = None
    """Requests in flight, over all experiments. Left out: 16, or 1 for a `local` model."""
    requests_per_minute: Count | None = None
    """Requests are spaced evenly to stay under this rate."""
    tokens_per_minute: Count | None = None
    """Likewise for input and output tokens together."""
    timeout: Annotated[Amount, Field(gt=0)] = 600
    """Seconds to wait for one reply."""
    retries: Annotated[int, Field(ge=0)] = 8
    """Further tries after a server error, a lost connection or a timeout."""
    price: Price | None = None
    """USD per million tokens, as `{ input = 2.0, output = 8.0 }`."""
    batch: bool = False
    """Send through the Batch API, at half the price and with answers within a day."""

    @property
    def slots(self) -> int:
        return self.concurrency or (1 if self.local else 16)

    def cost(self, input_tokens: int, output_tokens: int) -> float:
        """USD for one reply, or 0 without a price."""
        full = self.price.of(input_tokens, output_tokens) if self.price else 0
        return full * _BATCH_DISCOUNT if self.batch else full

    @field_validator("base_url")
    @classmethod
    def _plain_address(cls, url: str) -> str:
        parts = urlsplit(url.strip())
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError("write a whole address, such as http://127.0.0.1:8000/v1")
        if parts.username or parts.password or parts.query:
            raise ValueError("keep keys and queries out of the address; use api_key_env")
        return parts.geturl().rstrip("/").removesuffix("/chat/completions")

    @field_validator("api_key_env")
    @classmethod
    def _variable_name(cls, name: str) -> str:
        # The value is never quoted back, since it may well be the key.
        looks_like_key = len(name) > 30 and not name.isupper()
        if looks_like_key or not re.fullmatch(r"[A-Za-z_]\w*", name):
            raise ValueError("give the name of an environment variable, not the key itself")
        return name

    @field_validator("params")
    @classmethod
    def _sampling_only(cls, params: dict[str, JsonValue]) -> dict[str, JsonValue]:
        for name in _SET_BY_PROOFMILL:
            if name in params:
                raise ValueError(f"'{name}' is set by Proofmill; remove it")
        try:
            json.dumps(params, allow_nan=False)
        except ValueError:
            raise ValueError("nan and inf cannot be sent; write a number") from None
        if params.get("n", 1) != 1:
            raise ValueError("only one choice of a reply is read; use `repeats` in place of 'n'")
        return params

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if not self.local and not (self.base_url and self.model):
            raise ValueError("give both base_url and model, or else local")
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
    """The ways of asking. Every model is tried with every method."""
    repeats: Count = 1
    """How many times each item is asked. Repeats never share a reply."""
    limit: Count | None = None
    """Keep a stable subset of this many items, for a trial. Raising it keeps what was asked."""

    def model_references(self) -> Iterator[tuple[str, str]]:
        """Each model name that this experiment uses, after the key that holds it."""
        for name in self.models:
            yield "models", name
