"""The models that `init` writes, which also serve commands that run outside any workspace."""

from pathlib import Path

STARTER = Path(__file__).with_name("starter.toml")
