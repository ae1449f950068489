"""The SQL shell.

End a query with `;` and Enter. `.tables` lists the tables, and `.columns NAME` a table's columns.
Tab completes names and keywords. Up and Ctrl-R recall earlier queries, which are kept in the
per-user folder's `sql-history`. Ctrl-C cancels, and Ctrl-D or `.quit` leaves.

The shell shows the first 100 rows and the columns that fit, and says what it left out. A single row
is shown whole, which is the way to read a long reply. The shell stays on the run that was the
newest when it started, and warns once there is a later one.
"""

import shutil
import textwrap
from collections.abc import Mapping

from prompt_toolkit import PromptSession
from prompt_toolkit.application import get_app
from prompt_toolkit.filters import Condition
from prompt_toolkit.history import FileHistory, History, InMemoryHistory
from prompt_toolkit.key_binding import KeyBindings

from proofmill.cli.completion import SqlCompleter
from proofmill.errors import UserError, suggest
from proofmill.terminal.options import printable, say
from proofmill.terminal.render import PrintFormat, print_answer, print_within_terminal
from proofmill.toolchain.home import home
from proofmill.warehouse.notices import warn_if_stale
from proofmill.warehouse.query import Answer, Snapshot
from proofmill.warehouse.schema import RUN_ID
from proofmill.warehouse.sql.statements import keywords, without_semicolon

_MAX_ROWS = 100
_COMMANDS = {
    ".tables": "List the tables.",
    ".columns": "List the columns of the table that you name.",
    ".help": "List these commands.",
    ".quit": "Leave, as Ctrl-D does.",
}
_GREETING = """\
End a query with a semicolon. Tab completes, Ctrl-C cancels and Ctrl-D leaves.
`.tables` lists the tables, and `.columns NAME` the columns of one."""


class SqlShell:
    """An interactive prompt that runs queries and dot commands on one snapshot."""

    def __init__(self, snapshot: Snapshot, style: PrintFormat) -> None:
        self._snapshot = snapshot
        self._style = style
        self._tables = {
            name: table for name, table in sorted(snapshot.tables.items()) if not table.retired
        }
        self._session = PromptSession[str](
            "sql> ",
            multiline=True,
            prompt_continuation="  …> ",
            history=_open_history(),
            completer=SqlCompleter(self._tables, keywords(), _COMMANDS),
            complete_while_typing=False,
            key_bindings=_key_bindings(),
        )
        snapshot.most_rows = _MAX_ROWS + 1  # The extra row shows that there are more.

    def run(self) -> None:
        """Read and run entries until the user leaves."""
        say(_GREETING)
        while True:
            try:
                entry = self._session.prompt().strip()
                if entry.startswith("."):
                    self._run_command(*entry.rstrip(";").split())
                else:
                    self._show(self._snapshot.query(entry))
                    warn_if_stale(self._snapshot, entry)
            except UserError as error:
                say(str(error))
            except KeyboardInterrupt:
                say("Cancelled.")
            except EOFError:
                return

    def _run_command(self, command: str, *names: str) -> None:
        match command:
            case ".tables":
                _print_list({name: table.comment for name, table in self._tables.items()})
            case ".columns" if len(names) == 1:
                self._list_columns(names[0].lower())
            case ".columns":
                raise UserError("Name one table, as in `.columns runs`.")
            case ".help":
                _print_list(_COMMANDS)
            case ".quit":
                raise EOFError
            case _:
                raise UserError(f"There is no command {command}. {suggest(command, _COMMANDS)}")

    def _list_columns(self, name: str) -> None:
        plain = name.removeprefix("history.")
        if plain not in self._tables:
            raise UserError(f"There is no table '{plain}'. {suggest(plain, self._tables)}")
        columns = self._tables[plain].columns
        if plain != name:
            columns = (RUN_ID, *columns)
        _print_list({each.name: f"({each.type.lower()}) {each.comment}" for each in columns})

    def _show(self, answer: Answer) -> None:
        if not answer.columns:
            return
        shown = Answer(answer.columns, answer.rows[:_MAX_ROWS])
        if self._style is PrintFormat.table:
            print_within_terminal(shown)
        else:
            print_answer(shown, self._style)
        if len(answer.rows) > _MAX_ROWS:
            say(f"These are the first {_MAX_ROWS} rows. `proofmill export QUERY` gives them all.")


def _print_list(comments: Mapping[str, str]) -> None:
    """Print each name beside its comment, wrapped to the terminal's width."""
    indent = max(map(len, comments)) + 2
    width = max(shutil.get_terminal_size().columns, 2 * indent)
    for name, comment in comments.items():
        line = printable(name.ljust(indent) + comment)
        print(textwrap.fill(line, width, subsequent_indent=" " * indent))


def _open_history() -> History:
    path = home() / "sql-history"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(mode=0o600)
    except OSError as error:
        say(f"warning: {path}: {error.strerror}. This session's history will not be kept.")
        return InMemoryHistory()
    return FileHistory(path)


def _key_bindings() -> KeyBindings:
    """Make Enter run a complete entry, and otherwise start a new line."""

    @Condition
    def is_complete() -> bool:
        entry = get_app().current_buffer.text.strip()
        return not entry or entry.startswith(".") or without_semicolon(entry) != entry

    keys = KeyBindings()
    keys.add("enter", filter=is_complete)(lambda event: event.current_buffer.validate_and_handle())
    return keys
