"""Serves local models from one Ollama for the run, which is started when it is first needed."""

import asyncio
import threading
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

from proofmill.config.settings import Model
from proofmill.errors import UserError
from proofmill.files import digest
from proofmill.llm.local.weights import local_identity, local_weights
from proofmill.llm.reply import Message, RequestFailed
from proofmill.progress import Reporter
from proofmill.toolchain import checkpoints, conda
from proofmill.toolchain.home import home
from proofmill.toolchain.ollama import SPEC, Ollama, default_threads

T = TypeVar("T")

# Generous bounds on what a chat template adds, a default system prompt included.
_TEMPLATE_TOKENS = 512
_TOKENS_PER_TURN = 32
_BARE_TEMPLATE = "{{ .Prompt }}"
_SERVING_KEYS = {"local", "revision", "context", "quantize", "template", "threads"}


@dataclass(frozen=True)
class ServedModel:
    """The address and the name under which a local model can be asked."""

    base_url: str
    name: str
    context: int
    """The context size in force, which the model's own maximum may have lowered."""


class LocalServer:
    """Installs and starts Ollama, and imports each local model into it on first use."""

    def __init__(
        self, root: Path, cache_dir: Path, models: Iterable[Model], reporter: Reporter
    ) -> None:
        self._root = root
        self._cache_dir = cache_dir
        self._slots = max((model.slots for model in models if model.local), default=1)
        self._reporter = reporter
        self._ollama: Ollama | None = None
        self._starting: asyncio.Task[Ollama] | None = None
        self._serving: dict[str, asyncio.Task[ServedModel]] = {}
        self._one_import = asyncio.Lock()

    async def serve(self, model: Model) -> ServedModel:
        """Return where to ask `model`. Concurrent callers share the work, and any `UserError`."""
        key = model.model_dump_json(include=_SERVING_KEYS)
        if key not in self._serving:
            self._serving[key] = asyncio.create_task(self._serve(model))
        return await asyncio.shield(self._serving[key])

    async def fits(self, served: ServedModel, messages: Sequence[Message]) -> bool:
        """Return whether the prompt fits the context.

        Ollama's `/v1` silently cuts one that does not.
        """
        # No token is shorter than a byte.
        most = sum(len(m["content"].encode(errors="replace")) + _TOKENS_PER_TURN for m in messages)
        if most + _TEMPLATE_TOKENS < served.context:
            return True
        request = {"model": served.name, "messages": messages, "options": {"num_predict": 1}}
        switches = dict.fromkeys(("stream", "truncate", "shift"), False)
        try:
            status, body = await (await self._started()).post("/api/chat", request | switches)
        except ConnectionError as error:
            raise RequestFailed(str(error)) from error
        if status == 200:
            return True
        if "exceeds the context length" in str(body.get("error")):
            return False
        raise RequestFailed(f"Ollama answered {status}: {body.get('error')}")

    async def aclose(self) -> None:
        tasks = [task for task in (*self._serving.values(), self._starting) if task]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        if self._ollama:
            await self._ollama.stop()

    async def _started(self) -> Ollama:
        self._starting = self._starting or asyncio.create_task(self._start())
        return await asyncio.shield(self._starting)

    async def _start(self) -> Ollama:
        prefix = await conda.install("ollama", SPEC, self._reporter)
        self._ollama = Ollama(prefix, self._slots, self._cache_dir / "ollama.log")
        await self._ollama.ready()
        return self._ollama

    async def _serve(self, model: Model) -> ServedModel:
        if model.template and '"""' in model.template:
            raise UserError('An Ollama `template` cannot hold """. Write it another way.')
        identity = await in_thread(lambda: local_identity(model, self._root, self._cache_dir))
        threads = model.threads or default_threads()
        name = f"proofmill-{digest([identity, threads])[:24]}"
        try:
            ollama = await self._started()
            async with self._one_import:
                status, shown = await ollama.post("/api/show", {"model": name})
                if status != 200:
                    await self._import(ollama, model, name, threads)
                    status, shown = await ollama.post("/api/show", {"model": name})
        except OSError as error:
            raise UserError(f"Local model '{model.local}' cannot be served: {error}") from error
        if status != 200:
            raise UserError(f"Ollama cannot read '{model.local}': {shown.get('error')}")
        self._check_template(model, shown)
        return ServedModel(f"{ollama.url}/v1", name, self._context(model, shown))

    async def _import(self, ollama: Ollama, model: Model, name: str, threads: int) -> None:
        weights = await in_thread(
            lambda: local_weights(model, self._root, self._cache_dir, self._reporter)
        )
        self._reporter.note(f"Importing {model.local} into the embedded server (once)")
        with TemporaryDirectory(prefix=".import-", dir=home(), ignore_cleanup_errors=True) as temp:
            source = await in_thread(lambda: checkpoints.stage(weights, Path(temp)))
            lines = [f"FROM {source}", f"PARAMETER num_ctx {model.context}"]
            lines.append(f"PARAMETER num_thread {threads}")
            if model.template:
                lines.append(f'TEMPLATE """{model.template}"""')
            if (tuned := weights / checkpoints.SERVING_FILE).is_file():
                lines.append(tuned.read_text("utf-8"))
            modelfile = Path(temp, "Modelfile")
            modelfile.write_text("\n".join(lines) + "\n", "utf-8")
            try:
                await ollama.create(name, modelfile, model.quantize)
            except UserError as error:
                raise UserError(f"Local model '{model.local}': {error}") from error

    def _check_template(self, model: Model, shown: dict[str, Any]) -> None:
        is_bare = shown.get("template", _BARE_TEMPLATE) == _BARE_TEMPLATE
        if is_bare and not model.template and "\nRENDERER " not in shown.get("modelfile", ""):
            self._reporter.warn(
                f"No chat template was recognised for '{model.local}', so it gets bare prompts "
                "and may answer poorly. Set `template` to an Ollama template."
            )

    def _context(self, model: Model, shown: dict[str, Any]) -> int:
        facts = shown.get("model_info", {})
        most = facts.get(f"{facts.get('general.architecture')}.context_length") or model.context
        if most < model.context and "context" in model.model_fields_set:
            self._reporter.warn(f"'{model.local}' takes at most {most:,} tokens of context.")
        return min(int(most), model.context)


async def in_thread(work: Callable[[], T]) -> T:
    """Like `asyncio.to_thread`, but an interrupted run does not wait for a long download."""
    outcome: Future[T] = Future()
    outcome.set_running_or_notify_cancel()

    def run() -> None:
        try:
            outcome.set_result(work())
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return await asyncio.wrap_future(outcome)
