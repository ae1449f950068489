"""A private Ollama server, apart from any that the user runs."""

import asyncio
import json
import os
import re
from pathlib import Path
from typing import Any

import loky

from proofmill.errors import UserError
from proofmill.toolchain.home import home
from proofmill.toolchain.processes import Service, free_port, run_async

SPEC = "ollama 0.24.* cpu*"

_INHERITED = ("PATH", "TMPDIR", "LANG")
_START_SECONDS = 120
_TERMINAL_CODES = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")


def default_threads() -> int:
    """The threads for a local model: one a core, with one CPU left free.

    The threads wait for each other by spinning, so sharing a CPU with any other work makes a
    model many times slower.
    """
    return max(1, min(int(loky.cpu_count(only_physical_cores=True)), int(loky.cpu_count()) - 1))


def environment(address: str, slots: int) -> dict[str, str]:
    """The server's variables. No API key or setting of the user's own Ollama is among them."""
    return {name: os.environ[name] for name in _INHERITED if name in os.environ} | {
        "HOME": str(home() / "ollama"),
        "OLLAMA_MODELS": str(home() / "ollama" / "models"),
        "OLLAMA_HOST": address,
        "OLLAMA_NUM_PARALLEL": str(slots),
        "OLLAMA_NO_CLOUD": "1",
        # Pruning at start would delete the files of an import under way in another run.
        "OLLAMA_NOPRUNE": "1",
    }


class Ollama:
    """An Ollama server, which starts at once on a free loopback port."""

    def __init__(self, prefix: Path, slots: int, log: Path) -> None:
        address = f"127.0.0.1:{free_port()}"
        self.url = f"http://{address}"
        self._program = prefix / "bin" / "ollama"
        self._env = environment(address, slots)
        Path(self._env["OLLAMA_MODELS"]).mkdir(parents=True, exist_ok=True)
        self._service = Service([self._program, "serve"], self._env, log)

    async def ready(self) -> None:
        url = f"{self.url}/api/version"
        await asyncio.to_thread(self._service.wait_until_ready, url, _START_SECONDS)

    async def stop(self) -> None:
        await asyncio.to_thread(self._service.stop)

    async def post(self, path: str, body: dict[str, Any]) -> tuple[int, dict[str, Any]]:
        """The status and body of an answer from the native API. Raises ConnectionError."""
        import aiohttp

        try:
            async with (
                aiohttp.ClientSession(timeout=aiohttp.ClientTimeout()) as session,
                session.post(self.url + path, json=body) as response,
            ):
                return response.status, json.loads(await response.read())
        except (aiohttp.ClientError, ValueError) as error:
            raise ConnectionError(f"Ollama did not answer; see {self._service.log}") from error

    async def create(self, name: str, modelfile: Path, quantize: str | None) -> None:
        """Import the model that `modelfile` describes under `name`."""
        options = ["--quantize", quantize] if quantize else []
        result = await run_async(
            [self._program, "create", name, "--file", modelfile, *options], self._env
        )
        if result.status != 0:
            text = _TERMINAL_CODES.sub("", result.err)
            reason = text.rpartition("Error:")[2].strip()[-300:]
            raise UserError(f"Ollama cannot import it ({reason}). Its log is {self._service.log}.")
