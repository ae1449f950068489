"""`proofmill export`: results as files for other tools."""

import json
import re
import sys
from pathlib import Path
from typing import Annotated

import typer

from proofmill.cli.options import Folder, open_workspace, printable
from proofmill.errors import UserError, plural, suggest
from proofmill.files import write_atomically

_PAIRS = """
    select
        'theorem' as level, experiment, model, method, repeat, file, theorem,
        null::bigint as step, source as formal, proof as informal,
        formal_statement, statement as informal_statement,
        null::varchar as goals_before, null::varchar as goals_after
    from informal_proofs join lean_theorems using (experiment, file, theorem)
    where informal_proofs.status = 'ok'
    union all by name
    select
        'step' as level, experiment, model, method, repeat, file, theorem,
        step, tactic as formal, explanation as informal, goals_before, goals_after
    from step_explanations join lean_steps using (experiment, file, theorem, step)
    where step_explanations.status = 'ok'
    order by experiment, model, method, repeat, file, theorem, step nulls first
"""
# JSON allows these as they are, but they drive terminals, or end a line for some readers.
_UNSAFE = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def export(
    what: Annotated[
        str,
        typer.Argument(metavar="WHAT", help="pairs: Lean proofs and their translations, as JSONL."),
    ],
    output: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Left out: standard output.")
    ] = None,
    folder: Folder = None,
) -> None:
    """Write results for other tools."""
    if what != "pairs":
        raise UserError(f"'{what}' cannot be exported. {suggest(what, ['pairs'])}")
    snapshot = open_workspace().snapshot()
    if "informal_proofs" not in snapshot.tables:
        raise UserError("There are no pairs yet. Run a [lean.NAME] experiment first.")
    pairs = snapshot.query(_PAIRS).records()
    lines = "".join(f"{_json(pair)}\n" for pair in pairs)
    if output is None or output == Path("-"):
        sys.stdout.write(lines)
        return
    if output.exists() and not output.is_file():
        output.write_text(lines, encoding="utf-8")  # A pipe or a device must not be replaced.
    else:
        write_atomically(output.resolve(), lines)
    print(printable(f"Wrote {plural(len(pairs), 'pair')} to {output}."), file=sys.stderr)


def _json(record: object) -> str:
    text = json.dumps(record, ensure_ascii=False)
    return _UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", text)
