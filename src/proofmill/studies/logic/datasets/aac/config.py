"""The shape of the config file that drives the AAC authors' generator."""

import re
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, Field, StringConstraints, ValidationError

from proofmill.errors import BadFile
from proofmill.reading.validation import first_invalid_key
from proofmill.studies.logic.datasets.aac.statements import Statement, read_statement

PLACEHOLDER = re.compile(r"\$\{(\w+)\}")

_MARK = re.compile(r'"(formal_argument_schemes|fss\+translations)"\s*:')
_ATOM = re.compile(r"\$\{(\w+)\}(x|\$\{\w+\})")


def read_form(form: str) -> Statement:
    """A formula as the config writes it, such as `(x): ${A}x -> ¬${B}x`."""
    prefix, _, body = form.rpartition(":")
    subjects = {subject for _, subject in _ATOM.findall(body)}
    about = {"(x)": "all", "(Ex)": "some"}.get(prefix.strip())
    fault = ValueError("write a formula about one subject, such as '(x): ${A}x -> ¬${B}x'")
    if len(subjects) != 1 or (subjects == {"x"}) != bool(about) or (prefix and not about):
        raise fault
    body = _ATOM.sub(r"\1", body).replace("¬", "~").replace(" v ", " | ").replace("->", ">")
    try:
        return read_statement(f"{about or subjects.pop()[2:-1]} {body}")
    except ValueError:
        raise fault from None


def _check_form(form: str) -> str:
    read_form(form)
    return form


def _check_relation(relation: str) -> str:
    if PLACEHOLDER.findall(relation) != ["name"]:
        raise ValueError("write ${name} once, as in 'neighbour of ${name}'")
    return relation


def _placeholder_name(placeholder: str) -> str:
    if not (found := PLACEHOLDER.fullmatch(placeholder)):
        raise ValueError("write one placeholder, such as '${F}'")
    return found[1]


_Words = Annotated[str, StringConstraints(strip_whitespace=True, max_length=1000)]
_Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=300)]
_Form = Annotated[str, StringConstraints(max_length=200), AfterValidator(_check_form)]
Line = tuple[_Form, dict[str, Annotated[str, AfterValidator(_placeholder_name)]]]


class ConfigScheme(BaseModel):
    """One form of argument: its premises, and last its conclusion."""

    id: _Name
    base_scheme_group: _Name
    scheme_variant: _Name
    scheme: list[Line] = Field(min_length=2, max_length=12)


class ConfigDomain(BaseModel):
    """The names and relations that arguments about one topic are filled with."""

    id: _Name
    type: Literal["persons", "things"]
    subjects: list[_Name] = Field(min_length=1)
    objects: list[_Name] = Field(min_length=1)
    relations: list[Annotated[_Name, AfterValidator(_check_relation)]] = Field(min_length=1)
    intros: list[_Words] = []


class CorpusConfig(BaseModel):
    """A whole config: schemes, domains, and the sentence templates for each formula."""

    general: dict[str, list[_Name]] = Field(alias="fss+translations")
    persons: dict[str, list[_Name]] = Field({}, alias="fss+translations_persons")
    things: dict[str, list[_Name]] = Field({}, alias="fss+translations_things")
    formal_argument_schemes: list[ConfigScheme] = Field(min_length=1)
    domains: list[ConfigDomain] = Field(min_length=1)
    premise_intros: list[list[_Words]] = []
    conclusion_indicators: list[_Name] = Field(min_length=1)

    def templates(self, form: str, domain: ConfigDomain) -> list[str]:
        special = self.persons if domain.type == "persons" else self.things
        return self.general.get(form, []) + special.get(form, [])


def looks_like_config(text: str) -> bool:
    """Whether `text` is meant as a config. A broken one counts, or it would be read as a table."""
    return _MARK.search(text) is not None


def read_config(text: str, name: str) -> CorpusConfig:
    """Validate the JSON in `text`. `name` is the file's name, for messages."""
    try:
        return CorpusConfig.model_validate_json(text)
    except ValidationError as error:
        invalid = first_invalid_key(error, CorpusConfig, "JSON")
        message = f"this generator config needs mending: {invalid.message}"
        if invalid.kind == "json_invalid":
            message += " Save plain JSON, with no code fence, comment or other text."
        raise BadFile(name, f"key {invalid.path}" if invalid.path else "", message) from None
