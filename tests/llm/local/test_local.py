import asyncio
import json
from contextlib import aclosing

import aiohttp
import pytest

from proofmill.config.settings import Model
from proofmill.errors import UserError
from proofmill.llm.local.server import LocalServer
from proofmill.llm.local.weights import local_weights
from proofmill.llm.reply import user
from proofmill.progress import Reporter
from proofmill.toolchain.ollama import environment

TINY = Model(local="HuggingFaceTB/SmolLM2-135M-Instruct", context=256)


class Warnings(Reporter, list):
    warn = list.append


async def answer(served):
    question = user("What is the capital of France?")
    body = {"model": served.name, "messages": question, "temperature": 0, "max_tokens": 16}
    async with aiohttp.request("POST", f"{served.base_url}/chat/completions", json=body) as reply:
        return (await reply.json())["choices"][0]["message"]["content"]


def link_in_newer_form(weights, folder):
    """The model as transformers 5 saves it, behind symbolic links as in the hub's cache."""
    folder.mkdir()
    config = json.loads((weights / "config.json").read_text())
    config["rope_parameters"] = {"rope_type": "default", "rope_theta": config.pop("rope_theta")}
    tokenizer = json.loads((weights / "tokenizer_config.json").read_text())
    (folder / "chat_template.jinja").write_text(tokenizer.pop("chat_template"))
    (folder / "tokenizer_config.json").write_text(json.dumps(tokenizer))
    (folder / "config.json").write_text(json.dumps(config))
    for name in ("model.safetensors", "tokenizer.json", "generation_config.json"):
        (folder / name).symlink_to(weights / name)


@pytest.mark.slow
def test_a_real_model_is_served(tmp_path):
    warnings = Warnings()

    async def scenario():
        async with aclosing(LocalServer(tmp_path, tmp_path / "cache", [TINY], warnings)) as server:
            served, again = await asyncio.gather(server.serve(TINY), server.serve(TINY))
            assert served is again
            assert served.context == 256
            expected = await answer(served)
            assert "Paris" in expected
            assert await server.fits(served, user("word " * 150))
            assert not await server.fits(served, user("word " * 300))

            weights = local_weights(TINY, tmp_path, tmp_path / "cache", warnings)
            link_in_newer_form(weights, tmp_path / "my model")
            assert (
                await answer(await server.serve(Model(local="my model", context=256))) == expected
            )
            assert warnings == []

            (tmp_path / "my model/chat_template.jinja").unlink()
            assert (await server.serve(Model(local="my model", context=9000))).context == 8192
            assert "No chat template" in warnings[0]
            assert "at most 8,192" in warnings[1]

            (tmp_path / "cut.gguf").write_bytes(b"GGUF")
            with pytest.raises(UserError, match=r"'cut\.gguf': Ollama cannot import"):
                await server.serve(Model(local="cut.gguf"))

    asyncio.run(scenario())


def test_a_missing_model_installs_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("PROOFMILL_HOME", str(tmp_path / "home"))
    model = Model(local="./gone")
    with pytest.raises(UserError, match="is not found"):
        asyncio.run(LocalServer(tmp_path, tmp_path, [model], Reporter()).serve(model))
    assert not (tmp_path / "home").exists()


def test_the_server_inherits_no_keys_or_settings(monkeypatch):
    for name in ("OPENAI_API_KEY", "OLLAMA_HOST", "OLLAMA_ORIGINS"):
        monkeypatch.setenv(name, "the user's")
    assert "the user's" not in environment("127.0.0.1:1", 1).values()
