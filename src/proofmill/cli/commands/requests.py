"""Have requests answered elsewhere, as OpenAI or vLLM batch files."""

import shlex
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Annotated, get_args

import typer

from proofmill.cli.commands.plan import same_as_hints
from proofmill.config.settings import Model
from proofmill.engine.graph import Graph
from proofmill.engine.missing import find_missing
from proofmill.engine.planner import plan_of
from proofmill.errors import UserError, plural, suggest
from proofmill.llm.batch.by_hand import BatchOutput, Fate, write_requests
from proofmill.llm.batch.files import MAX_BYTES, MAX_REQUESTS
from proofmill.llm.cache.store import ReplyCache
from proofmill.llm.request import Request
from proofmill.terminal.live import showing_progress
from proofmill.terminal.options import Only, as_typed, open_workspace, printable, say
from proofmill.terminal.render import say_problems

_MAX_LINES_SHOWN = 5

requests = typer.Typer(help=__doc__, no_args_is_help=True)


@requests.command()
def export(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(help="The file to write, such as requests.jsonl.")],
    only: Only = None,
    model: Annotated[
        str | None, typer.Option(metavar="NAME", help="Just the requests to this model.")
    ] = None,
) -> None:
    """Write the requests that lack a reply, as OpenAI batch input.

    Requests to models with a `base_url` are written too, but not those to `local` models. Entries
    of the config that name the same `model`, such as a sweep's, count as one for `--model`. The
    file replaces an earlier export, and no other file. When nothing is left, it is empty.
    """
    with showing_progress() as reporter:
        workspace = open_workspace(reporter)
        graph = Graph(workspace, only or ())
        served = _served_name(graph.config.models, model) if model else None
        plan = plan_of(workspace, graph)
        missing = find_missing(workspace, graph)
    ready = missing.requests.values()
    keys = {
        key for key, each in missing.requests.items() if served in (None, each.model.settings.model)
    }
    chosen = [each for key, each in missing.requests.items() if key in keys]
    write_requests(chosen, file)
    graph.item_periods.hold(name for name, own in missing.keys.items() if own & keys)
    print(printable(f"Wrote {plural(len(chosen), 'request')} to {file}."))

    say_problems(plan.problems)
    errors = _say_errors([*plan.errors, *missing.errors])
    for line in (*same_as_hints(plan), *_file_limits(chosen, file)):
        say(f"warning: {line}")
    command = as_typed(context)
    if chosen:
        say(f"Have them answered, and then: {command} requests import OUTPUT")
        if plan.estimated_requests:
            say("Other requests may follow from these replies, and would take another round.")
    elif ready:
        say(f"Other models lack replies: {_by_model(ready)}.")
    elif not errors:
        say(f"Nothing is left to export. Next: {command} run")
    raise typer.Exit(2 if errors or plan.all_errors else 0)


@requests.command("import")
def import_(
    context: typer.Context,
    files: Annotated[
        list[Path], typer.Argument(metavar="FILE...", help="A batch's output and error files.")
    ],
    only: Only = None,
) -> None:
    """Store OpenAI or vLLM batch output as the replies to exported requests.

    Each line is judged as a live response is, and a bad line does not affect the others. A reply is
    stored even if it was truncated or refused. If the request already has a reply, that one stays.
    A `price` is halved, as for any batch.

    A line is "failed" if the server gave an error, broke off or found the prompt too long. The next
    export has that request again, and the exit status is 1. A line is "foreign" if no request of
    this workspace has its `custom_id`, and "broken" if it is not batch output in UTF-8. Either
    makes the exit status 2.

    The `custom_id` is the request's cache key. If you changed a prompt or a parameter since the
    export, change it back and import again. Replies for a model with `refresh` must be imported
    within their day or week.
    """
    with showing_progress() as reporter:
        workspace = open_workspace(reporter)
        graph = Graph(workspace, only or ())
        with closing(ReplyCache(workspace.cache_dir, reporter)) as cache:
            output = BatchOutput(files, cache)
            # The replies of one round bring to light the requests of the next.
            missing = before = find_missing(workspace, graph)
            while output.store(missing.requests.values()):
                missing = find_missing(workspace, graph)
        answered = [
            name for name, own in before.keys.items() if own - missing.keys.get(name, set())
        ]
        graph.item_periods.hold(answered)
        graph.item_periods.note_replies(answered)

    counts = _say_what_became_of(output)
    errors, command = _say_errors(missing.errors), as_typed(context)
    if ready := missing.requests.values():
        say(f"Another round is needed, for {_by_model(ready)}: {command} requests export FILE")
    elif not errors:
        say(f"No other round is needed. Next: {command} run")
    bad_input = errors or counts["foreign"] or counts["broken"]
    raise typer.Exit(2 if bad_input else 1 if counts["failed"] else 0)


def _served_name(models: Mapping[str, Model], name: str) -> str:
    """Return the name that a batch knows the model by. Either of its names may be given."""
    served = {each.model: each.model for each in models.values() if each.model}
    served |= {section: each.model for section, each in models.items() if each.model}
    if name in served:
        return served[name]
    if name in models:
        raise UserError(f"--model: '{name}' is local or recorded, so it has no requests to export.")
    raise UserError(f"--model: unknown model '{name}'. {suggest(name, served)}")


def _file_limits(chosen: Sequence[Request], file: Path) -> Iterable[str]:
    names = sorted({str(each.model.settings.model) for each in chosen})
    if len(names) > 1:
        flags = ", ".join(f"--model {shlex.quote(name)}" for name in names)
        yield f"OpenAI and vLLM take one model a file. Export once with each of: {flags}"
    if len(chosen) > MAX_REQUESTS or file.stat().st_size > MAX_BYTES:
        yield (
            f"OpenAI takes {MAX_REQUESTS:,} requests and {MAX_BYTES / 1e6:g} MB a file. To send it "
            "there, split it at any line ends."
        )


def _by_model(ready: Iterable[Request]) -> str:
    counts = Counter(each.model.settings.model for each in ready)
    return ", ".join(f"{plural(count, 'request')} to {name}" for name, count in counts.items())


def _say_what_became_of(output: BatchOutput) -> Counter[Fate]:
    counts, fates = output.counts(), get_args(Fate)
    for fate in fates:
        problems = output.problems(fate)
        for problem in problems[:_MAX_LINES_SHOWN]:
            say(f"{fate}: {problem}")
        if more := len(problems[_MAX_LINES_SHOWN:]):
            say(f"{fate}: … and {more:,} more.")
    parts = (f"{counts[fate]:,} {fate}" for fate in fates if counts[fate] or fate == "stored")
    print(f"Read {plural(counts.total(), 'line')}: {', '.join(parts)}.")
    return counts


def _say_errors(errors: Sequence[str]) -> bool:
    for error in dict.fromkeys(errors):
        say(f"error: {error}")
    return bool(errors)
