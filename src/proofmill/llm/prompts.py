"""Prompts are Jinja templates in text files. A workspace's `prompts/` overrides them by name."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from proofmill.errors import UserError, suggest
from proofmill.reading.text import read_text

if TYPE_CHECKING:
    from jinja2 import Environment, Template


@dataclass(frozen=True)
class Prompt:
    """One template. Values are filled in as text, never as templates."""

    name: str
    text: str
    parts: Mapping[str, "Prompt"] = field(default_factory=dict)
    """Other prompts that fill variables of this one."""
    is_own: bool = False
    """Internal: whether it is a user's file that overrides nothing. `name` is then its path."""

    @classmethod
    def of_file(cls, root: Path, name: str) -> "Prompt":
        if not (root / name).is_file():
            raise UserError(
                f"There is no prompt file {name} in {root}. Write it, or correct the path."
            )
        prompt = cls(name, read_text(root / name, name).strip(), is_own=True)
        if not prompt.variables():
            raise UserError(f"{name}: every item would get the same prompt. Add {{{{ input }}}}.")
        return prompt

    def variables(self) -> set[str]:
        return _variables(self.name, self.text)

    def render(self, /, **values: object) -> str:
        """Fill in the template."""
        from jinja2 import TemplateError

        parts = {variable: part.render() for variable, part in self.parts.items()}
        try:
            return _compiled(self.text).render(values | parts).strip()
        except (TemplateError, TypeError) as error:
            if self.is_own:
                known = ", ".join(sorted(filter(str.isidentifier, values | parts)))
                raise UserError(f"{self.name}: {error}. It can use: {known}.") from None
            mend = f"Compare it with `proofmill prompts {self.name}`."
            raise UserError(f"prompts/{self.name}.txt: {error}. {mend}") from None


class Prompts:
    """The templates that one stage may use, by name."""

    def __init__(self, texts: Mapping[str, str]) -> None:
        self.texts = texts

    def render(self, name: str, /, **values: object) -> str:
        return Prompt(name, self.texts[name]).render(**values)


class PromptLibrary:
    """The built-in templates, and the workspace's overrides of them."""

    def __init__(self, built_in: Mapping[str, Path], overrides: Path) -> None:
        self.built_in = built_in
        files = sorted(overrides.iterdir()) if overrides.is_dir() else []
        self._overrides = {
            path.stem.lower(): path
            for path in files
            if path.suffix.lower() == ".txt" and not path.name.startswith(".")
        }

    def original(self, name: str) -> str:
        if name not in self.built_in:
            raise UserError(f"There is no prompt '{name}'. {suggest(name, self.built_in)}")
        return read_text(self.built_in[name], name).strip()

    def text(self, name: str) -> str:
        original = self.original(name)
        if (path := self._overrides.get(name)) is None:
            return original
        shown = f"prompts/{path.name}"
        text = read_text(path, shown).strip()
        _check_override(shown, text, original)
        return text

    def replacement(self, name: str, root: Path, file: str) -> str:
        """The text of a file that is to stand for a built-in prompt, and has only its variables."""
        text = Prompt.of_file(root, file).text
        _check_override(file, text, self.original(name))
        return text

    def strays(self, used: Collection[str] = ()) -> list[str]:
        """A message for each file that overrides nothing, most likely through a misspelling.

        `used` are the files that `[methods]` name.
        """
        return [
            f"prompts/{path.name} overrides no prompt and is unused. {suggest(name, self.built_in)}"
            for name, path in self._overrides.items()
            if name not in self.built_in and path.name not in {Path(each).name for each in used}
        ]


@cache
def _environment() -> "Environment":
    from jinja2 import StrictUndefined
    from jinja2.sandbox import SandboxedEnvironment

    return SandboxedEnvironment(undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)


@cache
def _compiled(text: str) -> "Template":
    return _environment().from_string(text)


def _variables(shown: str, text: str) -> set[str]:
    from jinja2 import TemplateSyntaxError, meta

    try:
        return meta.find_undeclared_variables(_environment().parse(text))
    except TemplateSyntaxError as error:
        raise UserError(
            f"{shown}, line {error.lineno}: {error.message}. Prompts are Jinja templates; put "
            "literal double braces between {% raw %} and {% endraw %}."
        ) from None


def _check_override(shown: str, text: str, original: str) -> None:
    known, used = _variables(shown, original), _variables(shown, text)
    if unknown := sorted(used - known):
        raise UserError(f"{shown}: unknown variable '{unknown[0]}'. {suggest(unknown[0], known)}")
    if known and not used:
        blanks = ", ".join(f"{{{{ {name} }}}}" for name in sorted(known))
        raise UserError(f"{shown}: every item would get the same prompt. Add {blanks}.")
