"""What a stage's function is bound to: settings, prompts, and other functions with their own.

The function is walked as pickle would walk it.
"""

import copyreg
import dis
import sys
from collections.abc import Iterator
from functools import partial
from types import BuiltinFunctionType, CodeType, FunctionType, ModuleType

from proofmill.files import digest
from proofmill.llm.prompts import Prompt


class Bindings:
    """Walks a function as pickle would, but gives the same result in every process.

    It raises a TypeError for a value that cannot be pickled, such as an open connection.
    """

    def __init__(self, function: object) -> None:
        self.settings: dict[str, list[object]] = {}
        """The values of each keyword of a `functools.partial`."""
        self.prompts: dict[str, str] = {}
        self.modules: set[str] = set()
        """Where the functions and classes are defined, the standard library aside."""
        self._open: list[int] = []
        self.entry = self._describe(function)

    def _describe(self, value: object) -> object:
        if value is None or type(value) in (bool, int, float, str):
            return value
        if id(value) in self._open:
            return ["cycle", self._open.index(id(value))]
        self._open.append(id(value))
        described = [self._describe(part) for part in self._parts(value)]
        self._open.pop()
        return described

    def _parts(self, value: object) -> list[object]:
        match value:
            case Prompt():
                self.prompts[value.name] = value.text
                return [value.name, value.parts]
            case partial():
                for name, setting in value.keywords.items():
                    described = self._describe(setting)
                    self.settings.setdefault(name, []).append(described)
                return [value.func, value.args, *value.keywords]
            case FunctionType():
                cells = [cell.cell_contents for cell in value.__closure__ or ()]
                # Lambdas and inner functions may share a name, so their code tells them apart.
                code = value.__code__ if "<" in value.__qualname__ else None
                return [self._name(value), code, cells, value.__defaults__, value.__kwdefaults__]
            case CodeType():
                steps = dis.get_instructions(value)
                return [(each.opname, each.argval) for each in steps if each.opname != "NOP"]
            case type():
                return [self._name(value)]
            case ModuleType():
                return [self._note(value.__name__)]
            case BuiltinFunctionType():
                return [value.__qualname__, value.__self__]
            case set() | frozenset():
                return [*sorted(digest(self._describe(each)) for each in value)]
            case bytes():
                return [value.hex()]
            case list() | tuple() if type(value) in (list, tuple):
                return [*value]
            case dict() if type(value) is dict:
                return [*value.items()]
        if wrapped := getattr(value, "__wrapped__", None):
            return [wrapped]
        reduce = copyreg.dispatch_table.get(type(value))
        reduced = reduce(value) if reduce else value.__reduce_ex__(4)
        return [list(part) if isinstance(part, Iterator) else part for part in reduced]

    def _name(self, value: FunctionType | type) -> str:
        return f"{self._note(value.__module__)}:{value.__qualname__}"

    def _note(self, module: str) -> str:
        if module.partition(".")[0] not in sys.stdlib_module_names:
            self.modules.add(module)
        return module
