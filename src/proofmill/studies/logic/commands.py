"""`proofmill prove`: one argument, straight to the terminal."""

import json
import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from proofmill.errors import UserError
from proofmill.reading.sources import SourceFile
from proofmill.reading.text import read_source
from proofmill.studies.logic.fol import jsonfol
from proofmill.studies.logic.fol.notation.formulas import show
from proofmill.studies.logic.fol.smtlib import smtlib_problem
from proofmill.studies.logic.fol.solver import Prover
from proofmill.studies.logic.fol.tptp import tptp_problem
from proofmill.studies.logic.readers import parse_either
from proofmill.terminal.options import say

_MEANINGS = {
    "entailed": "the conclusion follows from the premises",
    "contradicted": "the negation of the conclusion follows from the premises",
    "undetermined": "neither the conclusion nor its negation follows",
    "inconsistent": "the premises cannot all be true",
    "unknown": "Z3 gave up within its resource limit",
}


def prove(
    file: Annotated[
        Path | None,
        typer.Argument(
            metavar="FILE",
            help="JSONFOL, FOLIO's notation, or a reply that holds either; - is standard input.",
        ),
    ] = None,
    format: Annotated[
        Literal["text", "smtlib", "tptp"],
        typer.Option(help="text gives Z3's verdict; the others, a problem for another prover."),
    ] = "text",
    json_schema: Annotated[
        bool, typer.Option("--json-schema", help="Print JSONFOL's JSON Schema instead.")
    ] = False,
) -> None:
    """Decide one argument with Z3, and show a countermodel if it fails."""
    if json_schema == (file is not None):
        raise UserError("Give either FILE (- for standard input) or --json-schema.")
    if file is None:
        print(json.dumps(jsonfol.json_schema(), indent=2))
        return
    name, text = _read(file)
    try:
        argument = parse_either(text)
    except jsonfol.Malformed as fault:
        raise UserError(f"{name}{', ' if fault.path else ': '}{fault}") from None
    if format != "text":
        print(smtlib_problem(argument) if format == "smtlib" else tptp_problem(argument))
        return

    # Names are safe to print: the notation escapes their control characters.
    for number, premise in enumerate(argument.premises, start=1):
        print(f"{number:>2}. {show(premise)}")
    print(f" ∴  {show(argument.conclusion)}\n", flush=True)
    decision = Prover().decide(argument)
    print(f"Verdict: {decision.verdict} ({_MEANINGS[decision.verdict]})")
    for note in decision.notes:
        print(f"Note: {note}")
    if decision.countermodel:
        print(f"Countermodel: {decision.countermodel}")


def _read(file: Path) -> tuple[str, str]:
    """Return what to call the input in messages, and its text."""
    if file != Path("-"):
        text, warnings = read_source(SourceFile(file, str(file)))
        for warning in warnings:
            say(f"warning: {warning}")
        return str(file), text
    try:
        return "standard input", sys.stdin.buffer.read().decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise UserError(f"standard input, byte {error.start + 1}: not UTF-8; pass a file") from None
