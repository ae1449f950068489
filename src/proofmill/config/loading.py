"""Reads `proofmill.toml`, and words each fault with its key, its line and the mend."""

import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn, Protocol, TypeVar, get_args

from pydantic import BaseModel, ValidationError
from pydantic.fields import FieldInfo

from proofmill.config.finetune import Finetune
from proofmill.config.settings import Experiment, Model, Nightly
from proofmill.errors import UserError, suggest
from proofmill.reading.text import read_text

_SIZE_LIMIT = 1 << 20
_REQUEST_FIELDS = (
    "temperature",
    "top_p",
    "seed",
    "stop",
    "max_tokens",
    "max_completion_tokens",
    "reasoning_effort",
)

M = TypeVar("M", bound=BaseModel)
Key = Sequence[str | int]


class Section(Protocol):
    """What the config needs to know of a study."""

    @property
    def settings(self) -> type[Experiment]: ...

    def method_faults(self, names: Sequence[str]) -> Iterator[str]: ...

    @property
    def training_formats(self) -> Sequence[str]: ...

    @property
    def fault(self) -> str | None: ...


@dataclass(frozen=True)
class Config:
    nightly: Nightly
    models: dict[str, Model]
    """Tuned models too, each with its base's settings."""
    finetunes: dict[str, Finetune]
    experiments: dict[str, Experiment]
    study_of: dict[str, str]


def load_config(path: Path, studies: Mapping[str, Section]) -> Config:
    document = _Document(path)
    sections = ["models", "finetune", *studies]
    top = {key: value for key, value in document.data.items() if key not in sections}
    for key, value in top.items():
        if key not in Nightly.model_fields:
            kind = "section" if isinstance(value, dict) else "key"
            mend = suggest(key, [*sections, *Nightly.model_fields])
            document.fail([key], f"unknown {kind}. {mend}")

    models = dict(document.entries("models", Model))
    _check_routes(document, models)
    finetunes = dict(document.entries("finetune", Finetune))
    models |= {name: _tuned(document, name, each, models) for name, each in finetunes.items()}
    config = Config(document.validate([], top, Nightly), models, finetunes, {}, {})
    for study in filter(document.data.__contains__, studies):
        section = studies[study]
        for name, experiment in document.entries(study, section.settings):
            if other := config.study_of.get(name):
                document.fail([study, name], f"[{other}.{name}] has the same name; rename one.")
            for key, model in experiment.model_references():
                if model not in models:
                    mend = suggest(model, models) if models else f"Add [models.{model}]."
                    document.fail([study, name, key], f"unknown model '{model}'. {mend}")
            for fault in section.method_faults(experiment.methods):
                document.fail([study, name, "methods"], fault)
            config.experiments[name] = experiment
            config.study_of[name] = study
    for name, finetune in finetunes.items():
        if finetune.experiment not in config.study_of:
            mend = suggest(finetune.experiment, config.study_of)
            message = f"unknown experiment '{finetune.experiment}'. {mend}"
            document.fail(["finetune", name, "experiment"], message)
        study = config.study_of[finetune.experiment]
        if not (formats := studies[study].training_formats):
            message = f"the {study} study has no training data. Name another experiment."
            document.fail(["finetune", name, "experiment"], studies[study].fault or message)
        if finetune.format not in formats:
            message = f"unknown format '{finetune.format}'. {suggest(finetune.format, formats)}"
            document.fail(["finetune", name, "format"], message)
    return config


def _check_routes(document: "_Document", models: Mapping[str, Model]) -> None:
    """Headers and queries are no part of a cache key, yet a gateway may pick the model by them."""
    first: dict[tuple[str, str | None], str] = {}
    for name, model in models.items():
        if model.base_url and not model.cache_as:
            other = first.setdefault((model.base_url, model.model), name)
            if (model.headers, model.query) != (models[other].headers, models[other].query):
                message = (
                    f"only its headers or query differ from those of [models.{other}], so the two "
                    "would share replies. Give it a `cache_as` of its own."
                )
                document.fail(["models", name], message)


def _tuned(document: "_Document", name: str, finetune: Finetune, models: dict[str, Model]) -> Model:
    key = ["finetune", name]
    if name in models:
        document.fail(key, f"[models.{name}] has the same name; rename one.")
    local = [each for each, model in models.items() if model.local]
    if finetune.base not in local:
        mend = suggest(finetune.base, local) if local else "Add one with the key `local`."
        document.fail([*key, "base"], f"'{finetune.base}' is not a local model. {mend}")
    keys = models[finetune.base].model_dump(exclude_unset=True)
    own = finetune.model_dump(include={"params"}, exclude_none=True)
    return document.validate(key, keys | own, Model)


