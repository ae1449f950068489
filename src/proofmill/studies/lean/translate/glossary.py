"""The plain-language descriptions of a project's definitions, and the order to write them in.

`+glossary` goes with any method of an experiment, your own included. Definitions are described in
order of dependency. The prompt for a definition, a statement, a step or `direct` gets the
descriptions of the project's definitions that it uses. Summaries get none, and the members of a
`mutual` block do not get each other's.

The prompt `lean_glossary` words the list. It is put before a request's last message, so your own
prompts need no variable for it.

- A prompt that uses no definition is the same as without `+glossary`, and is paid for once.
- With the Batch API or `requests export`, each level of dependency takes a round of its own.
- After you edit a definition, only what depends on it is asked again.
- If the request for a description fails, the texts that need it are `error` until the next run. An
  empty or refused description is left out.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter

from proofmill.studies.lean.proofs import Theorem
from proofmill.studies.lean.translate.prose import Prose

Key = tuple[str, str]
"""A definition's file and name. Files that do not import each other may use the same name."""


class Glossary:
    """Finds the definition that a name stands for in a file, and its description."""

    def __init__(self, keys: Iterable[Key] = (), uses: Iterable[tuple[str, str, str]] = ()) -> None:
        """Each of `uses` is a file, a name that it uses, and the file that declares that name."""
        self.descriptions: dict[Key, Prose] = {}
        self._files: defaultdict[str, list[str]] = defaultdict(list)
        for file, name in keys:
            self._files[name].append(file)
        self._declared_in = {(file, name): source for file, name, source in uses}

    def entries(self, file: str, names: Iterable[str]) -> dict[str, Prose]:
        """The descriptions that there are so far of these names."""
        keys = (key for key in self._keys(file, names) if key in self.descriptions)
        return {key[1]: self.descriptions[key] for key in keys}

    def in_order(self, definitions: Sequence[Theorem]) -> Iterator[list[Theorem]]:
        """Rounds of definitions, each after all that it uses. A `mutual` block shares a round."""
        by_key = {(each.file, each.name): each for each in definitions}
        uses = {key: set(self._keys(each.file, each.uses)) for key, each in by_key.items()}
        for keys in _rounds(uses):
            yield [by_key[key] for key in keys]

    def _keys(self, file: str, names: Iterable[str]) -> Iterator[Key]:
        for name in names:
            files = self._files.get(name, [])
            source = self._declared_in.get((file, name), files[0] if len(files) == 1 else file)
            if source in files:
                yield source, name


def _rounds(uses: Mapping[Key, set[Key]]) -> Iterator[list[Key]]:
    """Sorts a graph, in which each cycle is first merged into one node."""
    node_of = {key: frozenset([key]) for key in uses}
    while True:
        sorter: TopologicalSorter[frozenset[Key]] = TopologicalSorter()
        for key, node in node_of.items():
            sorter.add(node, *({node_of[each] for each in uses[key]} - {node}))
        try:
            sorter.prepare()
            break
        except CycleError as error:
            merged: frozenset[Key] = frozenset().union(*error.args[1])
            node_of |= dict.fromkeys(merged, merged)
    while ready := sorter.get_ready():
        yield sorted(key for node in ready for key in node)
        sorter.done(*ready)
