"""Checks that each model could be asked. An endpoint is asked only for its list of models."""

import asyncio
import os
from collections.abc import Iterator, Sequence
from contextlib import aclosing
from pathlib import Path

import httpx2

from proofmill.config.loading import Config
from proofmill.config.settings import Model
from proofmill.errors import UserError, plural, suggest
from proofmill.extend.finding import Finding
from proofmill.extend.study import RECORD_SUFFIXES
from proofmill.llm.http.connection import Connection
from proofmill.llm.http.credentials import Credentials
from proofmill.llm.responses.failures import Response, classify
from proofmill.llm.responses.loose_json import as_object, parse_json
from proofmill.progress import Reporter
from proofmill.reading.sources import find_sources
from proofmill.toolchain import conda
from proofmill.toolchain.checkpoints import files_of
from proofmill.toolchain.hub import HubModel

_TIMEOUT_SECONDS = 10
_NO_SUCH_PATH_STATUSES = (404, 405, 501)
_NO_ADDRESS = "It has no base_url, so its replies must come from `proofmill requests import`."


def check_models(config: Config, root: Path, reporter: Reporter) -> Iterator[Finding]:
    """Yield a finding for each model. A problem with an unused model is only a warning."""
    used = {name for each in config.experiments.values() for _, name in each.model_references()}
    used |= {finetune.base for finetune in config.finetunes.values()}
    for name, model in config.models.items():
        if name in config.finetunes:
            continue
        subject = f"models.{name}"
        try:
            if model.local:
                finding = _check_weights(subject, model, root)
            elif model.replies:
                finding = _check_replies(subject, model.replies, root)
            elif model.is_offline:
                finding = Finding("ok", subject, _NO_ADDRESS)
            else:
                finding = asyncio.run(_check_endpoint(subject, model, reporter))
        except (UserError, OSError) as error:
            finding = Finding("problem", subject, str(error))
        if finding.level == "problem" and name not in used:
            finding = Finding("warning", subject, f"{finding.text} No experiment uses it.")
        yield finding
    if any(model.local for model in config.models.values()):
        yield _check_ollama()


async def _check_endpoint(subject: str, model: Model, reporter: Reporter) -> Finding:
    credentials = Credentials(model)
    variables = [model.api_key_env, *model.headers_env.values(), *model.query_env.values()]
    named = ", ".join(filter(None, variables))
    carried = f"the key in {named}" if named else "no key"
    reporter.note(f"Sending GET {model.base_url}/models, with {carried}")
    connection = Connection(str(model.base_url), credentials, 1, _TIMEOUT_SECONDS)
    async with aclosing(connection):
        outcome = await connection.attempt(lambda to: to.get("/models", cast_to=httpx2.Response))
    if isinstance(outcome, Response):
        return _failed_request(subject, outcome, credentials)
    listed = as_object(parse_json(credentials.redacted(outcome.text))).get("data")
    if not isinstance(listed, list):
        return _no_model_list(subject)
    served = [str(as_object(each).get("id")) for each in listed]
    # Gemini lists its models with this prefix, and Ollama with this tag.
    if {model.model, f"models/{model.model}", f"{model.model}:latest"}.intersection(served):
        return Finding("ok", subject, f"The server answers, and lists '{model.model}'.")
    advice = suggest(str(model.model), served) if served else "Load it there."
    return Finding("warning", subject, f"The server does not list '{model.model}'. {advice}")


def _failed_request(subject: str, response: Response, credentials: Credentials) -> Finding:
    if response.status in _NO_SUCH_PATH_STATUSES:
        return _no_model_list(subject)
    failure = classify(response, {})
    text = credentials.safe_message(failure)
    if response.status is None:
        return Finding("problem", subject, f"{text} Start the server, or mend base_url.")
    if not failure.may_pass:
        return Finding("problem", subject, text)
    return Finding("warning", subject, f"{text} Try again later.")


def _no_model_list(subject: str) -> Finding:
    text = "The server gives no list of models. Check base_url, which usually ends in /v1."
    return Finding("warning", subject, text)


def _check_replies(subject: str, patterns: Sequence[str], root: Path) -> Finding:
    files = find_sources(patterns, root, RECORD_SUFFIXES)
    text = f"Found {plural(len(files), 'file')} of replies. `proofmill plan` checks the ids."
    return Finding("ok", subject, text)


def _check_weights(subject: str, model: Model, root: Path) -> Finding:
    name = str(model.local).replace("\\", "/")
    if (path := root / os.path.expanduser(name)).exists():  # noqa: PTH111 (never raises)
        size = sum(file.stat().st_size for file in files_of(path))
        return Finding("ok", subject, f"{name} is there ({size / 1e6:,.0f} MB).")
    if (on_hub := HubModel.parse(name, model.revision)) is None:
        text = f"There is no {path}. Give a folder, a GGUF file or a Hugging Face id."
        return Finding("problem", subject, text)
    if on_hub.is_downloaded:
        return Finding("ok", subject, f"{on_hub.repository} is downloaded.")
    text = f"{name} is not here. `proofmill run` downloads it from Hugging Face, if it is there."
    return Finding("warning", subject, text)


def _check_ollama() -> Finding:
    if prefix := conda.installed("ollama"):
        return Finding("ok", "local server", f"Ollama is installed in {prefix}.")
    text = f"Ollama is not installed yet. `proofmill run` installs it from {conda.CHANNEL}."
    return Finding("warning", "local server", text)
