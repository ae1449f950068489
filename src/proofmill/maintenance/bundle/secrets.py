"""Searches what goes into a bundle for secrets.

The bundle is refused if a file or a reply holds an address of `[notify]`, or the value of a
variable that the config names. So is one whose config or Lake files hold a password in an address,
or whose `params` hold a key. `base_url` and `params` are part of the cache keys, so they cannot be
left out. A token in the path of a `base_url` is not recognised.
"""

import os
import re
from collections.abc import Iterator

from proofmill.config.loading import Config
from proofmill.errors import UserError
from proofmill.notify.delivery import addresses

# A shorter value is a placeholder such as "EMPTY", which any text may hold.
_MIN_LENGTH = 8
_NAME = rb"(?:api[-_]?key|access[-_]token|secret|password|authorization)"
_CREDENTIALS = re.compile(
    rb"://[^/\s\"']*:[^/\s\"']*@|https?://[^/\s\"']+@"
    rb"|://[^\s\"']*[?&][\w-]*(?:key|token|secret|sig)=|" + _NAME + rb"\"? = \"",
    re.IGNORECASE,
)


class Secrets:
    """The secrets that a config knows of."""

    def __init__(self, config: Config) -> None:
        self._values = {
            os.fsencode(value): what for what, value in _named(config) if len(value) >= _MIN_LENGTH
        }

    def check(self, where: str, content: bytes) -> None:
        for value, what in self._values.items():
            if value in content:
                raise UserError(
                    f"{where} holds a secret ({what}), so no bundle was written. Take it out, and "
                    "run again."
                )

    def check_settings(self, where: str, content: bytes) -> None:
        """Also look for what has the form of a secret. Data is spared this, as it may by chance."""
        self.check(where, content)
        if _CREDENTIALS.search(content):
            raise UserError(
                f"{where} holds a password or key, in an address or in `params`, so no bundle was "
                "written. Keep it in an environment variable, and run again."
            )


def _named(config: Config) -> Iterator[tuple[str, str]]:
    for model in config.models.values():
        names = (model.api_key_env, *model.headers_env.values(), *model.query_env.values())
        for name in filter(None, names):
            # The last word, since a header may hold `Bearer TOKEN`.
            yield from ((f"the value of {name}", word) for word in os.getenv(name, "").split()[-1:])
    if notify := config.nightly.notify:
        for urls in addresses(notify).values():
            yield from (("an address of [notify]", url) for url in urls.split())
