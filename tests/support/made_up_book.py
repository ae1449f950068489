"""A small book whose prose is written by hand."""

from proofmill.studies.lean.book.document import Book, Chapter, Entry, ProofPart

PROOF = r"""Let $ \varepsilon > 0 $ be in $\mathbb Q$. Take **two** thresholds, $N_1$ and $N_2$.
For $n \ge \max(N_1, N_2)$,
\begin{align*}
|a_n + b_n - (L + M)| &\le |a_n - L| + |b_n - M| && \text{by the triangle inequality} \\
  &< \frac{\varepsilon}{2} + \frac{\varepsilon}{2} = \varepsilon. \tag{1}
\end{align*}
So $|a_n + b_n - (L + M)| \le |a_n - L| + |b_n - M| < \frac{\varepsilon}{2} + \frac\varepsilon2$.

1. *First*, $|x| = \begin{cases} x & \text{if $x \ge 0$} \\ -x & \text{otherwise} \end{cases}$.
2. Then $\det \begin{pmatrix} 1 & 2 \\ 3 & 4 \end{pmatrix} \equiv 0 \pmod 2$, by `decide`.

$$\boxed{\sum_{k=1}^n \left( \frac{1}{k} \right)^2 < \sqrt{5}}$$
That costs $5 and $6, and $\nonsense{x}$ stays."""


def step(explanation, tactic, line, *parts, summary=None):
    return ProofPart(explanation, summary, tactic, f"ε : ℚ\n⊢ goal {line}", "no goals", line, parts)


def entry(name, kind="theorem", **fields):
    fields = {"statement": f"What `{name}` says of $a_n$.", **fields}
    return Entry(name.replace("_", "-"), f"Seq.{name}", kind, 3, f"{kind} {name} := …", **fields)


def made_up_book(language="en"):
    near = step(
        "We claim that $a_n$ is near $L$.",
        "have near : close a L := by …",
        12,
        step("It is enough that $n \\ge N_1$.", "apply a_close", 13),
        step("That holds by the choice of $n$.", "omega", 14),
        summary=r"Since $n \ge N_1$, we have $|a_n - L| < \varepsilon / 2$.",
    )
    parts = (step(r"Let $\varepsilon > 0$.", "intro ε", 11), near, step(None, "grind", 15))
    uses = {"statement_uses": ("converges",)}
    limits = (
        "# Limits\nSequences in $\\mathbb Q$, and\ntheir *limits*.\n## Definitions",
        entry("converges", "definition", doc="The usual definition,\nwith `ε` and `N`."),
        entry("triangle", proof="By cases."),
        "## Sums",
        entry("sum_converges", proof=PROOF, parts=parts, proof_uses=("triangle",), **uses),
    )
    unfinished = {"status": "sorry", "statement": None, "shortfall": "Not translated."}
    bounds = (
        entry("complete", "axiom", **uses),
        entry("bounded", **unfinished, rests_on_sorry=True, **uses),
        entry("product", rests_on_sorry=True, proof_uses=("bounded", "sum-converges"), **uses),
        entry("monotone", axioms=("Seq.complete",), proof_uses=("complete", "triangle")),
    )
    chapters = Chapter("limits", "Limits.lean", limits), Chapter("bounds", "Bounds.lean", bounds)
    return Book("Sequences", "This prose was written by hand, for a test.", chapters, language)
