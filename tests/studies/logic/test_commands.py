import json

import pytest
import typer
import z3
from typer.testing import CliRunner

from proofmill.errors import UserError
from proofmill.studies.logic.commands import prove
from proofmill.studies.logic.fol.jsonfol import Argument, json_schema
from proofmill.studies.logic.fol.notation.formulas import read_formula


def run(*args, input=None):
    app = typer.Typer()
    app.command()(prove)
    result = CliRunner().invoke(app, args, input=input, catch_exceptions=False)
    assert result.exit_code == 0
    return result.stdout


def jsonfol(*texts):
    *premises, conclusion = map(read_formula, texts)
    return Argument(premises=premises, conclusion=conclusion).to_json()


def test_a_whole_reply_gives_formulas_verdict_and_countermodel(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    argument = jsonfol("∀x (Cat(x) → Pet(x))", "Pet(rex)", "Cat(rex)")
    (tmp_path / "reply.txt").write_text(f"Sure:\r\n```json\n{argument}\n```", "utf-8-sig")
    assert run("reply.txt").splitlines() == [
        " 1. ∀x (Cat(x) → Pet(x))",
        " 2. Pet(rex)",
        " ∴  Cat(rex)",
        "",
        "Verdict: undetermined (neither the conclusion nor its negation follows)",
        "Countermodel: Take a world of 1 individual: rex. Only this holds: Pet(rex). "
        "There every premise is true and the conclusion is false.",
    ]


def test_control_characters_from_standard_input_never_reach_the_terminal():
    shown = run("-", input=jsonfol(r'F(?"\u001b[2J\u202e")', "G"))
    assert r'Note: "\u001b[2J\u202e" is a free variable' in shown
    assert shown.replace("\n", "").isprintable()


def test_the_notation_gives_what_jsonfol_gives():
    expected = run("-", input=jsonfol("∀x (F(x) → G(x))", "F(a)", "G(a)"))
    assert run("-", input="Premises:\n∀x (F(x) → G(x))\nF(a)\nConclusion:\nG(a)") == expected
    assert run("-", input=expected) == expected


@pytest.mark.parametrize(("conclusion", "result"), [("and(a)", z3.unsat), ("and(b)", z3.sat)])
def test_smtlib_is_a_whole_problem_in_which_names_stay_text(conclusion, result):
    name = r'"|\n(assert false)\r"'
    given = f"∀x ({name}(x) → and(x))\n{name}(a)\n∴ {conclusion}"
    solver = z3.Solver()
    solver.from_string(run("-", "--format", "smtlib", input=given))
    assert len(solver.assertions()) == 3
    assert solver.check() == result


def test_tptp_keeps_names_in_ascii_comments():
    given = '∀x (猫(x) → ∃y ¬(x = y ∨ "\\n)."))\n∴ 猫(?x) ⊕ (P ↔ P ∧ 猫(a))'
    assert run("-", "--format", "tptp", input=given).splitlines() == [
        r'% p0 is "\u732b"',
        r'% p1 is "\n)."',
        '% p2 is "P"',
        '% c0 is "x"',
        '% c1 is "a"',
        "fof(premise_1, axiom, (! [X0] : (p0(X0) => (? [X1] : ~ ((X0 = X1) | p1))))).",
        "fof(conclusion, conjecture, (p0(c0) <~> (p2 <=> (p2 & p0(c1))))).",
    ]


def test_function_terms_reach_both_formats():
    given = "∀x Loves(mother(x), x)\n∴ Loves(mother(mother(ann)), mother(ann))"
    solver = z3.Solver()
    solver.from_string(run("-", "--format", "smtlib", input=given))
    assert solver.check() == z3.unsat
    assert run("-", "--format", "tptp", input=given).splitlines()[1:] == [
        '% f0 is "mother"',
        '% c0 is "ann"',
        "fof(premise_1, axiom, (! [X0] : p0(f0(X0), X0))).",
        "fof(conclusion, conjecture, p0(f0(f0(c0)), f0(c0))).",
    ]


def test_the_schema():
    assert json.loads(run("--json-schema")) == json_schema()


@pytest.mark.parametrize(
    ("args", "given", "message"),
    [
        ([], None, "either FILE"),
        (["-", "--json-schema"], None, "either FILE"),
        (["absent.json"], None, "absent.json"),
        (["-"], '{"premises": [1]}', r"standard input, premises\[0\]: expected a formula"),
        (["-"], "P\n∴ P ∧", "standard input, line 2, column 6: expected a formula"),
        (["-"], "Hello", "no argument found; .*premises.*, or write 'Premises:'"),
    ],
)
def test_bad_input_gets_one_message(args, given, message):
    with pytest.raises(UserError, match=message):
        run(*args, input=given)
