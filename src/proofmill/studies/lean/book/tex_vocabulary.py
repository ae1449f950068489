"""The commands that a formula may hold. Each only typesets, in LaTeX and in MathJax alike."""


def _commands(names: str) -> frozenset[str]:
    return frozenset(f"\\{name}" for name in names.split())


OPERATORS = _commands("""
    sum prod coprod int iint iiint oint bigcup bigcap bigvee bigwedge bigoplus bigotimes bigsqcup
    lim limsup liminf max min sup inf det gcd Pr arg cos cosh cot coth csc deg dim exp hom ker lg ln
    log sec sin sinh tan tanh arccos arcsin arctan
""")
DELIMITERS = frozenset("()[]|/.") | _commands("""
    { } | langle rangle lfloor rfloor lceil rceil lvert rvert lVert rVert vert Vert lbrace rbrace
    backslash
""")
NEGATABLE = frozenset("=<>") | _commands("""
    le leq ge geq in ni subset subseteq supset supseteq equiv sim simeq cong approx mid parallel
    prec preceq succ succeq exists to rightarrow Rightarrow leftrightarrow Leftrightarrow vdash
    models perp
""")
_LETTERS = _commands("""
    alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa lambda mu nu xi pi
    varpi rho varrho sigma varsigma tau upsilon phi varphi chi psi omega Gamma Delta Theta Lambda Xi
    Pi Sigma Upsilon Phi Psi Omega aleph beth ell hbar wp Re Im
""")
_SIGNS = _commands("""
    pm mp times div cdot ast star circ bullet cap cup sqcap sqcup uplus vee wedge lor land setminus
    oplus ominus otimes odot dagger diamond triangle amalg bmod ltimes rtimes
    ne neq notin nmid ll gg leqslant geqslant nleq ngeq nless ngtr subsetneq supsetneq nsubseteq
    sqsubset sqsubseteq sqsupseteq propto asymp doteq triangleq lesssim gtrsim lessdot dashv vDash
    trianglelefteq gets leftarrow Leftarrow mapsto longmapsto longrightarrow longleftarrow
    longleftrightarrow Longrightarrow Longleftarrow Longleftrightarrow implies impliedby iff
    hookrightarrow twoheadrightarrow uparrow downarrow nearrow searrow
    forall nexists neg lnot top bot emptyset varnothing infty partial nabla prime angle complement
    therefore because square blacksquare Box colon dots ldots cdots vdots ddots
    quad qquad , ; : ! % & # $ _ displaystyle textstyle
""")
SYMBOLS = OPERATORS | DELIMITERS | NEGATABLE | _LETTERS | _SIGNS | {"\\ "}

_WITH_ONE = _commands("""
    sqrt mathbb mathbf mathcal mathfrak mathit mathrm mathsf mathtt boldsymbol operatorname
    hat widehat tilde widetilde bar overline underline vec dot ddot check overrightarrow overbrace
    underbrace boxed pmod mod mathbin mathrel mathop xrightarrow xleftarrow
""")
_WITH_TWO = _commands("frac dfrac tfrac binom dbinom tbinom overset underset stackrel")
ARGUMENTS = dict.fromkeys(_WITH_ONE, 1) | dict.fromkeys(_WITH_TWO, 2)

TEXTS = _commands("text textbf textit textrm texttt")
IN_TEXT = {each: each for each in _commands("_ & % # { }")} | {"_": r"\_", "\\ ": " ", r"\,": " "}
SIZES = _commands("big Big bigg Bigg bigl bigr Bigl Bigr biggl biggr Biggl Biggr")
IGNORED = _commands("nonumber notag")
SYNONYMS = {
    r"\lt": "<",
    r"\gt": ">",
    r"\mbox": r"\text",
    r"\bm": r"\boldsymbol",
    r"\mathscr": r"\mathcal",
    **{rf"\{name}": letter for name, letter in zip("NZQRC", "ℕℤℚℝℂ", strict=True)},
}

_MATRICES = ("matrix", "pmatrix", "bmatrix", "Bmatrix", "vmatrix", "Vmatrix", "array")
ENVIRONMENTS = {
    **dict.fromkeys(("aligned", "align", "align*", "split"), ("aligned", 20)),
    **dict.fromkeys(("gathered", "gather", "gather*", "equation", "equation*"), ("gathered", 1)),
    **{name: (name, 10) for name in _MATRICES},
    "cases": ("cases", 2),
}
"""The environment that each is written as, and the most columns that it takes."""
