"""What running Lean's programs needs: an environment without secrets, and an error to retry on."""

import os

from proofmill.errors import UserError

_INHERITED = (
    *("PATH", "HOME", "LANG", "LC_ALL", "TMPDIR", "XDG_CACHE_HOME", "LD_LIBRARY_PATH", "SDKROOT"),
    *("ELAN_HOME", "ELAN_TOOLCHAIN", "LEAN_CC", "LEAN_NUM_THREADS"),
)


class UnfinishedError(UserError):
    """Lean or Lake did not finish. Another try may succeed, though the file is the same."""


def safe_environment() -> dict[str, str]:
    """The user's variables that Lean may see. Checking a file runs its code, so no key is here."""
    return {name: os.environ[name] for name in _INHERITED if name in os.environ}