class _Document:
    def __init__(self, path: Path) -> None:
        self.name = path.name
        self.text = read_text(path, path.name, limit=_SIZE_LIMIT)
        try:
            self.data = tomllib.loads(self.text)
        except tomllib.TOMLDecodeError as error:
            raise UserError(f"{self.name}: {error}. {self._syntax_mend(error)}") from None
        except RecursionError:
            raise UserError(f"{self.name}: nested too deeply; flatten it.") from None

    def entries(self, section: str, kind: type[M]) -> Iterator[tuple[str, M]]:
        tables = self.data.get(section, {})
        if not isinstance(tables, dict):
            self.fail([section], f"write each entry as a table, [{section}.NAME].")
        for name, table in tables.items():
            if not isinstance(table, dict):
                self.fail([section, name], f"this key belongs under a named [{section}.NAME].")
            yield name, self.validate([section, name], table, kind)

    def validate(self, key: Key, table: object, kind: type[M]) -> M:
        try:
            return kind.model_validate(table)
        except ValidationError as error:
            # A misspelt key also shows as a missing one; the misspelling is the cause.
            fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
            self.fail([*key, *fault["loc"]], _explain(fault, kind))

    def fail(self, key: Key, message: str) -> NoReturn:
        names = [part for part in key if isinstance(part, str)]
        line = self._line_of(names)
        place = f", line {line}" if line else ""
        raise UserError(f"{self.name}{place}: {'.'.join(names)}: {message}") from None

    def _line_of(self, key: list[str]) -> int | None:
        """The line that spells most of `key`. tomllib keeps no positions."""
        table: list[str] = []
        best, longest = None, 0
        for number, line in enumerate(self.text.split("\n"), start=1):
            if header := re.match(r"\s*\[+([^\]]+)\]", line):
                spelt = table = _key_parts(header[1])
            elif "=" in line:
                spelt = table + _key_parts(line.partition("=")[0])
            else:
                continue
            shared = min(len(spelt), len(key))
            if shared > longest and spelt[:shared] == key[:shared]:
                best, longest = number, shared
        return best

    def _syntax_mend(self, error: tomllib.TOMLDecodeError) -> str:
        place = re.search(r"at line (\d+)", str(error))
        line = self.text.split("\n")[int(place[1]) - 1] if place else ""
        if "\\" in line:
            return "Write paths with / or inside 'single quotes'."
        if line.startswith("```"):
            return "Remove the ``` lines around the config."
        if "\u00a0" in line:
            return "The line holds a no-break space, as web pages do; type a plain one."
        if re.search("[“”‘’\u3000\uff01-\uff5e]", line):
            return "The line holds curly quotes or full-width characters; type plain ones."
        if "twice" in str(error) or "overwrite" in str(error):
            return "Give each table and key once."
        return 'Write text in quotes (key = "text"), lists in brackets, and true in lower case.'


def _key_parts(dotted: str) -> list[str]:
    return [part.strip("\"'") for part in re.findall(r"\"[^\"]*\"|'[^']*'|[^.\s]+", dotted)]


def _explain(fault: Mapping[str, Any], kind: type[BaseModel]) -> str:
    location = fault["loc"]
    match fault["type"]:
        case "extra_forbidden" if isinstance(fault["input"], dict) and _is_dotted_name(fault):
            return 'unknown key. A name with a dot needs quotes, as in [models."name-4.1"].'
        case "extra_forbidden" if kind is Model and location[-1] in _REQUEST_FIELDS:
            return f"request fields go in params, as in params = {{ {location[-1]} = … }}."
        case "extra_forbidden" if location[-1] in Nightly.model_fields:
            return "this key holds for the whole run; move it above the first [section]."
        case "extra_forbidden":
            return f"unknown key. {suggest(location[-1], _fields_at(location[:-1], kind))}"
        case "missing":
            return "this key is required; add it."
        case "too_short":
            return "the list is empty; give at least one entry."
        case "model_type" | "dict_type":
            fields = _fields_at(location, kind)
            required = [key for key, field in fields.items() if field.is_required()]
            keys = ", ".join(f"{key} = …" for key in required or fields) or "key = …"
            return f"write a table, such as {{ {keys} }}."
        case _:
            message = fault["msg"].removeprefix("Value error, ").removeprefix("Input ")
            return f"{message}."


def _is_dotted_name(fault: Mapping[str, Any]) -> bool:
    return str(fault["loc"][-1])[:1].isdigit()


def _fields_at(location: Key, kind: type[BaseModel]) -> dict[str, FieldInfo]:
    for name in location:
        field = kind.model_fields.get(str(name))
        options: tuple[Any, ...] = (field.annotation, *get_args(field.annotation)) if field else ()
        nested = [each for each in options if hasattr(each, "model_fields")]
        if not nested:
            return {}
        kind = nested[0]
    return kind.model_fields
