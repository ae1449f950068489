import re
from random import Random

import pytest

from proofmill.studies.lean.book import tex_vocabulary as known
from proofmill.studies.lean.book.tex_formulas import safe_formula
from proofmill.studies.lean.book.tex_prose import as_latex, code_block, escaped
from tests.support.lean_book import HOSTILE, hostile_text

OWN = """
    begin end item emph textbf texttt mbox section subsection subsubsection left right middle not
    limits nolimits textbackslash textasciicircum textasciitilde textasciigrave textless textgreater
    char ( ) [ ] \\
"""
ALLOWED = {f"\\{name}" for name in OWN.split()} | {
    *known.SYMBOLS,
    *known.ARGUMENTS,
    *known.TEXTS,
    *known.SIZES,
}
ENVIRONMENTS = {"itemize", "enumerate", "quote", "flushleft", *known.ENVIRONMENTS}
CLOSERS = {"{": "}", r"\(": r"\)", r"\[": r"\]", r"\left": r"\right"}


def check_harmless(latex):
    """Reads it as TeX does: only known commands, no comment, and all that opens is closed."""
    assert "^^" not in latex and latex.replace("\n", "").isprintable()
    awaited = []
    for token in re.findall(r"\\(?:begin|end)\{\w+\}|\\[A-Za-z]+|\\.|.", latex, re.DOTALL):
        assert token not in ("%", "#", "\\", r"\begin", r"\end")
        if token.startswith(r"\begin{"):
            assert token[7:-1] in ENVIRONMENTS
            awaited.append(token.replace("begin", "end"))
        elif token in CLOSERS:
            awaited.append(CLOSERS[token])
        elif token in CLOSERS.values() or token.startswith(r"\end{"):
            assert awaited.pop() == token
        elif token in "^_&$":
            assert {r"\)", r"\]"} & set(awaited)
        elif token.startswith("\\"):
            assert token in ALLOWED
    assert awaited == []


def test_no_text_gives_tex_more_than_typesetting():
    random = Random(0)
    formulas = 0
    for _ in range(2500):
        text = hostile_text(random)
        converted = as_latex(text, sections=True)
        for latex in (converted, escaped(text), code_block(text)):
            check_harmless(latex)
        formulas += r"\( " in converted
    assert formulas > 200


@pytest.mark.parametrize("tex", HOSTILE)
def test_a_formula_with_an_unknown_part_is_shown_as_written(tex):
    assert safe_formula(f"x + {tex}") is None
    assert as_latex(rf"$$x + {tex} $$").startswith(r"\texttt{")


@pytest.mark.parametrize(
    "tex", ["x^1^2", "x^2'", r"\frac{1}", r"\left( x", r"\text{\alpha}", r"x \limits", "{" * 3000]
)
def test_a_mistake_that_would_stop_the_build_is_refused(tex):
    assert safe_formula(tex) is None


@pytest.mark.parametrize(
    ("tex", "written"),
    [
        (r"\mathbb Q \ni \frac12", r"\mathbb{Q} \ni \frac{1}{2}"),
        ("f'_n(x₁²)", "f'_{n} ( x_{1}^{2} )"),
        (r"\sqrt[3]{x} \text{ if is_even}", r"\sqrt[{3}]{x} \text{ if is\_even}"),
        (r"a &= b \\[2pt] [c] &= d", r"\begin{aligned} a & = b \\ {}[ c ] & = d \end{aligned}"),
        (r"\begin{align*} a \nonumber \end{align*}", r"\begin{aligned} a \end{aligned}"),
    ],
)
def test_mathematics_is_kept(tex, written):
    assert safe_formula(tex) == written


@pytest.mark.parametrize(
    ("text", "latex"),
    [
        ("*a* **b** `c_d`", r"\emph{a} \textbf{b} \texttt{c\_d}"),
        ("$a*b$ and $ c*d $", r"\( a * b \) and \( c * d \)"),
        ("$$\na\n- b\n$$", r"\[ a - b \]"),
        ("- a\n- b", "\\begin{itemize}\n\\item a\n\\item b\n\\end{itemize}"),
        ("3. a", "\\begin{enumerate}\n\\item[3.] a\n\\end{enumerate}"),
        ("n ≥ 1", r"n \texttt{≥} 1"),
        (r"$$a \tag{1}$$", r"\[ a \qquad \text{(1)} \]"),
        ("# Proof", r"\textbf{Proof}"),
        ("$5 or $6, 7%", r"\texttt{\$}5 or \texttt{\$}6, 7\%"),
        ("`f $ g $ x`", r"\texttt{f \texttt{\$} g \texttt{\$} x}"),
    ],
)
def test_markdown_becomes_latex(text, latex):
    assert as_latex(text) == latex
