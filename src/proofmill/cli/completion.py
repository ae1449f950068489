"""What Tab offers in the SQL shell."""

import re
from collections.abc import Iterator, Mapping, Sequence

from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document

from proofmill.terminal.options import printable
from proofmill.warehouse.schema import Table

_BEFORE_A_TABLE = re.compile(r"(?:\b(?:from|join|describe|summarize)|^\s*\.columns)\s+$")


class SqlCompleter(Completer):
    """Completes dot commands, tables, columns and keywords, going by what comes before."""

    def __init__(
        self, tables: Mapping[str, Table], keywords: Sequence[str], commands: Mapping[str, str]
    ) -> None:
        self._tables = tables
        self._keywords = dict.fromkeys(keywords, "")
        self._commands = commands

    def get_completions(self, document: Document, event: CompleteEvent) -> Iterator[Completion]:
        typed = document.text_before_cursor.lower()
        word = typed if re.fullmatch(r"\.\w*", typed) else re.split(r"\W", typed)[-1]
        for name, comment in self._choices(typed.removesuffix(word), word, document.text).items():
            if name.lower().startswith(word):
                yield Completion(name, -len(word), display_meta=printable(comment))

    def _choices(self, before: str, word: str, query: str) -> Mapping[str, str]:
        """Return the names that fit here with their comments, the likeliest first."""
        if word.startswith("."):
            return self._commands
        tables = {name: table.comment for name, table in self._tables.items()}
        if before.endswith("history."):
            return tables
        if _BEFORE_A_TABLE.search(before):
            return tables | {"history.": "Every run's rows."}
        # In `select … from`, columns are typed before any table is named.
        named = [self._tables[each] for each in re.findall(r"\w+", query.lower()) if each in tables]
        columns = {
            column.name: column.comment
            for table in named or self._tables.values()
            for column in table.columns
        }
        return columns if before.endswith(".") else columns | tables | self._keywords
