"""Links the declarations of all the source's files to those that they use.

A declaration uses whatever its statement, proof term or body holds, so a lemma that `simp` found
counts. A constructor, a field, a `where` helper or a generated twin counts as the declaration whose
text made it. An `alias` counts as what it stands for. Only declarations in `source` are listed, and
mutually recursive ones use each other.

`rests_on_sorry` and `axioms` follow imports, whether or not those are in `source`. `axioms` lists
only the project's own. The project is the file's Lake package without the packages that it
requires, or else the file alone. As with `#print axioms`, a field's default value and the body of a
`partial def` are not followed.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import takewhile

from proofmill.studies.lean.extract.outline import Outline
from proofmill.studies.lean.proofs import Theorem

Key = tuple[str, str]
"""A file, and a declaration's name in it."""


class Dependencies:
    """The direct uses among the declarations of the files whose outlines are given."""

    def __init__(self, outlines: Mapping[str, Outline]) -> None:
        self._outlines = outlines
        self._files = defaultdict(list)
        for file, outline in sorted(outlines.items()):
            self._files[outline.module].append(file)
        self._uses = {
            (file, name): self._resolve(file, name)
            for file, outline in outlines.items()
            for name in outline.uses
        }

    def linked(self, declaration: Theorem) -> Theorem:
        """The declaration, with `uses` naming only declarations of the source."""
        used = self._uses.get((declaration.file, declaration.name), {})
        names = tuple(dict.fromkeys(name for _, name in used))
        return declaration.model_copy(update={"uses": names})

    def beneath(self, declarations: Iterable[Theorem]) -> set[Key]:
        """The declarations, and all that they use, directly or not."""
        reached = {(each.file, each.name) for each in declarations}
        pending = list(reached)
        while pending:
            new = self._uses.get(pending.pop(), {}).keys() - reached
            reached |= new
            pending += new
        return reached

    def rows(self) -> Iterator[dict[str, object]]:
        for (file, name), used in self._uses.items():
            for (uses_file, uses), stated in used.items():
                row = {"file": file, "name": name, "uses": uses, "uses_file": uses_file}
                yield {**row, "in_statement": stated}

    def _resolve(self, file: str, name: str) -> dict[Key, bool]:
        """What it uses, and whether in its statement. An alias counts as what it stands for."""
        used: dict[Key, bool] = {}
        pending = [(file, use) for use in self._outlines[file].uses[name]]
        for user, use in pending:
            if (home := self._file_of(use.module, user)) is None:
                continue
            outline, key = self._outlines[home], (home, use.name)
            if use.name in outline.others:
                parts = outline.others[use.name]
                inner = ((home, part._replace(in_statement=use.in_statement)) for part in parts)
                pending += [each for each in inner if each not in pending]
            elif use.name in outline.uses and key != (file, name):
                used[key] = used.get(key, False) or use.in_statement
        return used

    def _file_of(self, module: str, user: str) -> str | None:
        """Two projects in one source can both have the module, and then the nearer one is meant."""
        files = self._files.get(module, ())
        return max(files, key=lambda file: _nearness(file, user), default=None)


def _nearness(file: str, other: str) -> int:
    """How many leading parts their paths share."""
    pairs = zip(file.split("/"), other.split("/"), strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))
