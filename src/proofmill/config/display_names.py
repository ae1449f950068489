"""`[display_names]`: how models, methods and experiments are printed in a paper."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field

from proofmill.config.document import ConfigDocument
from proofmill.errors import suggest

SECTION = "display_names"


@dataclass(frozen=True)
class DisplayNames:
    """Each key is the name of a model, a method or an experiment, or a modifier such as `"+vote"`.
    Its value is how exported tables and figures print it. A swept model's name also gives those
    of its combinations, as in `Big (low)`, and a method's name those of its modified forms, as in
    `CoT + vote`. An edit shows in the next export, and makes nothing stale."""

    written: Mapping[str, str] = field(default_factory=dict)

    def __call__(self, name: str) -> str:
        """Return how the name is printed. One that the table says nothing about is unchanged."""
        if name in self.written:
            return self.written[name]
        swept, *values = name.split("@")
        if values and swept in self.written:
            return f"{self.written[swept]} ({', '.join(values)})"
        start, _, modifier = name.rpartition("+")
        if start and (self(start) != start or f"+{modifier}" in self.written):
            return f"{self(start)} + {self.written.get(f'+{modifier}', modifier)}"
        return name


def read_display_names(
    document: ConfigDocument, kinds: Iterable[Collection[str]], others: Iterable[str]
) -> DisplayNames:
    """Read the table. Names of one of `kinds` must be told apart, and `others` may be keys too."""
    written = document.data.get(SECTION, {})
    if not isinstance(written, dict):
        document.fail([SECTION], f'write a table, [{SECTION}], with lines such as cot = "CoT".')
    kinds = list(kinds)
    known = set(others).union(*kinds)
    for name, text in written.items():
        if isinstance(text, dict):
            document.fail([SECTION, name], 'a name with a dot needs quotes: "name-4.1" = "Name".')
        if not (isinstance(text, str) and text.strip()):
            document.fail([SECTION, name], "give the name to print, in quotes.")
        if name not in known:
            message = f"no model, method or experiment has this name. {suggest(name, known)}"
            document.fail([SECTION, name], message)
    shown = DisplayNames(written)
    for names in kinds:
        first: dict[str, str] = {}
        for name in names:
            if (other := first.setdefault(shown(name), name)) != name:
                message = f"'{other}' and '{name}' would both print as '{shown(name)}'; change one."
                document.fail([SECTION, name if name in written else other], message)
    return shown
