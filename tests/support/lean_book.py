"""A small Lean project's tables, written directly. Its prose is scripted."""

from tests.support.filled_workspace import FilledWorkspace

BASE, USES = "Z/Base.lean", "A/Uses.lean"


def _declared(file, line, source, **more):
    sound = {"status": "ok", "rests_on_sorry": False, "axioms": []}
    return {"file": file, "line": line, "source": source, **sound, **more}


def _theorem(file, name, line, **more):
    return _declared(
        file, line, f"theorem {name} : double 0 = 0 := by\n  rfl", theorem=name, **more
    )


def _use(file, name, uses, uses_file=BASE, in_statement=True):
    row = {"file": file, "name": name, "uses": uses, "uses_file": uses_file}
    return row | {"in_statement": in_statement}


def _step(step, parent, tactic):
    goals = {"goals_before": "⊢ double 0 = 0", "goals_after": "no goals", "line": 9 + step}
    key = {"file": BASE, "theorem": "double_zero", "step": step}
    return key | goals | {"parent_step": parent, "tactic": tactic, "kind": tactic.split()[0]}


def source_tables():
    double = "def double (n : ℕ) := n + n"
    return {
        "lean_definitions": [
            _declared(BASE, 5, double, name="double", kind="definition", doc="Twice `n`."),
            _declared(BASE, 30, "axiom leap : 1 = 2", name="leap", kind="axiom", axioms=["leap"]),
        ],
        "lean_theorems": [
            _theorem(BASE, "double_zero", 9),
            _theorem(BASE, "todo", 20, status="sorry", rests_on_sorry=True),
            _theorem(USES, "on_todo", 3, rests_on_sorry=True),
            _theorem(USES, "on_todo'", 6, axioms=["leap"]),
            _theorem(USES, "broken", 9, status="error"),
        ],
        "lean_module_docs": [
            {"file": BASE, "line": 1, "text": "# Doubling\n\nAbout *twice* a number."},
            {"file": BASE, "line": 7, "text": "## Lemmas"},
        ],
        "lean_dependencies": [
            _use(BASE, "double_zero", "double"),
            _use(USES, "on_todo", "double"),
            _use(USES, "on_todo", "todo", in_statement=False),
            _use(USES, "on_todo'", "leap", in_statement=False),
            _use(USES, "on_todo'", "past_the_limit", in_statement=False),
        ],
        "lean_steps": [
            _step(1, None, "have h : 0 = 0 := by …"),
            _step(2, 1, "skip"),
            _step(3, 1, "rfl"),
            _step(4, None, "exact h"),
        ],
    }


def cell_tables(proof=r"Both sides are $0 + 0$, so they are **equal**."):
    def told(file, name, **more):
        key = {"repeat": 1, "file": file, "theorem": name}
        return key | {"status": "ok", "statement": r"$2 \cdot 0 = 0$.", "proof": proof, **more}

    steps = {"repeat": 1, "file": BASE, "theorem": "double_zero", "status": "ok"}
    return {
        "informal_definitions": [
            {"file": BASE, "name": "double", "status": "ok", "description": "The sum $n + n$."}
        ],
        "informal_proofs": [
            told(BASE, "double_zero"),
            told(BASE, "double_zero", repeat=2, proof="The second repeat."),
            told(USES, "on_todo"),
            told(USES, "on_todo'", status="refused", proof="I will not."),
        ],
        "step_explanations": [
            steps | {"step": n, "explanation": f"Step {n}.", "summary": "All." if n == 1 else None}
            for n in range(1, 5)
        ],
    }


def filled(root, source=None, cell=None):
    """The experiment `demo`, by the model `scripted` and the method `stepwise`."""
    workspace = FilledWorkspace(root, {"scripted": 0})
    workspace.put(("lean.ingest", "demo"), source or source_tables())
    workspace.put(("lean.generate", "demo", "scripted", "stepwise"), cell or cell_tables())
    workspace.publish(marts=False)
    return workspace


HOSTILE = [
    r"\input{secret}",
    r"\immediate\write18{touch written}",
    r"\newwrite\f\immediate\openout\f=written",
    "^^5cinput{secret}",
    "^^^^005cinput{secret}",
    r"\csname input\endcsname{secret}",
    r"\catcode`Z=0 Zinput{secret}",
    r"\text{\input{secret}}",
    r"\text{^^5cinput secret}",
    r"\begin{input}{secret}\end{input}",
    r"\begin{array}{@{\input{secret}}c}x\end{array}",
    r"\end{proof}\end{document}",
    r"\end{verbatim}\input{secret}",
    r"\def\x{\x}\x",
    r"\href{javascript:alert(1)}{x}",
    r"\text{<script>alert(1)</script>}",
    "} {",
    "% a comment",
    "\x00\x1b",
]
_PIECES = [
    *"$$${}{}^_&#%~\\`*[]'<>xy2 \n\r\t\x7f\ue000ℕ₁",
    *("$$", r"\(", r"\)", r"\[", r"\]", r"\\", "\n\n", "\n- ", "\n1. ", "\n> ", "\n# ", "\n```"),
    *(r"\frac", r"\sqrt", r"\text{", r"\left(", r"\right)", r"\sum", r"\limits", r"\not", "input"),
    *(r"\begin{cases}", r"\end{cases}", "&#92;", "&#94;", "&#xE000;7&#xE001;", "](x)", "\n==="),
]


def hostile_text(random):
    def run():
        pools = (HOSTILE if random.random() < 0.1 else _PIECES for _ in range(random.randint(1, 5)))
        return "".join(map(random.choice, pools))

    return " ".join(
        random.choice(["{}", "${}$"]).format(run()) for _ in range(random.randint(1, 4))
    )
