"""`proofmill export`: results as files for other tools."""

from pathlib import Path
from typing import Annotated

import typer

from proofmill.cli.options import Folder, open_workspace, say, write_output
from proofmill.errors import UserError, plural, suggest
from proofmill.files import json_line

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
    if write_output(output, "".join(map(json_line, pairs))):
        say(f"Wrote {plural(len(pairs), 'pair')} to {output}.")
