"""Lets a test that starts a costly service anyway run a page's command for it.

The test is decorated with `runs`, and gets the command from `take`. The page's set-up passes the
test to `Walkthrough.leave_to`, and the walkthrough then skips exactly those commands.
"""

import functools
import shlex

from markdown_it import MarkdownIt

from tests.support.manual import DOCS

_taken = set()


def _find(page, part):
    """The one line of shell, or block of Python, that holds this text."""
    blocks = MarkdownIt().parse((DOCS / page).read_text("utf-8"))
    lines = [line for each in blocks if each.info == "sh" for line in each.content.splitlines()]
    programs = [each.content for each in blocks if each.info == "python"]
    [command] = [each for each in (*lines, *programs) if part in each]
    return command


def take(page, part, replacements=None):
    command = _find(page, part)
    _taken.add((page, part))
    for old, new in (replacements or {}).items():
        assert old in command, f"{page} no longer has {old} in `{part}`"
        command = command.replace(old, str(new))
    return command


def arguments_of(page, part, replacements=None):
    """A shell command's words after the program."""
    return shlex.split(take(page, part, replacements))[1:]


def runs(page, *parts):
    """Declare that a test runs these commands of the page. It fails unless they were taken."""

    def decorate(test):
        @functools.wraps(test)
        def checked(*arguments, **fixtures):
            test(*arguments, **fixtures)
            assert {(page, part) for part in parts} <= _taken

        checked.commands = lambda: {_find(page, part) for part in parts}
        return checked

    return decorate
