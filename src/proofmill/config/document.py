"""The config file as TOML, with each fault worded by its key, its line and the fix."""

import re
import tomllib
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NoReturn, TypeVar

from pydantic import BaseModel, ValidationError

from proofmill.config.unknown_keys import Sections, why_unknown
from proofmill.errors import UserError
from proofmill.reading.text import read_text
from proofmill.reading.validation import fields_at, first_invalid_key

_SIZE_LIMIT = 1 << 20

M = TypeVar("M", bound=BaseModel)
Key = Sequence[str | int]


class ConfigDocument:
    """The parsed text of `proofmill.toml`. Every fault is raised as a `UserError`."""

    def __init__(self, path: Path, sections: Callable[[], Sections] = dict) -> None:
        """`sections` is called only to word a fault, since it loads every study."""
        self._sections = sections
        self.name = path.name
        self.text = read_text(path, path.name, limit=_SIZE_LIMIT)
        try:
            self.data = tomllib.loads(self.text)
        except tomllib.TOMLDecodeError as error:
            raise UserError(f"{self.name}: {error}. {self._syntax_advice(error)}") from None
        except RecursionError:
            raise UserError(f"{self.name}: nested too deeply; flatten it.") from None

    def entries(self, section: str, kind: type[M]) -> Iterator[tuple[str, M]]:
        """The name and the validated keys of each `[section.NAME]` table."""
        tables = self.data.get(section, {})
        if not isinstance(tables, dict):
            self.fail([section], f"write each entry as a table, [{section}.NAME].")
        for name, table in tables.items():
            if not isinstance(table, dict):
                self.fail([section, name], f"this key belongs under a named [{section}.NAME].")
            yield name, self.validate([section, name], table, kind)

    def validate(self, key: Key, table: object, kind: type[M]) -> M:
        """Read `table`, which stands at `key`, as a `kind`."""
        try:
            return kind.model_validate(table)
        except ValidationError as error:
            invalid = first_invalid_key(error, kind, "TOML")
            message = invalid.message
            if invalid.kind == "extra_forbidden":
                known = fields_at(invalid.location[:-1], kind)
                name = str(invalid.location[-1])
                message = why_unknown(name, invalid.value, known, self._sections())
            self.fail([*key, *invalid.location], message)

    def fail(self, key: Key, message: str) -> NoReturn:
        """Raise `message`, with the file, the line and the key in front of it."""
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

    def _syntax_advice(self, error: tomllib.TOMLDecodeError) -> str:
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
