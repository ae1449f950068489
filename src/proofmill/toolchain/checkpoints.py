"""Which files make up a model, and how they are laid out for Ollama to import."""

import json
import os
import re
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from proofmill.errors import UserError

SERVING_FILE = "proofmill.modelfile"
"""Lines for Ollama's Modelfile, which training leaves beside the weights."""

_TEMPLATE_FILE = "chat_template.jinja"
_SETTINGS_FILES = {
    "added_tokens.json",
    "config.json",
    "generation_config.json",
    "special_tokens_map.json",
    "tokenizer.json",
    "tokenizer.model",
    "tokenizer_config.json",
    _TEMPLATE_FILE,
}
_WEIGHTS_FILE = re.compile(r"model[^/]*\.safetensors")

USUAL_FILES = (*_SETTINGS_FILES, "model.safetensors")
"""The files of a model that can be named without a list of them."""


def is_needed(name: str) -> bool:
    """Whether an import may read the file."""
    return name in _SETTINGS_FILES or name.endswith(".gguf") or bool(_WEIGHTS_FILE.fullmatch(name))


def needed_files(names: Iterable[str], shown: str) -> list[str]:
    """Those of a folder's or repository's files that an import reads."""
    names = sorted(names)
    weights = [name for name in names if _WEIGHTS_FILE.fullmatch(name)]
    if weights and "config.json" in names:
        return weights + [name for name in names if name in _SETTINGS_FILES]
    if ggufs := [name for name in names if name.lower().endswith(".gguf")]:
        raise UserError(f"'{shown}' holds GGUF files. Name one, such as '{shown}/{ggufs[0]}'.")
    if "adapter_config.json" in names:
        raise UserError(f"'{shown}' holds only an adapter. Merge it into its base model first.")
    raise UserError(
        f"'{shown}' lacks config.json or model*.safetensors. Give a model in one of these "
        "forms: safetensors as transformers saves them, or a GGUF file."
    )


def files_of(weights: Path) -> list[Path]:
    """The files that count in `weights`, which is a folder of safetensors or a GGUF file."""
    if weights.is_dir():
        return [
            weights / n for n in needed_files((p.name for p in weights.iterdir()), str(weights))
        ]
    with weights.open("rb") as file:
        if file.read(4) != b"GGUF":
            raise UserError(f"'{weights}' is not a GGUF file. For safetensors, name their folder.")
    return [weights]


def stage(weights: Path, folder: Path) -> str:
    """Lay `weights` out in the empty `folder`, and return their path from there."""
    files = files_of(weights)
    if not weights.is_dir():
        _link(weights, folder / "model.gguf")
        return "./model.gguf"
    rewritten = _in_older_form(weights)
    for file in files:
        if file.name not in rewritten:
            _link(file, folder / file.name)
    for name, content in rewritten.items():
        (folder / name).write_text(json.dumps(content), "utf-8")
    return "."


def _link(source: Path, target: Path) -> None:
    # Ollama refuses symbolic links that lead out of the folder.
    try:
        os.link(source.resolve(), target)
    except OSError:
        shutil.copyfile(source, target)


def _in_older_form(folder: Path) -> dict[str, dict[str, Any]]:
    """The settings files as transformers 4 wrote them, by name.

    Ollama skips the keys that version 5 writes, and the model then answers nonsense.
    """
    config = _read_settings(folder / "config.json")
    for section in (config, config.get("text_config") or {}):
        rope = dict(section.get("rope_parameters") or {})
        if any(isinstance(value, dict) for value in rope.values()):
            raise UserError(
                f"{folder / 'config.json'}: Ollama cannot read 'rope_parameters' that differ by "
                "layer. Use the base model's own config.json, or a GGUF file."
            )
        for key in ("rope_theta", "partial_rotary_factor"):
            if key in rope:
                section[key] = rope.pop(key)
        if (kind := rope.get("rope_type", "default")) != "default":
            section["rope_scaling"] = {"type": kind, **rope}
    rewritten = {"config.json": config}
    if (folder / _TEMPLATE_FILE).exists():
        path = folder / "tokenizer_config.json"
        tokenizer = _read_settings(path) if path.exists() else {}
        template = (folder / _TEMPLATE_FILE).read_text("utf-8-sig", errors="replace")
        rewritten[path.name] = tokenizer | {"chat_template": template}
    return rewritten


def _read_settings(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes()))
    except (ValueError, TypeError) as error:
        raise UserError(f"{path}: is not a JSON object ({error}). Save the model again.") from error
